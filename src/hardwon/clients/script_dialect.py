"""The payload and reply of hardwon's own scripts, for clients that load JavaScript and run no commands as hooks."""

from hardwon.clients import calls, fields, prompts
from hardwon.model import clock
from hardwon.model.events import Event, Moment
from hardwon.model.records import Json
from hardwon.model.remarks import LABEL, Speech

# A script cannot tell a new conversation from a resumed one, and what it said stays in the history of either.
EVENTS: dict[str, Moment] = {
    "start": "resume",
    "prompt": "prompt",
    "before_step": "before_step",
    "step": "step",
    "compaction": "compaction",
    "stop": "stop",
    "end": "end",
}
_BOTH = ("agent", "person")
_LISTENERS = {"start": _BOTH, "prompt": _BOTH, "step": _BOTH, "stop": ("person",), "before_step": ("person",)}


def read(client: str, payload: Json, name: str) -> Event | None:
    """Read all of a payload but a tool's result, which differs by client."""
    if name not in EVENTS:
        return None
    event = Event(
        EVENTS[name],
        client,
        fields.text(payload, "session"),
        folder=fields.text(payload, "cwd"),
        transcript=fields.text(payload, "transcript"),
        agent=fields.text(payload, "agent"),
        call=fields.text(payload, "call"),
        stamp=fields.text(payload, "message") or str(clock.now()),
        said=fields.content(payload.get("said")),
        can_hold=name == "stop" and not payload.get("held"),
        listeners=() if payload.get("unheard") else _LISTENERS.get(name, ()),
    )
    if name in ("before_step", "step"):
        return calls.asked(event, fields.text(payload, "tool"), fields.record(payload.get("input")))
    if event.agent and name != "compaction":
        # A subagent's brief is not the person's prompt, and its report comes as the result of the parent's call.
        return event._replace(moment="subagent_start", listeners=("agent",)) if name == "start" else None
    text = fields.content(payload.get("text")).strip()
    return event._replace(action=prompts.typed(text) if name == "prompt" else text)


def reply(name: str, speech: Speech) -> Json:
    parts = {"context": speech.to_agent, "notice": speech.to_person, "refusal": speech.refusal}
    return {key: text for key, text in parts.items() if text}


def without_context(output: str) -> str:
    """Return a tool's result as it was before a script added hardwon's words to it."""
    return output.partition(f"\n{LABEL}")[0]
