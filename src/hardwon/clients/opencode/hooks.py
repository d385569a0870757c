"""OpenCode's events, as `plugin.js` forwards them from either version."""

from hardwon.clients import HookAdapter, fields, script_dialect
from hardwon.clients.opencode import results
from hardwon.model.events import Event
from hardwon.model.records import Json


def read(payload: Json, name: str) -> Event | None:
    event = script_dialect.read("opencode", payload, name)
    if event and event.moment == "prompt":
        return event._replace(action=results.typed(event.action))
    if event and event.moment == "step":
        call = event._replace(call=results.call_id(event.stamp, event.call))
        return results.of(call, {"status": "completed"} | fields.record(payload.get("state")))
    return event


ADAPTER = HookAdapter(script_dialect.EVENTS, read, script_dialect.reply)
