"""Counts over time, for charts."""

from typing import NamedTuple

from hardwon.kinds import FIX
from hardwon.store import lessons
from hardwon.store.context import IN_SCOPE, Context, Scope, in_scope


class Period(NamedTuple):
    """`buckets` stretches of equal `width`, from `start`."""

    start: int
    width: int
    buckets: int

    @property
    def end(self) -> int:
        return self.start + self.width * self.buckets


class Cost(NamedTuple):
    project: str
    step: str
    """One of the steps that failed with this error."""
    failures: int
    traces: int
    steps: int
    """For each trace its longest recovery, or its number of failures if that is more."""


def activity(ctx: Context, scope: Scope) -> tuple[int, int] | None:
    """The times of the first and the last thing recorded."""
    sql = f"SELECT min(started), max(updated) FROM traces WHERE {IN_SCOPE}"
    [(first, last)] = ctx.db.all(sql, **in_scope(ctx.narrow(scope)))
    return None if first is None else (first, last)


def last_failure(ctx: Context, scope: Scope) -> int:
    """Its time, or 0."""
    return int(ctx.db.value(f"SELECT max(time) FROM failures WHERE {IN_SCOPE}", **in_scope(ctx.narrow(scope))) or 0)


def trace_count(ctx: Context, scope: Scope, period: Period) -> int:
    sql = f"SELECT count(*) FROM traces WHERE {IN_SCOPE} AND updated >= :start AND started < :end"
    return int(ctx.db.value(sql, **_parameters(ctx, scope, period)))


def failures(ctx: Context, scope: Scope, period: Period, *, nameless: str) -> dict[str, list[int]]:
    """`repeated` are those whose error an earlier trace of the project had met. The error `nameless` never is."""
    rows = ctx.db.all(
        "SELECT (time - :start) / :width, CASE WHEN error <> :nameless AND EXISTS (SELECT 1 FROM failures earlier"
        "  WHERE earlier.project = failures.project AND earlier.error = failures.error AND earlier.time < failures.time"
        "  AND earlier.trace <> failures.trace) THEN 'repeated' ELSE 'new' END, count(*)"
        f" FROM failures WHERE {IN_SCOPE} AND time >= :start AND time < :end GROUP BY 1, 2",
        nameless=nameless,
        **_parameters(ctx, scope, period),
    )
    new, repeated = _series(rows, ("new", "repeated"), period).values()
    return {"all": [sum(pair) for pair in zip(new, repeated, strict=True)], "repeated": repeated}


def hints(ctx: Context, scope: Scope, period: Period, *, aside: str) -> dict[str, list[int]]:
    """What became of fixes, each once in a trace. Entries with the note `aside` are left out."""
    kinds = ("shown", "followed", "helped")
    rows = ctx.db.all(
        "SELECT (time - :start) / :width, kind, count(*) FROM (SELECT kind, min(time) AS time FROM evidence"
        f"  WHERE kind IN :kinds AND note <> :aside AND {IN_SCOPE} AND time >= :start AND time < :end"
        f"  AND EXISTS (SELECT 1 FROM lessons WHERE lessons.id = lesson AND lessons.kind = '{FIX.name}')"
        "  GROUP BY kind, lesson, CASE WHEN trace = '' THEN id ELSE trace END) firsts GROUP BY 1, 2",
        kinds=kinds,
        aside=aside,
        **_parameters(ctx, scope, period),
    )
    return _series(rows, kinds, period)


def unsolved(ctx: Context, scope: Scope, period: Period, limit: int) -> list[Cost]:
    """Errors that no active fix was learned from or met again in, the costliest first."""
    # `|| ''` keeps the planner off the indexes by kind: the few entries of a step are found by the step.
    rows = ctx.db.all(
        "SELECT project, min(step), sum(tries), count(*), sum(CASE WHEN longest > tries THEN longest ELSE tries END)"
        " FROM (SELECT project, error, min(step) AS step, count(*) AS tries, max(recovery) AS longest FROM failures"
        f"  WHERE {IN_SCOPE} AND time >= :start AND time < :end GROUP BY project, error, trace) met"
        " GROUP BY project, error HAVING NOT EXISTS (SELECT 1 FROM failures"
        "  WHERE failures.project = met.project AND failures.error = met.error AND EXISTS"
        "  (SELECT 1 FROM evidence JOIN lessons ON lessons.id = evidence.lesson WHERE evidence.step = failures.step"
        "   AND evidence.step <> '' AND evidence.kind || '' IN ('observed', 'recurred')"
        f"   AND lessons.kind || '' = '{FIX.name}' AND state = 'active'))"
        " ORDER BY 5 DESC, 2 LIMIT :limit",
        limit=limit,
        **_parameters(ctx, scope, period),
    )
    return [Cost(project, step, *map(int, counts)) for project, step, *counts in rows]


def lesson_counts(ctx: Context, scope: Scope) -> dict[tuple[str, int], int]:
    """By state and level."""
    sql = f"SELECT state, level, count(*) FROM lessons WHERE {lessons.IN_SCOPE} GROUP BY state, level"
    return {(state, level): count for state, level, count in ctx.db.all(sql, **in_scope(ctx.narrow(scope)))}


def _parameters(ctx: Context, scope: Scope, period: Period) -> dict[str, object]:
    return {"start": period.start, "width": period.width, "end": period.end, **in_scope(ctx.narrow(scope))}


def _series(rows: list[tuple[int, str, int]], names: tuple[str, ...], period: Period) -> dict[str, list[int]]:
    series = {name: [0] * period.buckets for name in names}
    for bucket, name, count in rows:
        series[name][bucket] = count
    return series
