"""The state of capture, for `status` and `doctor`."""

from hardwon.capture import health, spool
from hardwon.model import clock
from hardwon.model.records import Json
from hardwon.model.settings import Settings
from hardwon.store import log

_TROUBLES_SHOWN = 5


def capture_report(settings: Settings) -> Json:
    """Needs no store. `trouble` has the last week's distinct messages, newest first, each with how often it came."""
    troubles: dict[str, Json] = {}
    for entry in reversed(log.recent(settings.home, clock.now() - 7 * clock.DAY)):
        source, _, client = str(entry.get("source")).partition(" ")
        if source in ("hook", "spool"):
            message = str(entry.get("message"))
            first = {"time": entry["time"], "client": client, "message": message, "count": 0}
            troubles.setdefault(message, first)["count"] += 1
    return {
        "on": settings.capture,
        "off_in": list(settings.capture_off),
        "last_event": {client: clock.iso(time) for client, time in health.last_events(settings.home).items()},
        "spooled": spool.size(settings.home),
        "trouble": list(troubles.values())[:_TROUBLES_SHOWN],
        "log": log.path(settings.home),
    }
