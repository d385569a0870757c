"""pi's events, as `extension.js` forwards them."""

from hardwon.clients import HookAdapter, script_dialect
from hardwon.clients.pi import results
from hardwon.model.events import Event
from hardwon.model.records import Json


def read(payload: Json, name: str) -> Event | None:
    event = script_dialect.read("pi", payload, name)
    return results.of(event, payload) if event and event.moment == "step" else event


ADAPTER = HookAdapter(script_dialect.EVENTS, read, script_dialect.reply)
