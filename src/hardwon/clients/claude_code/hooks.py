"""Claude Code's hooks. A failure is an event of its own."""

import json

from hardwon.clients import HookAdapter, calls, fields, hook_dialect
from hardwon.clients.claude_code import results
from hardwon.model.events import Event, Moment
from hardwon.model.records import Json

EVENTS: dict[str, Moment] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PostToolUse": "step",
    "PostToolUseFailure": "step",
    "Stop": "stop",
    "SessionEnd": "end",
    "SubagentStart": "subagent_start",
    "SubagentStop": "pause",
    "PreToolUse": "before_step",
}


def read(payload: Json, name: str) -> Event | None:
    event = hook_dialect.read("claude-code", EVENTS.get(name), payload)
    if event and event.moment == "before_step" and calls.starts_subagent(event):
        return event._replace(listeners=("agent", "person"))
    if not event or event.moment != "step":
        return event
    if payload.get("is_interrupt"):
        return calls.ended(event, "unknown")
    if name == "PostToolUseFailure":
        return results.failed(event, fields.text(payload, "error"))
    response = payload.get("tool_response")
    details = fields.record(response)
    if "success" in details and event.kind == "command":
        # Devin runs these hooks too, and its "success" may not mean that the command exited with 0.
        return calls.ended(event, "unknown", fields.text(details, "output", "error"))
    if event.arguments is not None and details:
        return results.succeeded(event, json.dumps(details), details)
    if calls.starts_subagent(event):
        response = details.get("content", response)
    streams = filter(None, (fields.text(details, "stdout"), fields.text(details, "stderr")))
    return results.succeeded(event, fields.content(response) or "\n".join(streams), details)


ADAPTER = HookAdapter(
    EVENTS, read, hook_dialect.reply, unhooked={"rejection": (b"want to proceed with this tool use",)}
)
