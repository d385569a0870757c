"""The state of capture, for `status` and `doctor`."""

from hardwon.capture import health, spool
from hardwon.model import clock
from hardwon.model.records import Json
from hardwon.model.settings import Settings

_TROUBLES_SHOWN = 5


def capture_report(settings: Settings) -> Json:
    """Needs no store. `trouble` has the last week's distinct messages, newest first, each with how often it came."""
    troubles: dict[str, Json] = {}
    for time, client, message in health.recent_trouble(settings.home):
        trouble = troubles.setdefault(message, {"time": clock.iso(time), "client": client, "message": message})
        trouble["count"] = trouble.get("count", 0) + 1
    return {
        "on": settings.capture,
        "off_in": list(settings.capture_off),
        "last_event": {client: clock.iso(time) for client, time in health.last_events(settings.home).items()},
        "spooled": spool.size(settings.home),
        "trouble": list(troubles.values())[:_TROUBLES_SHOWN],
        "log": health.log_file(settings.home),
    }
