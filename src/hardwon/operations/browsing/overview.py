"""Whether the memory is working, and what it has not solved."""

import time
from collections.abc import Iterator
from itertools import islice
from typing import Literal

from hardwon.learn.failures import failed_step, fixes
from hardwon.lessons import evidence, review
from hardwon.model import clock
from hardwon.model.lessons import LEVELS
from hardwon.model.records import Json
from hardwon.operations.declare import Name, operation
from hardwon.operations.status import capture_report
from hardwon.store import listings, projects, traces, trends
from hardwon.store.context import Context, Scope
from hardwon.store.trends import Period

Days = Literal["7", "30", "90", "all"]

_WEEK = 7 * clock.DAY
_FIRST_MONDAY = 4 * clock.DAY
_FEWEST_BARS, _MOST_BARS = 7, 45
_ERRORS_SHOWN, _ERRORS_READ = 6, 40
_NEWEST_SHOWN = 5


@operation
def overview(ctx: Context, project: Name = "", days: Days | None = None) -> Json:
    """The last `days`: by default 30, or all that was recorded if those would leave the charts empty."""
    scope, with_global = projects.only(ctx, project), projects.anywhere(ctx, project)
    now = clock.now()
    with ctx.db.snapshot():
        active = trends.activity(ctx, scope)
        latest = trends.last_failure(ctx, scope) or (active[1] if active else now)
        days = days or ("all" if latest < _last_days(30).start else "30")
        period = _period(*(active or (now, now))) if days == "all" else _last_days(int(days))
        counts = trends.lesson_counts(ctx, with_global)
        return {
            "empty": not active and not counts,
            "days": days,
            "period": period,
            "until": active[1] if active and days == "all" else now,
            "traces": trends.trace_count(ctx, scope, period),
            "failures": trends.failures(ctx, scope, period, nameless=fixes.error_id("")),
            "hints": trends.hints(ctx, scope, period, aside=evidence.TO_PERSON),
            "unsolved": list(islice(_unsolved(ctx, scope, period), _ERRORS_SHOWN)),
            "levels": {name: counts.get(("active", level), 0) for level, name in enumerate(LEVELS)},
            "held": len(review.worth_a_decision(ctx, with_global)),
            "newest": listings.newest_lessons(ctx, with_global, _NEWEST_SHOWN),
            "capture": _capture(ctx),
        }


def _capture(ctx: Context) -> Json:
    """The report of `status`, with a word on the `health` of each client."""
    report = capture_report(ctx.settings)
    troubled = {trouble["client"] for trouble in report["trouble"]}
    health = {
        client: "had errors"
        if client in troubled
        else "silent"
        if clock.parse(heard) < clock.now() - _WEEK
        else "working"
        for client, heard in report["last_event"].items()
    }
    return report | {"health": health}


def _last_days(days: int) -> Period:
    now = clock.now()
    return _period(now - (days - 1) * clock.DAY, now)


def _period(first: int, last: int) -> Period:
    """Whole local days, or weeks from a Monday, that cover these times."""
    first = min(first, last - (_FEWEST_BARS - 1) * clock.DAY)
    unit = clock.DAY if last - first < _MOST_BARS * clock.DAY else _WEEK
    width = unit * (1 + (last - first) // (unit * _MOST_BARS))
    zone = time.localtime(last // clock.SECOND).tm_gmtoff * clock.SECOND
    start = first - (first + zone - _FIRST_MONDAY) % unit
    return Period(start, width, (last - start) // width + 1)


def _unsolved(ctx: Context, scope: Scope, period: Period) -> Iterator[Json]:
    """A bare `AssertionError` is many errors under one name, so only telling ones are listed."""
    for cost in trends.unsolved(ctx, scope, period, _ERRORS_READ):
        step = traces.get_step(ctx, cost.step)
        if step and (failure := failed_step.read(step)).problem.specific:
            command = failure.name if step.kind == "command" else step.action
            yield cost._asdict() | {"command": command, "error": failure.problem.line}
