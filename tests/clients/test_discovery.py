"""A client is found by its package, and a hook loads no client that it does not need."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.hooks import steps_of

import hardwon
from hardwon import clients

ACME = {
    "__init__.py": """
from hardwon.clients import Client, RuleFile
CLIENT = Client(
    project_rules=(RuleFile("ACME.md", ("acme",)),),
    user_rules=RuleFile(".acme/ACME.md", moved_by="ACME_HOME"),
    sent=lambda payload: "acme_version" in payload,
)
""",
    "setup.py": """
from hardwon.clients.setup.client import Setup, hook_commands, hook_group
from hardwon.clients.setup.parts import Hooks
def setup(dest):
    groups = {event: hook_group(command) for event, command in hook_commands(dest, "acme-code").items()}
    return Setup("Acme", [Hooks(dest.home(".acme", "hooks.json"), groups)], [dest.home(".acme")])
""",
    "hooks.py": """
from hardwon.clients import HookAdapter, calls
from hardwon.model.events import Event
def read(payload, name):
    event = Event("step", "acme-code", payload["chat"], folder=payload["folder"])
    return calls.exited(calls.asked(event, "shell", payload), 0, "")
ADAPTER = HookAdapter({"Ran": "step"}, read, lambda name, speech: {"acme": name})
""",
    "transcripts.py": """
from hardwon.clients.transcript import TranscriptReader
from hardwon.model.events import Event
READER = TranscriptReader(
    lambda home, environ: (home, [".acme/*.jsonl"]),
    lambda record: "acme_said" in record,
    lambda lines: (Event("prompt", "acme-code", "past", 1, action=line["acme_said"]) for line in lines),
)
""",
}
HOOK = "from hardwon.hook import main; main.DEADLINE_SECONDS = 60; main.main()"


def python(machine, *arguments, cwd, stdin=""):
    command = [sys.executable, *arguments]
    done = subprocess.run(command, cwd=cwd, env=machine.env, input=stdin, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.sqlite
def test_a_package_dropped_into_the_folder_is_a_client_with_no_other_edit(machine, shop, tmp_path):
    copy = shutil.copytree(Path(hardwon.__file__).parent, tmp_path / "copy" / "hardwon")
    (copy / "clients" / "acme_code").mkdir()
    for name, source in ACME.items():
        (copy / "clients" / "acme_code" / name).write_text(source)
    machine.env |= {"PYTHONPATH": str(copy.parent), "ACME_HOME": str(tmp_path / "moved")}
    (machine.home / ".acme").mkdir()
    (machine.home / ".acme" / "chat.jsonl").write_text('{"acme_said": "Add a discount"}\n')

    def cli(*arguments):
        return json.loads(python(machine, "-m", "hardwon", *arguments, "--json", cwd=shop))

    assert cli("init", "--yes")["clients"][-1]["client"] == "acme-code"
    assert "acme-code Ran" in (machine.home / ".acme" / "hooks.json").read_text()
    assert cli("learn")["conversations"] == 1
    assert cli("export-platform", "acme", "--write", "--user")["path"] == str(tmp_path / "moved" / "ACME.md")
    for registered, command in (("acme-code", "make"), ("claude-code", "make test")):
        payload = json.dumps({"acme_version": 1, "chat": "c", "folder": str(shop), "command": command})
        assert json.loads(python(machine, "-c", HOOK, registered, "Ran", cwd=shop, stdin=payload)) == {"acme": "Ran"}
    assert [step.action for step in steps_of(machine, "c")] == ["make", "make test"]


@pytest.mark.sqlite
@pytest.mark.parametrize("client", ["claude-code", "codex"])
def test_a_hook_loads_only_its_own_client(machine, shop, client):
    script = f"""
import os, sys
from hardwon.hook.run import Run
assert not Run([{client!r}, "PostToolUse"], os.environ).attempt(sys.stdin.buffer)
print(*sys.modules)
"""
    payload = {"session_id": "c", "prompt_id": "1", "cwd": str(shop), "tool_name": "Bash"}
    loaded = python(machine, "-c", script, cwd=shop, stdin=json.dumps(payload)).split()
    assert [name for name in clients.names() if clients.load(name).__name__ in loaded] == [client]


@pytest.mark.parametrize("name", ["", "setup", "..", "claude_code", "codex/../codex", "Codex", "windsurf"])
def test_only_the_name_of_a_client_with_hooks_leads_to_hooks(name):
    assert not clients.has(name, "hooks")


def test_the_rule_files_of_all_clients_are_each_found_once(machine, shop):
    names = ["CLAUDE.md", "AGENTS.md", ".cursor/rules/style.mdc", "~/.claude/rules/tests.md", "~/.gemini/GEMINI.md"]
    paths = [machine.home / name[2:] if name.startswith("~") else shop / name for name in names]
    for path in (*paths, shop / "README.md"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("Use make.\n")
    assert list(clients.existing_rule_files(machine.settings, str(shop))) == list(
        zip(names, map(str, paths), strict=True)
    )
