"""The payload and reply that Claude Code began, and that Codex, Gemini CLI and VS Code share."""

from hardwon.clients import calls, fields, prompts, reports
from hardwon.model.events import Event, Moment
from hardwon.model.records import Json
from hardwon.model.remarks import Speech

_STARTS: dict[str, Moment] = {"resume": "resume", "compact": "compaction"}
_BOTH = ("agent", "person")
_LISTENERS = {
    "start": _BOTH,
    "subagent_start": ("agent",),
    "prompt": _BOTH,
    "step": _BOTH,
    "stop": ("person",),
    "before_step": ("person",),
}


def read(client: str, moment: Moment | None, payload: Json) -> Event | None:
    """Read all of a payload but a tool's result, which differs by client. Returns None without a `moment`."""
    if not moment:
        return None
    event = Event(
        moment,
        client,
        fields.text(payload, "session_id", "sessionId"),
        folder=fields.text(payload, "cwd"),
        transcript=fields.text(payload, "transcript_path"),
        agent=fields.text(payload, "agent_id"),
        call=fields.text(payload, "tool_use_id"),
        stamp=fields.text(payload, "prompt_id", "turn_id", "timestamp"),
        listeners=_LISTENERS.get(moment, ()),
        # The flag says that a hook has held this turn back already.
        can_hold=moment == "stop" and not payload.get("stop_hook_active"),
    )
    if moment == "start":
        return event._replace(moment=_STARTS.get(fields.text(payload, "source"), "start"))
    if moment == "prompt":
        prompt = fields.text(payload, "prompt")
        return reports.with_notice(event._replace(action=prompts.typed(prompt)), prompt)
    if moment == "pause":
        return event._replace(report=fields.text(payload, "last_assistant_message"))
    if moment == "stop":
        return event._replace(action=fields.text(payload, "last_assistant_message", "prompt_response"))
    if moment in ("end", "subagent_start"):
        return event
    # A turn's id is the same for a call and its retry.
    event = event._replace(
        stamp=fields.text(payload, "timestamp"), milliseconds=fields.number(payload, "duration_ms") or 0
    )
    return calls.asked(event, fields.text(payload, "tool_name"), fields.record(payload.get("tool_input")))


def reply(name: str, speech: Speech) -> Json:
    """Build the reply, using only keys that all these clients know: Codex drops a reply with any other."""
    answer: Json = {"systemMessage": speech.to_person} if speech.to_person else {}
    if speech.refusal and name == "Stop":
        answer |= {"decision": "block", "reason": speech.refusal}
    elif speech.refusal:
        denial = {"permissionDecision": "deny", "permissionDecisionReason": speech.refusal}
        answer["hookSpecificOutput"] = {"hookEventName": name} | denial
    elif speech.to_agent:
        answer["hookSpecificOutput"] = {"hookEventName": name, "additionalContext": speech.to_agent}
    return answer
