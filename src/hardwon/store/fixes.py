"""Finding fixes by their error or their goal.

A fix's key is the 12-character id of its error, the 2-digit version of the signature, and the remedy. The indexes
on fixes and dead ends are partial: a query uses one only if it spells their conditions out.
"""

from collections.abc import Iterable, Sequence
from typing import Final

from hardwon import kinds
from hardwon.model.lessons import EntryKind, Lesson
from hardwon.model.records import Trace
from hardwon.store import lessons
from hardwon.store.context import Context

_REPLACEMENTS: Final = (
    f"SELECT {lessons.COLUMNS} FROM lessons WHERE kind = 'fix' AND state = 'active'"
    " AND substr(key, 17, 7) = 'instead' AND trigger = :trigger AND project = :project"
    " ORDER BY last_seen DESC LIMIT 10"
)


def any_active(ctx: Context) -> bool:
    return ctx.db.one("SELECT 1 FROM lessons WHERE kind = 'fix' AND state = 'active' LIMIT 1") is not None


def of_older_versions(ctx: Context, version: int, *, after: str, limit: int) -> list[Lesson]:
    """Return the fixes that an older miner made and that are not retired, in the order of their ids."""
    rows = ctx.db.all(
        f"SELECT {lessons.COLUMNS} FROM lessons WHERE kind = 'fix' AND substr(key, 14, 2) < :version"
        " AND state <> 'retired' AND id > :after ORDER BY id LIMIT :limit",
        version=f"{version:02}",
        after=after,
        limit=limit,
    )
    return [lessons.from_row(row) for row in rows]


def replacements_for(ctx: Context, project: str, goal: str) -> list[Lesson]:
    """Return the project's latest active fixes that run something else in place of a goal."""
    rows = ctx.db.all(_REPLACEMENTS, trigger=f"command:{goal}", project=project)
    return [lessons.from_row(row) for row in rows]


def expect_replacements_for(ctx: Context, project: str, goal: str) -> None:
    """Announce a call of `replacements_for`, so that it can share a round trip."""
    ctx.db.read_ahead(_REPLACEMENTS, trigger=f"command:{goal}", project=project)


def for_errors(ctx: Context, error_ids: Sequence[str], version: int) -> list[Lesson]:
    """Return the fixes for these errors in every project and state, and all that have another signature version."""
    select = f"SELECT {lessons.COLUMNS} FROM lessons WHERE kind = 'fix' AND"
    rows = ctx.db.all(
        f"{select} substr(key, 1, 12) IN :errors UNION {select} substr(key, 14, 2) < :version"
        f" UNION {select} substr(key, 14, 2) > :version",
        errors=error_ids,
        version=f"{version:02}",
    )
    return [lessons.from_row(row) for row in rows]


def for_goals(ctx: Context, project: str, goals: Iterable[str]) -> list[Lesson]:
    """Return the project's active fixes for failures of these goals."""
    rows = ctx.db.all(
        f"SELECT {lessons.COLUMNS} FROM lessons"
        " WHERE trigger IN :triggers AND project = :project AND kind = 'fix' AND state = 'active'",
        triggers=[f"command:{goal}" for goal in goals],
        project=project,
    )
    return [lessons.from_row(row) for row in rows]


def pending_and_dead_ends(
    ctx: Context, trace: Trace, goals: Iterable[str], *, ignoring_note: str
) -> tuple[list[Lesson], list[Lesson]]:
    """Return the fixes shown in the trace that await their outcome, and the active dead ends of the goals.

    It is one query because it runs after every command.
    """
    rows = ctx.db.all(
        f"SELECT {lessons.COLUMNS}, 1 FROM lessons WHERE kind = 'fix' AND id IN"
        " (SELECT lesson FROM evidence WHERE trace = :trace AND kind = 'shown' AND note <> :note"
        "  EXCEPT SELECT lesson FROM evidence WHERE trace = :trace AND kind IN ('helped', 'refuted'))"
        f" UNION ALL SELECT {lessons.COLUMNS}, 0 FROM lessons"
        " WHERE kind = 'dead_end' AND project = :project AND state = 'active'"
        " AND trigger IN :triggers",
        trace=trace.id,
        note=ignoring_note,
        project=trace.project,
        triggers=[f"command:{goal}" for goal in sorted(goals)],
    )
    found = [(lessons.from_row(row[:-1]), row[-1]) for row in rows]
    return [lesson for lesson, pending in found if pending], [lesson for lesson, pending in found if not pending]


def most_often_met(ctx: Context, project: str, least: int, limit: int) -> list[tuple[Lesson, int]]:
    """Return the active fixes that were confirmed, or whose error was met, in at least `least` traces.

    Each comes with the number of traces that met its error, or 0 if that is below `least`.
    """
    rows = ctx.db.all(
        f"SELECT {lessons.COLUMNS}, coalesce(met.traces, 0) FROM lessons LEFT JOIN"
        " (SELECT error, count(DISTINCT trace) AS traces FROM failures WHERE project = :project GROUP BY error"
        "  HAVING count(DISTINCT trace) >= :least) met ON met.error = substr(key, 1, 12)"
        " WHERE kind = :fix AND project = :project AND state = 'active'"
        " AND (confidence >= :least OR met.traces >= :least)"
        " ORDER BY CASE WHEN met.traces > confidence THEN met.traces ELSE confidence END DESC,"
        " confidence DESC, score DESC, last_seen DESC, id LIMIT :limit",
        fix=kinds.FIX.name,
        project=project,
        least=least,
        limit=limit,
    )
    return [(lessons.from_row(row[:-1]), row[-1]) for row in rows]


def count_traces_since(ctx: Context, lesson: Lesson, entry_kinds: Sequence[EntryKind], limit: int) -> int:
    """Count, up to `limit`, the project's traces that were active after the lesson's last entry of these kinds."""
    count: int = ctx.db.value(
        "SELECT count(*) FROM (SELECT 1 FROM traces WHERE project = :project AND step_count > 0 AND updated >"
        " (SELECT max(time) FROM evidence WHERE lesson = :lesson AND kind IN :kinds) LIMIT :limit) since",
        project=lesson.project,
        lesson=lesson.id,
        kinds=entry_kinds,
        limit=limit,
    )
    return count
