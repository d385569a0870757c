"""Antigravity's hooks. They give no prompt, and can speak only before the model is called."""

from hardwon.clients import HookAdapter, calls, fields
from hardwon.clients.antigravity import results
from hardwon.model.events import Event, Moment
from hardwon.model.records import Json
from hardwon.model.remarks import Speech

# No pre-tool hook: here it must approve or deny, and hardwon never approves a command.
EVENTS: dict[str, Moment] = {"PreInvocation": "pause", "PostToolUse": "step", "Stop": "stop"}


def read(payload: Json, name: str) -> Event | None:
    # Not registered, since a build that does not know it may ignore the whole file. The first invocation does its work.
    moment = "start" if name == "SessionStart" else EVENTS.get(name)
    if not moment:
        return None
    tool_call = fields.record(payload.get("toolCall"))
    arguments = fields.record(tool_call.get("args"))
    event = Event(
        "resume" if moment == "pause" and not payload.get("invocationNum") else moment,
        "antigravity",
        fields.text(payload, "conversationId"),
        folder=fields.folder(next(iter(fields.texts(payload.get("workspacePaths"))), fields.text(arguments, "Cwd"))),
        roots=tuple(map(fields.folder, [*fields.texts(payload.get("workspacePaths")), fields.text(arguments, "Cwd")])),
        stamp=str(payload.get("stepIdx", "")),
        listeners=("agent",) if moment in ("start", "pause") else (),
    )
    if moment != "step":
        return event
    call, error = calls.asked(event, fields.text(tool_call, "name"), arguments), fields.text(payload, "error")
    if "cancel" in error.partition("\n")[0].lower():
        return calls.ended(call, "unknown")
    path, index = fields.folder(fields.text(payload, "transcriptPath")), fields.number(payload, "stepIdx")
    if call.kind == "command" and (written := results.from_transcript(call, path, index)):
        return written
    return calls.errored(call, error) if error else calls.ended(call, "passed")


def reply(name: str, speech: Speech) -> Json:
    return {"injectSteps": [{"ephemeralMessage": speech.to_agent}]} if speech.to_agent else {}


ADAPTER = HookAdapter(EVENTS, read, reply)
