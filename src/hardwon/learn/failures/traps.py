"""What a conversation or a task should know before it starts."""

from collections.abc import Iterator
from itertools import islice

from hardwon.learn.failures import dead_ends, staleness
from hardwon.lessons import evidence
from hardwon.model.lessons import Lesson
from hardwon.model.records import GLOBAL, Trace
from hardwon.model.remarks import Remark
from hardwon.model.text import one_line
from hardwon.store import lessons
from hardwon.store.context import Context, in_scope

TRACES_TO_BRIEF = 2
PATIENCE = 3
"""A trap met in n traces keeps its line through PATIENCE * n * n traces without it."""
MOST_TRAPS = 5
MOST_RULES = 5
_CANDIDATES = 30
_MOST_RETIRED = 3
_RETIRED_CHARS = 200


def sections(ctx: Context, trace: Trace) -> list[list[Remark]]:
    """Each with its most important remark first."""
    dead_ends.expire(ctx)
    blocked = lessons.select(ctx, (trace.project,), kinds=("dead_end",))
    found = [
        list(islice(_traps(ctx, trace), MOST_TRAPS)),
        _rules(ctx, trace.project),
        [Remark(lesson.text, lesson.id, heading="Dead ends for now") for lesson in blocked],
        _retired(ctx, trace.project),
    ]
    return [section for section in found if section]


def _traps(ctx: Context, trace: Trace) -> Iterator[Remark]:
    """The best fix for each error that was met in enough traces, the most often met first."""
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
            proposed = (command,) if command and command in lesson.text else ()
            yield Remark(f"{lesson.text} ({lesson.id})", lesson.id, proposed, "Traps in this project")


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


def _rules(ctx: Context, project: str) -> list[Remark]:
    heading = "Lint and compiler rules most often broken here (keep them, do not suppress them)"
    return [
        Remark(": ".join(filter(None, (lesson.key, lesson.detail.get("message")))), lesson.id, heading=heading)
        for lesson in lessons.select(ctx, (project,), kinds=("lint",), limit=MOST_RULES)
        if lesson.confidence >= TRACES_TO_BRIEF
    ]


def _retired(ctx: Context, project: str) -> list[Remark]:
    """Lessons of any kind that a rule file may still state, until one briefing has said that they are retired."""
    rows = ctx.db.all(
        f"SELECT {lessons.COLUMNS}, written.note FROM lessons JOIN evidence written ON written.lesson = lessons.id"
        " WHERE state = 'retired' AND written.kind = 'exported' AND written.project IN :scope"
        " AND (SELECT kind FROM evidence WHERE lesson = lessons.id AND kind IN ('retired', 'shown')"
        "  ORDER BY time DESC LIMIT 1) = 'retired' ORDER BY lessons.id",
        **in_scope((project, GLOBAL)),
    )
    files: dict[str, tuple[Lesson, list[str]]] = {}
    for row in rows:
        files.setdefault(row[0], (lessons.from_row(row[:-1]), []))[1].append(row[-1])
    heading = "Retired, so disregard it in the rule files until `hardwon export-platform` is run again"
    return [
        Remark(f"{one_line(_words(lesson), _RETIRED_CHARS)} (in {', '.join(names)})", lesson.id, heading=heading)
        for lesson, names in list(files.values())[:_MOST_RETIRED]
    ]


def _words(lesson: Lesson) -> str:
    return f"{lesson.key} {lesson.text}" if lesson.kind == "habit" else lesson.text
