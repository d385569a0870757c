"""What `hardwon demo` plays, in a scratch repository. Every reply comes from the real server or the real hook."""

import json
import os
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import NamedTuple

from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import Client, StdioServerParameters

from hardwon import clients
from hardwon.cli import output
from hardwon.model.errors import HardwonError, InvalidInput
from hardwon.model.ids import new_id
from hardwon.model.records import Json
from hardwon.parsing.shell import split

_OWN_SETTINGS = ("HARDWON_", "SELF_LEARNING_MCP_")
_FILES = {
    ".git/HEAD": "ref: refs/heads/main\n",
    "src/shop/__init__.py": "def total(prices, tax=0):\n    return sum(prices) * (100 + tax) // 100\n",
    "tests/test_cart.py": "from shop import total\n\nassert total([200, 300]) == 500\nprint('1 passed')\n",
    "tests/test_tax.py": "from shop import total\n\nassert total([500], tax=20) == 600\nprint('1 passed')\n",
}


class Sandbox(NamedTuple):
    project: Path
    env: dict[str, str]

    def python(self, *arguments: str, stdin: str = "", **variables: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [sys.executable, *arguments],
            cwd=self.project,
            env=self.env | variables,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )


def play(sandbox: Sandbox) -> None:
    for scenario in (_play_tasks, _play_failures):
        scenario(sandbox)
        output.say()


def make_sandbox(folder: Path) -> Sandbox:
    """Create the scratch repository, and an environment that hides the person's own store and settings."""
    if folder.exists() and any(folder.iterdir()):
        raise InvalidInput(f"{folder} is not empty. Name a new folder for the demo.")
    project = folder / "shop"
    for name, text in _FILES.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text, encoding="utf-8")
    moving = {client.user_rules.moved_by for client in clients.every() if client.user_rules}
    inherited = {
        key: value for key, value in os.environ.items() if not (key.startswith(_OWN_SETTINGS) or key in moving)
    }
    own = {"HARDWON_HOME": str(folder / "memory"), "SELF_LEARNING_MCP_LOG": "error", "PYTHONUTF8": "1"}
    return Sandbox(project, inherited | own)


def _show(speaker: str, text: str) -> None:
    for n, line in enumerate(text.strip().split("\n")):
        output.say(f"  {speaker if n == 0 else '':<9}{line}")


def _expect(wanted: str, reply: str) -> None:
    """Stop the demo if a reply lacks what the demo says that it holds."""
    if wanted not in reply:
        raise HardwonError(f"The demo expected {wanted!r} in this reply: {reply!r}. Try `hardwon doctor`.")


_FIRST_TASK = "Add a discount to the cart total"
_SECOND_TASK = "Add a coupon discount to the cart total"
_PATTERN = "Keep a cart total and its discount in whole cents"
_MISTAKE = {"wrong": "Took the discount off the total after tax", "fix": "Take a discount off before adding tax"}


def _play_tasks(sandbox: Sandbox) -> None:
    """Play two tasks over MCP: the second is briefed with what the first recorded."""
    server = StdioServerParameters(
        command=sys.executable, args=["-m", "hardwon", "serve"], cwd=sandbox.project, env=sandbox.env
    )
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        call = partial(_call, portal, client)

        output.heading("Task 1: the agent works, is corrected, and records what it learned")
        tid = call("mem_start_task", d=_FIRST_TASK)["tid"]
        call("mem_record_step", tid=tid, action="Edited src/shop/__init__.py")
        call("mem_record_correction", tid=tid, **_MISTAKE)
        call("mem_end_task", tid=tid, outcome="success")
        call("mem_commit_synthesis", tid=tid, patterns=[{"d": _PATTERN}])

        output.say()
        output.heading("Task 2: a similar task is briefed from the first")
        tid = call("mem_start_task", d=_SECOND_TASK)["tid"]
        briefing = call("mem_get_briefing", tid=tid, d=_SECOND_TASK)
    for section, content in briefing.items():
        if content:
            _show("hardwon", f"{section}: {json.dumps(content)}")
    _expect(_PATTERN, json.dumps(briefing))
    _expect(_MISTAKE["fix"], json.dumps(briefing))


def _call(portal: BlockingPortal, client: Client, tool: str, /, **arguments: object) -> Json:
    shown = ", ".join(f"{name}={json.dumps(value)}" for name, value in arguments.items() if name != "tid")
    _show("agent", f"{tool}({shown})")
    result = portal.call(client.call_tool, tool, arguments)
    text = "".join(part.text for part in result.content if part.type == "text")
    if result.is_error:
        raise HardwonError(f"The demo's call to {tool} failed: {text}")
    reply: Json = json.loads(text)
    return reply


# On a busy machine a hook gives up rather than keep its agent waiting. A demo had better wait.
_HOOK = "from hardwon.hook import main; main.DEADLINE_SECONDS = 60; main.main()"
_CURE = "PYTHONPATH=src"


def _play_failures(sandbox: Sandbox) -> None:
    """Play three conversations through the hook: an error is met, then fixed at once, then warned of."""
    output.heading("Conversation 1: a command fails, and the agent finds a way. It calls no memory tool")
    first = _Conversation(sandbox)
    first.run("python tests/test_cart.py")
    first.run(f"{_CURE} python tests/test_cart.py")

    output.say()
    output.heading("Conversation 2: the same error on another file, and the hook has the fix")
    second = _Conversation(sandbox)
    _expect(f"{_CURE} python tests/test_tax.py", second.run("python tests/test_tax.py"))
    second.run(f"{_CURE} python tests/test_tax.py")

    output.say()
    output.heading("Conversation 3: met twice, the trap is in the briefing, before anything has failed")
    _expect(_CURE, _Conversation(sandbox).briefing)


class _Conversation:
    """Sends the hook what Claude Code would."""

    def __init__(self, sandbox: Sandbox) -> None:
        self.sandbox = sandbox
        self.id = new_id()
        self.briefing = self._hook("SessionStart", source="startup")

    def run(self, line: str) -> str:
        """Really run a Python command, and return what the hook says to it."""
        [command] = split(line)
        variables = dict(assignment.split("=") for assignment in command.env)
        done = self.sandbox.python(*command.words[1:], **{"PYTHONPATH": ""} | variables)
        printed = (done.stdout + done.stderr).strip()
        _show("agent", f"$ {line}\n{printed.splitlines()[-1]}")
        call = {"tool_name": "Bash", "tool_input": {"command": line}, "tool_use_id": new_id()}
        if done.returncode:
            return self._hook("PostToolUseFailure", error=f"Exit code {done.returncode}\n{printed}", **call)
        return self._hook("PostToolUse", tool_response={"stdout": printed, "stderr": ""}, **call)

    def _hook(self, event: str, **fields: object) -> str:
        payload = {"hook_event_name": event, "session_id": self.id, "cwd": str(self.sandbox.project)} | fields
        reply = self.sandbox.python("-c", _HOOK, "claude-code", stdin=json.dumps(payload)).stdout
        said: str = json.loads(reply or "{}").get("hookSpecificOutput", {}).get("additionalContext", "")
        if said:
            _show("hook", said)
        return said
