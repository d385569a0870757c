"""How OpenCode words a prompt and the result of a tool, for its plugins and in its sessions alike."""

import re

from hardwon.clients import calls, fields, prompts, script_dialect
from hardwon.model.events import Event
from hardwon.model.records import Json
from hardwon.model.remarks import LABEL

_REJECTED = "rejected permission"
_BEFORE_WORDS = "with the following feedback:"
_NEVER_RAN = ("aborted", "specified a rule which prevents", "Permission denied:")


def typed(text: str) -> str:
    """Return the person's words, without the quotes that `opencode run` puts around an argument with spaces."""
    if " " in text and (quoted := re.fullmatch(r'"((?:\\"|[^"])*+)"', text)):
        text = quoted[1].replace('\\"', '"')
    return prompts.typed(text)


def call_id(message: str, call: str) -> str:
    """Return an id for a call. Some providers number their calls afresh in each message."""
    return f"{message} {call}"


def of(call: Event, state: Json) -> Event | None:
    """Return `call` with the result that `state` holds. Returns None while it runs, and if hardwon declined it."""
    error = fields.text(state, "error") or fields.text(fields.record(state.get("error")), "message")
    error = script_dialect.without_context(error).strip()
    if _REJECTED in error:
        return calls.ended(call, "rejected", error.partition(_BEFORE_WORDS)[2].strip())
    if LABEL in error:
        return None
    if state.get("status") == "error":
        return calls.ended(call, "unknown" if any(words in error for words in _NEVER_RAN) else "failed", error)
    if state.get("status") != "completed":
        return None
    output = script_dialect.without_context(fields.text(state, "output") or fields.content(state.get("content")))
    if call.kind != "command":
        report = re.fullmatch(r"(?s)<subagent [^>]*>(.*)</subagent>", output) if calls.starts_subagent(call) else None
        return calls.ended(call, "passed", report[1] if report else output)
    exit_code = fields.number(fields.record(state.get("metadata")), "exit")
    return calls.exited(call, exit_code, output.removesuffix(f"\nExited with code {exit_code}"))
