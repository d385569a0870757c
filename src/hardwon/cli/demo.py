"""What `hardwon demo` plays, in a scratch repository.

The person's and the agent's lines are a script. Commands really run, and all that hardwon says comes from the real hook
or a real server.
"""

import json
import os
import shutil
import subprocess
import sys
import textwrap
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.types import CallToolResult

from hardwon import clients
from hardwon.cli import output
from hardwon.model.errors import HardwonError, InvalidInput
from hardwon.model.ids import new_id
from hardwon.model.records import Json
from hardwon.model.remarks import LABEL
from hardwon.parsing.shell import split

_HIDDEN_VARIABLES = ("HARDWON_", "SELF_LEARNING_MCP_", "GIT_")
_FILES = {
    ".gitignore": "__pycache__/\n",
    "src/shop/__init__.py": "def total(cents, tax=0):\n    return sum(cents) * (100 + tax) // 100\n",
    "tests/test_cart.py": "from shop import total\n\nassert total([200, 300]) == 500\nprint('1 passed')\n",
    "tests/test_tax.py": "from shop import total\n\nassert total([500], tax=20) == 600\nprint('1 passed')\n",
}
_GIT_SETTINGS = "[user]\nname = Demo\nemail = demo@example.com\n[init]\ndefaultBranch = main\n"
# On a busy machine a hook gives up rather than keep its agent waiting. A demo had better wait.
_HOOK = "from hardwon.hook import main; main.DEADLINE_SECONDS = 60; main.main()"
_WIDEST = 100

CallTool = Callable[[str, Json], CallToolResult]


class Sandbox(NamedTuple):
    project: Path
    env: dict[str, str]

    def run(self, *words: str, stdin: str = "", **variables: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [sys.executable if words[0] == "python" else words[0], *words[1:]],
            cwd=self.project,
            env=self.env | variables,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )


def make_sandbox(folder: Path) -> Sandbox:
    """Create the scratch repository, and an environment that hides the person's own store and settings."""
    if folder.exists() and any(folder.iterdir()):
        raise InvalidInput(f"{folder} is not empty. Name a new folder for the demo.")
    if not shutil.which("git"):
        raise HardwonError("The demo needs git, which is not on the PATH.")
    project = folder / "shop"
    for name, text in _FILES.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text, encoding="utf-8")
    (folder / "gitconfig").write_text(_GIT_SETTINGS, encoding="utf-8")
    moving = {client.user_rules.moved_by for client in clients.every() if client.user_rules}
    inherited = {
        key: value for key, value in os.environ.items() if not (key.startswith(_HIDDEN_VARIABLES) or key in moving)
    }
    own = {"HARDWON_HOME": str(folder / "memory"), "SELF_LEARNING_MCP_LOG": "error", "PYTHONUTF8": "1"}
    git = {"GIT_CONFIG_GLOBAL": str(folder / "gitconfig"), "GIT_CONFIG_NOSYSTEM": "1"}
    sandbox = Sandbox(project, inherited | own | git)
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Start the shop"]):
        if (done := sandbox.run("git", *arguments)).returncode:
            raise HardwonError(f"The demo's `git {arguments[0]}` failed: {done.stderr.strip()}")
    return sandbox


def play(sandbox: Sandbox) -> None:
    output.say("You and the agent follow a script. The commands really run, and hardwon really answers.")
    output.say("Unless they are marked otherwise, its lines go to the agent.")
    serve = ["-m", "hardwon", "serve", "--tools", "core"]
    server = StdioServerParameters(command=sys.executable, args=serve, cwd=sandbox.project, env=sandbox.env)
    with start_blocking_portal() as portal:
        connection = portal.wrap_async_context_manager(Client(server))
        client = connection.__enter__()
        try:
            conversation = partial(_Conversation, sandbox, partial(portal.call, client.call_tool))
            for number, (title, scene) in enumerate(_SCENES.items(), 1):
                output.say()
                output.heading(f"{number}. {title}")
                scene(conversation)
        finally:
            # Not handed a scene's failure, which it would bury in an exception group.
            connection.__exit__(None, None, None)
    output.say()


class _Conversation:
    """Sends the hook and the server what Claude Code would. Each method returns what the agent was told."""

    def __init__(self, sandbox: Sandbox, call_tool: CallTool, caption: str) -> None:
        self._sandbox, self._call_tool, self._id = sandbox, call_tool, new_id()
        output.say(f"\n  {caption}")
        # Its briefing is not shown, since it would repeat the scenes before it.
        self._send("SessionStart", source="startup")

    def prompt(self, words: str) -> str:
        _show("you", words)
        return self._event("UserPromptSubmit", prompt=words, prompt_id=new_id())

    def call(self, tool: str, **arguments: object) -> str:
        _show("agent", f"{tool}({', '.join(f'{name}={json.dumps(value)}' for name, value in arguments.items())})")
        result = self._call_tool(tool, arguments)
        text = "".join(part.text for part in result.content if part.type == "text")
        if result.is_error:
            raise HardwonError(f"The demo's call to {tool} failed: {text}")
        call = {"tool_name": f"mcp__hardwon__{tool}", "tool_input": arguments, "tool_use_id": new_id()}
        # A tool's JSON is for the agent. What the person should know of it, the hook tells them.
        if not text.startswith("{"):
            _show("hardwon", text)
        return text + self._event("PostToolUse", tool_response=[{"type": "text", "text": text}], **call)

    def run(self, line: str) -> str:
        """Run a line of commands joined by `&&`, unless the hook declines it."""
        _show("agent", f"$ {line}")
        call = {"tool_name": "Bash", "tool_input": {"command": line}, "tool_use_id": new_id()}
        verdict = self._send("PreToolUse", **call).get("hookSpecificOutput", {})
        if verdict.get("permissionDecision") == "deny":
            _show("hardwon", verdict["permissionDecisionReason"])
            return str(verdict["permissionDecisionReason"])
        for command in split(line):
            variables = dict(assignment.split("=") for assignment in command.env)
            if (done := self._sandbox.run(*command.words, **{"PYTHONPATH": ""} | variables)).returncode:
                break
        printed = (done.stdout + done.stderr).strip()
        _show("", printed.splitlines()[-1 if done.returncode else 0])
        if done.returncode:
            return self._event("PostToolUseFailure", error=f"Exit code {done.returncode}\n{printed}", **call)
        return self._event("PostToolUse", tool_response={"stdout": printed, "stderr": ""}, **call)

    def end(self, answer: str = "") -> None:
        _show("agent", answer)
        self._event("Stop", last_assistant_message=answer, prompt_id=new_id())
        self._send("SessionEnd")

    def _event(self, event: str, **fields: object) -> str:
        reply = self._send(event, **fields)
        to_agent: str = reply.get("hookSpecificOutput", {}).get("additionalContext", "")
        _show("hardwon", to_agent)
        if to_person := reply.get("systemMessage"):
            _show("hardwon", f"(to you) {to_person}")
        return to_agent

    def _send(self, event: str, **fields: object) -> Json:
        payload = {"hook_event_name": event, "session_id": self._id, "cwd": str(self._sandbox.project)} | fields
        printed = self._sandbox.run("python", "-c", _HOOK, "claude-code", stdin=json.dumps(payload)).stdout
        reply: Json = json.loads(printed or "{}")
        return reply


Begin = Callable[[str], _Conversation]


def _instruction(begin: Begin) -> None:
    words = "Never commit on main."
    first = begin("In one conversation:")
    _expect("`remember`", first.prompt(words))
    first.call("remember", text=words, quote=words, check={"never_run": "git commit", "on_branch": "main"})
    first.end()

    later, commit = begin("In a later one:"), "git commit --allow-empty -m Release"
    _expect(words, later.run(commit))
    later.run(f"git switch -c release && {commit}")
    later.end()


def _question(begin: Begin) -> None:
    first = begin("In one conversation:")
    first.prompt("Some invoices are off by a cent. Find out why.")
    first.end("Prices were floats, and the payment provider rounds each line. So prices are now stored as whole cents.")

    later = begin("In a later one:")
    _expect("rounds each line", later.call("ask", question="Why are prices stored as cents?"))
    later.end()


def _fix(begin: Begin) -> None:
    first = begin("In one conversation:")
    first.run("python tests/test_cart.py")
    first.run("PYTHONPATH=src python tests/test_cart.py")
    first.end()

    later, cured = begin("In a later one, with another file:"), "PYTHONPATH=src python tests/test_tax.py"
    _expect(cured, later.run("python tests/test_tax.py"))
    later.run(cured)
    later.end()


_SCENES = {
    "Say it once: an instruction stops a command": _instruction,
    "Find it out once: a question is answered from the past": _question,
    "Fail once: a solved error comes with its fix": _fix,
}


def _show(speaker: str, text: str) -> None:
    width = max(min(shutil.get_terminal_size((_WIDEST, 0)).columns, _WIDEST) - 14, 30)
    for paragraph in text.replace(f"{LABEL} ", "").splitlines():
        for line in textwrap.wrap(paragraph, width, break_on_hyphens=False, break_long_words=False):
            output.say(f"    {speaker:<9}{line}")
            speaker = ""


def _expect(wanted: str, reply: str) -> None:
    """Stop the demo if a reply lacks what the demo says that it holds."""
    if wanted not in reply:
        raise HardwonError(f"The demo expected {wanted!r} in this reply: {reply!r}. Try `hardwon doctor`.")
