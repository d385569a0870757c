"""Totals over the store, for statistics and insights. `trends` has those that are spread over time."""

from typing import Literal, NamedTuple

from hardwon import kinds
from hardwon.model.lessons import COUNTED
from hardwon.store.context import IN_SCOPE, Context, Scope, in_scope


class TraceGroup(NamedTuple):
    """The traces of one kind and outcome."""

    kind: str
    outcome: str
    traces: int
    with_steps: int
    steps: int


def rows(ctx: Context, table: Literal["lessons", "steps", "failures"]) -> int:
    return int(ctx.db.value(f"SELECT count(*) FROM {table}"))


def tasks(ctx: Context, scope: Scope) -> int:
    """Count the tasks and loops."""
    sql = f"SELECT count(*) FROM traces WHERE kind <> 'conversation' AND {IN_SCOPE}"
    return int(ctx.db.value(sql, **in_scope(ctx.narrow(scope))))


def conversations_and_commits(ctx: Context, project: str) -> tuple[int, int]:
    """Count what a question about a project can be answered from."""
    [(conversations, commits)] = ctx.db.all(
        "SELECT (SELECT count(*) FROM traces WHERE project = :project AND kind = 'conversation' AND step_count > 0),"
        " (SELECT count(DISTINCT whole) FROM passages WHERE project = :project AND kind = 'commit')",
        project=project,
    )
    return conversations, commits


def trace_groups(ctx: Context) -> list[TraceGroup]:
    found = ctx.db.all(
        "SELECT kind, outcome, count(*), count(CASE WHEN step_count > 0 THEN 1 END), sum(step_count) FROM traces"
        f" WHERE {IN_SCOPE} GROUP BY kind, outcome",
        **in_scope(ctx.narrow(None)),
    )
    return [TraceGroup(kind, outcome, *map(int, numbers)) for kind, outcome, *numbers in found]


def outcomes_by_project(ctx: Context) -> list[tuple[str, int, int]]:
    """Return each project with how many of its tasks have ended, and how many of those succeeded."""
    return ctx.db.all(
        "SELECT project, count(*), count(CASE WHEN outcome = 'success' THEN 1 END) FROM traces"
        " WHERE outcome <> '' AND project <> '' GROUP BY project"
    )


def corrections_by_trace(ctx: Context) -> list[tuple[str, str, int]]:
    """Return each project and trace with how many active corrections came from it."""
    return ctx.db.all(
        "SELECT lessons.project, traces.id, count(*) FROM lessons JOIN evidence ON evidence.lesson = lessons.id"
        " JOIN traces ON traces.id = evidence.trace"
        " WHERE lessons.kind = :kind AND state = 'active' AND evidence.kind IN ('observed', 'imported')"
        " GROUP BY lessons.project, traces.id",
        kind=kinds.CORRECTION.name,
    )


def sightings(ctx: Context, scope: Scope, start: int) -> dict[str, int]:
    """Return how often each lesson's count has been added to from a time on."""
    found = ctx.db.all(
        f"SELECT lesson, count(*) FROM evidence WHERE kind IN :kinds AND time >= :start AND {IN_SCOPE} GROUP BY lesson",
        kinds=COUNTED,
        start=start,
        **in_scope(ctx.narrow(scope)),
    )
    return dict(found)
