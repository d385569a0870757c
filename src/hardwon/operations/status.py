"""The state of the memory at a glance."""

import os
import re

from hardwon import __version__
from hardwon.clients.setup import plans
from hardwon.events import spool, switch
from hardwon.knowledge import statistics
from hardwon.learn.failures import figures, hints
from hardwon.lessons import activity, review
from hardwon.model import clock
from hardwon.model.records import Json, Place
from hardwon.model.settings import Settings
from hardwon.operations.declare import operation
from hardwon.store import context_added, heartbeat, insights, log, projects
from hardwon.store.context import Context

_ADVICE_DAYS = 30


@operation
def status(ctx: Context) -> Json:
    """What the store holds, whether capture works, whether advice helps, and what waits for a person."""
    advice = activity.effectiveness(ctx, _ADVICE_DAYS)
    return ({} if ctx.remote else installation(ctx.settings, ctx.place)) | {
        "project": ctx.place.name if ctx.place else "",
        "projects": len(projects.every(ctx)),
        "traces": statistics.of_traces(ctx),
        "lessons": activity.statistics(ctx),
        "advice": {"days": _ADVICE_DAYS} | {name: advice[name] for name in ("suggested", "helped", "failed")},
        "characters_a_day": context_added.per_day(ctx, _ADVICE_DAYS),
        "fixes": {name: number for name, number in figures.of_fixes(ctx, None).items() if name != "lessons"},
        "reminders": hints.recurring_traps(ctx, projects.nearby(ctx) if ctx.place else None),
        "pre_tool_hook_missing": [] if ctx.remote else plans.without_pre_tool_hook(ctx),
        "review": {
            "held": len(review.held(ctx, None)),
            "clashing": len(review.clashing(ctx, None)),
            "stale": len(review.stale(ctx, None)),
        },
        "insights": len(insights.active(ctx, None)),
    }


def installation(settings: Settings, place: Place | None = None) -> Json:
    """The part of the status that is known even when the store cannot be opened."""
    if settings.on_postgres:
        # Neither the user part nor the parameters are shown, since either may hold a password.
        store: Json = {"path": re.sub(r"//.*@", "//", settings.database).partition("?")[0]}
    else:
        files = (settings.database, f"{settings.database}-wal")
        store = {"path": settings.database, "bytes": sum(map(os.path.getsize, filter(os.path.isfile, files)))}
    return {
        "version": __version__,
        "store": store,
        "capture": capture_report(settings) | {"off_here": bool(switch.excluding(settings, place))},
    }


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
        "last_event": {client: clock.iso(time) for client, time in heartbeat.last_events(settings.home).items()},
        "last_served": {
            client: clock.iso(time) for client, time in heartbeat.last_events(settings.home, served=True).items()
        },
        "spooled": spool.size(settings.home),
        "trouble": list(troubles.values())[:_TROUBLES_SHOWN],
        "log": log.path(settings.home),
    }
