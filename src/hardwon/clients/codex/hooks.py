"""Codex's hooks. A failed command looks just like one that passed: only the transcript has its exit code."""

from hardwon.clients import HookAdapter, calls, fields, hook_dialect, transcript
from hardwon.clients.codex import results
from hardwon.model.events import Event, Moment
from hardwon.model.records import Json

EVENTS: dict[str, Moment] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PostToolUse": "step",
    "Stop": "stop",
    "SessionEnd": "end",
    "SubagentStart": "subagent_start",
    "SubagentStop": "pause",
    "PreToolUse": "before_step",
}

# The line is nearly always the last, but it holds the command's whole output.
_TAILS = (64 * 1024, 4 * 1024 * 1024)


def read(payload: Json, name: str) -> Event | None:
    if _is_memory_agent(payload):
        return None
    event = hook_dialect.read("codex", EVENTS.get(name), payload)
    if not event or event.moment != "step":
        return event
    response = payload.get("tool_response")
    output = fields.content(response) or fields.content(fields.record(response).get("content"))
    if event.kind != "command":
        # For the other tools, no hook runs after a failure.
        return calls.ended(event, "passed", output)
    if written := _from_transcript(event):
        return calls.ended(event, written.outcome, written.output or output, written.exit_code)
    return calls.ended(event, "unknown", output)


def _is_memory_agent(payload: Json) -> bool:
    """Whether it is the agent that tidies Codex's own memories, which works in their folder and has no transcript."""
    folder = fields.text(payload, "cwd").replace("\\", "/").rstrip("/").rpartition("/")[2]
    return folder == "memories" and not payload.get("transcript_path")


def _from_transcript(event: Event) -> Event | None:
    needle = event.call.encode(errors="replace")
    for size in _TAILS if needle else ():
        try:
            start, raw = transcript.tail(event.transcript, size)
        except (OSError, ValueError):
            return None
        for line in reversed(raw.split(b"\n") if needle in raw else ()):
            payload = (
                fields.record(fields.record(line.decode(errors="replace")).get("payload")) if needle in line else {}
            )
            written = results.of_item(event, fields.record(payload.get("item")) or payload)
            if written and written.call == event.call:
                return written
        if not start:
            break
    return None


ADAPTER = HookAdapter(
    EVENTS,
    read,
    hook_dialect.reply,
    unhooked={"rejection": (b'"declined"', b"rejected by user"), "plan": (b'"update_plan"',)},
)
