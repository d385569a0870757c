"""Gemini CLI's hooks. Calls have no id, so their timestamps tell a retry from a second delivery."""

from hardwon.clients import HookAdapter, fields, hook_dialect
from hardwon.clients.gemini_cli import results
from hardwon.model.events import Event, Moment
from hardwon.model.records import Json
from hardwon.model.remarks import Speech

# PreCompress is left out: it fires before every request to the model, compacting or not.
EVENTS: dict[str, Moment] = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "AfterTool": "step",
    "AfterAgent": "stop",
    "SessionEnd": "end",
    "BeforeTool": "before_step",
}


def read(payload: Json, name: str) -> Event | None:
    event = hook_dialect.read("gemini-cli", EVENTS.get(name), payload)
    if not event or event.moment != "step":
        return event
    response = fields.record(payload.get("tool_response"))
    error = fields.text(fields.record(response.get("error")), "message")
    return results.of(event, fields.content(response.get("llmContent")), error)


def reply(name: str, speech: Speech) -> Json:
    denial = {"decision": "deny", "reason": speech.refusal} if speech.refusal else {}
    return hook_dialect.reply(name, speech._replace(refusal="")) | denial


ADAPTER = HookAdapter(
    EVENTS, read, reply, unhooked={"rejection": (b'"cancelled"',), "compaction": (results.AFTER_SUMMARY.encode(),)}
)
