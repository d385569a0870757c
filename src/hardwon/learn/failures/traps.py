"""Traps: the errors that a new conversation in this project is likely to meet."""

from collections.abc import Iterator
from itertools import islice

from hardwon.learn.failures import staleness
from hardwon.lessons import evidence
from hardwon.model.lessons import Lesson
from hardwon.model.records import Trace
from hardwon.store import lessons
from hardwon.store.context import Context

TRACES_TO_BRIEF = 2
PATIENCE = 3
"""A trap met in n traces keeps its line through PATIENCE * n * n traces without it."""
MOST_TRAPS = 5
_CANDIDATES = 30


def likely(ctx: Context, trace: Trace) -> list[Lesson]:
    """Return the best fix for each error that was met in enough traces, the most often met first."""
    return list(islice(_current(ctx, trace), MOST_TRAPS))


def _current(ctx: Context, trace: Trace) -> Iterator[Lesson]:
    rows = ctx.db.all(
        f"SELECT {lessons.COLUMNS}, coalesce(met.traces, 0) FROM lessons LEFT JOIN"
        " (SELECT error, count(DISTINCT trace) AS traces FROM failures WHERE project = :project GROUP BY error"
        "  HAVING count(DISTINCT trace) >= :least) met ON met.error = substr(key, 1, 12)"
        " WHERE kind = 'fix' AND project = :project AND state = 'active'"
        " AND (confidence >= :least OR met.traces >= :least)"
        " ORDER BY CASE WHEN met.traces > confidence THEN met.traces ELSE confidence END DESC,"
        " confidence DESC, score DESC, last_seen DESC, id LIMIT :most",
        project=trace.project,
        least=TRACES_TO_BRIEF,
        most=_CANDIDATES,
    )
    covered: set[str] = set()
    for *columns, failed_in in rows:
        lesson = lessons.from_row(tuple(columns))
        error, command = lesson.key.partition(":")[0], str(lesson.detail.get("command", ""))
        # An edit is a pointer to follow when the error comes; as a warning it must have proved itself again.
        unproved = not command and (lesson.confidence < TRACES_TO_BRIEF or lesson.detail.get("located"))
        if error in covered or command in covered or unproved or not staleness.may_be_said(ctx, trace, lesson):
            continue
        if _is_current(ctx, lesson, failed_in):
            covered |= {error, command or error}
            yield lesson


def _is_current(ctx: Context, lesson: Lesson, failed_in: int) -> bool:
    """A trap that is no longer met loses its line, which also tests whether the warning is still needed."""
    times_met = max(failed_in, len(evidence.traces_with(ctx, lesson, evidence.MET)))
    patience = PATIENCE * times_met**2
    quiet = ctx.db.value(
        "SELECT count(*) FROM (SELECT 1 FROM traces WHERE project = :project AND step_count > 0 AND updated >"
        " (SELECT max(time) FROM evidence WHERE lesson = :lesson AND kind IN :kinds) LIMIT :enough) since",
        project=lesson.project,
        lesson=lesson.id,
        kinds=(*evidence.MET, "imported", "approved"),
        enough=patience + 1,
    )
    return times_met >= TRACES_TO_BRIEF and bool(quiet <= patience)
