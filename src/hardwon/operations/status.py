"""The state of the memory at a glance."""

import os
import re

from hardwon import __version__
from hardwon.capture.report import capture_report
from hardwon.habits import activity, reviewing
from hardwon.learn import figures, reminders
from hardwon.model.records import Json
from hardwon.model.settings import Settings
from hardwon.operations.declare import operation
from hardwon.recall import statistics
from hardwon.store import insights, projects
from hardwon.store.context import Context

_ADVICE_DAYS = 30


@operation
def status(ctx: Context) -> Json:
    """What the store holds, whether capture works, whether advice helps, and what waits for a person."""
    advice = activity.effectiveness(ctx, _ADVICE_DAYS)
    return ({} if ctx.remote else installation(ctx.settings)) | {
        "project": ctx.place.name if ctx.place else "",
        "projects": len(projects.every(ctx)),
        "traces": statistics.of_traces(ctx),
        "lessons": activity.statistics(ctx),
        "advice": {"days": _ADVICE_DAYS} | {name: advice[name] for name in ("suggested", "helped", "failed")},
        "fixes": {name: number for name, number in figures.of_fixes(ctx, None).items() if name != "lessons"},
        "reminders": reminders.standing(ctx, projects.nearby(ctx) if ctx.place else None),
        "review": {
            "held": len(reviewing.held(ctx, None)),
            "clashing": len(reviewing.clashing(ctx, None)),
            "stale": len(reviewing.stale(ctx, None)),
        },
        "insights": len(insights.active(ctx, None)),
    }


def installation(settings: Settings) -> Json:
    """The part of the status that is known even when the store cannot be opened."""
    if settings.on_postgres:
        # Neither the user part nor the parameters are shown, since either may hold a password.
        store: Json = {"path": re.sub(r"//.*@", "//", settings.database).partition("?")[0]}
    else:
        files = (settings.database, f"{settings.database}-wal")
        store = {"path": settings.database, "bytes": sum(map(os.path.getsize, filter(os.path.isfile, files)))}
    return {"version": __version__, "store": store, "capture": capture_report(settings)}
