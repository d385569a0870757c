"""Cursor's hooks. Nothing can be said on a prompt or at a compaction, so it waits for the next tool."""

from hardwon.clients import HookAdapter, calls, fields, prompts
from hardwon.model.events import Event, Moment
from hardwon.model.records import Json
from hardwon.model.remarks import Speech

EVENTS: dict[str, Moment] = {
    "sessionStart": "start",
    "beforeSubmitPrompt": "prompt",
    "postToolUse": "step",
    "postToolUseFailure": "step",
    "preCompact": "compaction",
    "stop": "stop",
    "sessionEnd": "end",
    "preToolUse": "before_step",
}


def read(payload: Json, name: str) -> Event | None:
    moment = EVENTS.get(name)
    if not moment:
        return None
    event = Event(
        moment,
        "cursor",
        fields.text(payload, "conversation_id", "session_id"),
        # A user's hooks run in Cursor's own folder.
        folder=_folder(payload),
        roots=tuple(map(fields.folder, [*fields.texts(payload.get("workspace_roots")), fields.text(payload, "cwd")])),
        listeners=("agent",) if moment in ("start", "step") else (),
    )
    if moment == "prompt":
        words = prompts.typed(fields.text(payload, "prompt"))
        return event._replace(action=words, stamp=fields.text(payload, "generation_id"))
    if moment not in ("before_step", "step"):
        return event
    # The transcript does not have this id.
    event = event._replace(stamp=fields.text(payload, "tool_use_id"))
    call = calls.asked(event, fields.text(payload, "tool_name"), fields.record(payload.get("tool_input")))
    if moment == "before_step":
        return call
    return _failed(call, payload) if name == "postToolUseFailure" else _succeeded(call, payload)


def reply(name: str, speech: Speech) -> Json:
    if speech.refusal:
        return {"permission": "deny", "user_message": speech.refusal, "agent_message": speech.refusal}
    return {"additional_context": speech.to_agent} if speech.to_agent else {}


def _folder(payload: Json) -> str:
    """Return the workspace's root in which the call was made, else its first."""
    roots = [fields.folder(root) for root in fields.texts(payload.get("workspace_roots"))]
    working = fields.folder(fields.text(payload, "cwd"))
    holding = (root for root in roots if f"{working}/".replace("\\", "/").startswith(f"{root}/".replace("\\", "/")))
    return next(holding, roots[0] if roots else working)


def _succeeded(call: Event, payload: Json) -> Event:
    if call.kind != "command":
        return calls.ended(call, "passed", fields.text(payload, "tool_output"))
    result = fields.record(payload.get("tool_output"))
    streams = filter(None, (fields.text(result, "stdout", "output"), fields.text(result, "stderr")))
    output = "\n".join(streams) if result else fields.text(payload, "tool_output")
    return calls.exited(call, fields.number(result, "exitCode"), output)


def _failed(call: Event, payload: Json) -> Event:
    # A denial may be the person's or a policy's, and the payload does not say which.
    if payload.get("is_interrupt") or payload.get("failure_type") == "permission_denied":
        return calls.ended(call, "unknown")
    return calls.errored(call, fields.text(payload, "error_message"))


ADAPTER = HookAdapter(EVENTS, read, reply)
