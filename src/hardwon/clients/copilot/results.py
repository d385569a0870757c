"""How Copilot words the result of a tool: the CLI in its hooks and its history, and VS Code's own agent."""

import re

from hardwon.clients import calls, fields
from hardwon.model.events import Event
from hardwon.model.records import Json
from hardwon.model.remarks import LABEL

_CLI_ENDING = r"<[^<>\n]*with exit code (\d{1,10})>\s*$"
_EDITOR_TERMINAL = "run_in_terminal"
_EDITOR_ENDING = r"(?:^|\n)Command exited with code (-?\d{1,10})\s*$"
_EDITOR_UNFINISHED = (
    r"(?i)terminal (?:with )?ID|timed out after|alternate buffer|waiting for input|user (?:chose to skip|cancel)"
    r"|user manually edited|tool execution denied|\^C\s*$"
)
_INTERRUPTED = 130


def arguments(value: object) -> Json:
    """Return a call's arguments, which come as an object, as its JSON, or for a patch as bare text."""
    return fields.record(value) or ({"input": value} if isinstance(value, str) else {})


def of(call: Event, output: str, verdict: str) -> Event:
    """Return `call` with its result. `verdict` is the tool's, and says nothing of how a command exited."""
    if call.kind == "command":
        pattern = _EDITOR_ENDING if call.tool == _EDITOR_TERMINAL else _CLI_ENDING
        if ending := re.search(pattern, output[-200:]):
            code = int(ending[1])
            return calls.exited(call, None if code == _INTERRUPTED else code, output.removesuffix(ending[0]).rstrip())
    if verdict == "failure":
        return calls.ended(call, "failed", output)
    # VS Code names an exit code only if it is not 0, and says so when it has not seen the command through.
    if call.tool == _EDITOR_TERMINAL and not re.search(_EDITOR_UNFINISHED, f"{output[:1000]}\n{output[-1000:]}"):
        return calls.exited(call, 0, output)
    return calls.ended(call, "unknown" if call.kind == "command" or verdict == "denied" else "passed", output)


def failed(call: Event, error: str) -> Event | None:
    """Return `call` as failed, or None if hardwon declined it."""
    return None if LABEL in error else calls.errored(call, error)
