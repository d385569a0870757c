"""The released version is installed and used, and this one is installed over it while its server still runs."""

import json
import os
import subprocess
import sys
import sysconfig
import tarfile
import venv
from contextlib import closing
from pathlib import Path

import pytest
from mcp import StdioServerParameters
from support.client import connect
from support.filled import contents, fill
from support.hooks import Claude

import hardwon
from hardwon.store.opening import open_sqlite

pytestmark = [pytest.mark.slow, pytest.mark.sqlite, pytest.mark.skipif(os.name == "nt", reason="needs sh and links")]

ROOT = Path(__file__).parents[2]
RELEASE = "48ae16c085d3d4461f08dad80727c4b9f106bfcc"


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    """The release's wheel and this version's."""
    pytest.importorskip("hatchling", reason="needs hatchling, to build the wheels")
    folder = tmp_path_factory.mktemp("wheels")
    if subprocess.run(["git", "archive", "-o", folder / "source.tar", RELEASE], cwd=ROOT).returncode:
        pytest.skip(f"needs the released commit {RELEASE[:7]}, which this clone lacks")
    with tarfile.open(folder / "source.tar") as archive:
        archive.extractall(folder / "source", filter="data")
    for name, source in (("released", folder / "source"), ("current", ROOT)):
        build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder / name]
        subprocess.run(build, cwd=source, check=True, capture_output=True)
    return [next((folder / name).glob("*.whl")) for name in ("released", "current")]


class Installation:
    """An environment of its own, which borrows the dependencies of this one, so that nothing is downloaded."""

    def __init__(self, machine, folder, shop):
        self.machine, self.folder, self.shop = machine, folder, shop
        venv.create(folder, symlinks=True)
        (packages,) = folder.glob("lib/*/site-packages")
        for item in Path(sysconfig.get_path("purelib")).iterdir():
            if "hardwon" not in item.name:
                (packages / item.name).symlink_to(item)

    def install(self, wheel):
        """Without --force-reinstall, as a person would: pip leaves a package of the same version alone."""
        self._run("python", "-m", "pip", "install", "--no-index", "--no-deps", wheel)

    def hardwon(self, *arguments):
        return self._run("hardwon", *arguments)

    def serve(self):
        entry = json.loads((self.machine.home / ".claude.json").read_text())["mcpServers"]["hardwon"]
        command = {"command": entry["command"], "args": entry["args"]}
        return connect(StdioServerParameters(**command, cwd=self.shop, env=self.machine.env))

    def _run(self, program, *arguments):
        command = [self.folder / "bin" / program, *arguments]
        done = subprocess.run(command, cwd=self.shop, env=self.machine.env, input="", capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr


class RunningClaude(Claude):
    """Runs the hook lines that were registered when it started, and notes what the person is told."""

    def __init__(self, machine, folder):
        super().__init__(machine, folder)
        registered = json.loads((machine.home / ".claude/settings.json").read_text())["hooks"]
        self.lines = {event: groups[0]["hooks"][0]["command"] for event, groups in registered.items()}
        self.told = []

    def send(self, event, **fields):
        payload = json.dumps(self.payload(event, **fields))
        options = {"cwd": self.folder, "env": self.machine.env, "capture_output": True, "text": True}
        done = subprocess.run(self.lines[event], shell=True, input=payload, **options)
        assert (done.returncode, done.stderr) == (0, "")
        self.reply = json.loads(done.stdout)
        self.told += self.reply.get("systemMessage", "").splitlines()
        return self.reply.get("hookSpecificOutput", {}).get("additionalContext", "")

    @property
    def upgrade_messages(self):
        return [line for line in self.told if "hardwon init" in line]


@pytest.fixture
def installed(machine, shop, tmp_path, wheels):
    """The release, set up with all its tools, after a day of use."""
    installed = Installation(machine, tmp_path / "venv", shop)
    installed.install(wheels[0])
    installed.hardwon("init", "--client", "claude-code", "--tools", "all", "--yes")
    agent = RunningClaude(machine, shop)
    agent.start()
    agent.prompt("remember: never push to main")
    agent.run("pytest tests/test_cart.py", "bash: pytest: command not found", exit_code=127)
    agent.run("python -m pytest tests/test_cart.py", "3 passed in 0.1s")
    agent.stop("Prices are stored as whole cents, because the payment provider rounds each line.")
    agent.send("SessionEnd")
    return installed


def everything_stored(machine):
    with closing(open_sqlite(machine.settings.sqlite_file)) as db:
        assert db.value("PRAGMA integrity_check") == "ok"
        rows = contents(db)
    return rows, {path.name: path.read_bytes() for path in (machine.data / "loops").glob("*.md")}


def test_an_upgrade_in_mid_conversation_loses_nothing_and_says_once_what_to_run(machine, shop, installed, wheels):
    agent = RunningClaude(machine, shop)
    with installed.serve() as old_server:
        ids = fill(old_server)
        agent.start()
        installed.install(wheels[1])

        agent.prompt("Build the invoices")
        agent.run("make invoices", "Done")
        agent.prompt("And the receipts")
        assert len(agent.upgrade_messages) == 1, agent.told
        # The modules that the old server has yet to import are gone. Whatever it still acknowledges must be kept.
        step = {"session_id": "upload.v2", "action": "make receipts", "result": "Fine", "failed": False}
        logged = not old_server.request("call_tool", "log_step", step).is_error
        failure = {"tid": ids["task"], "action": "make stamps", "result": "make: command not found", "ok": False}
        recorded = not old_server.request("call_tool", "mem_record_step", failure).is_error
        old_server.call("observe", pattern="pref:pm=pnpm", project="shop")

        said = installed.hardwon("init", "--client", "claude-code", "--yes")
        assert "Restart Claude Code" in said and "memory.db.format-1.bak" in said
        before = everything_stored(machine)
        assert "Restart" in old_server.error("observe", pattern="pref:pm=pnpm", project="shop")
        assert "Restart" in old_server.error("log_step", **step)
        assert "Restart" in old_server.error("mem_record_step", tid=ids["task"], action="ls")
        assert everything_stored(machine) == before

        agent.run("make refunds", "Done")
        agent.prompt("Thank you")
        agent.send("SessionEnd")
        assert len(agent.upgrade_messages) == 1, agent.told

    assert hardwon.__version__ in installed.hardwon("--version")
    actions = ["Build the invoices", "make invoices", "And the receipts", "make refunds", "Thank you"]
    assert [step.action for step in agent.steps] == actions
    assert "older format" not in installed.hardwon("status")
    with installed.serve() as server:
        assert server.call("observe", pattern="pref:manager=pnpm", project="shop")["confidence"] == 4
        assert server.call("mem_recall", q="stamps")["n"] == recorded
        assert server.call("mem_get_wiki")["pages"][0]["x"] == "Second words"
        assert server.text("log_step", **step).startswith(f"Logged step {2 + logged}.")
        assert "rounds each line" in server.text("ask", question="Why are prices stored as cents?")

    restarted = RunningClaude(machine, shop)
    assert "PreToolUse" in restarted.lines and "PreToolUse" not in agent.lines
    restarted.start()
    assert restarted.upgrade_messages == []
    # In this process, where no deadline can silence the hook.
    later = Claude(machine, shop)
    assert "never push to main" in later.start()
    hint = later.run("pytest tests/test_tax.py", "bash: pytest: command not found", exit_code=127)
    assert "python -m pytest tests/test_tax.py" in hint


def test_a_client_that_was_only_restarted_works_and_says_once_what_to_run(machine, shop, installed, wheels):
    installed.install(wheels[1])
    agent = RunningClaude(machine, shop)
    agent.start()
    with installed.serve() as server:
        assert "rounds each line" in server.text("ask", question="Why are prices stored as cents?")
        agent.prompt("Build the invoices")
        agent.run("make invoices", "Done")
        agent.prompt("Thank you")
    assert len(agent.upgrade_messages) == 1, agent.told
    assert [step.action for step in agent.steps] == ["Build the invoices", "make invoices", "Thank you"]
