"""What a conversation or a task should know before it starts."""

from hardwon.learn import dead_ends, evidence
from hardwon.model.lessons import Lesson
from hardwon.model.records import GLOBAL, Trace
from hardwon.model.remarks import Remark
from hardwon.model.text import one_line
from hardwon.store import lessons
from hardwon.store.context import Context, in_scope

TRACES_TO_BRIEF = 2
QUIET_TRACES_PER_MEETING = 10
MOST_TRAPS = 5
MOST_RULES = 5
_MOST_RETIRED = 3
_RETIRED_CHARS = 200


def sections(ctx: Context, trace: Trace) -> list[list[Remark]]:
    """Each with its most important remark first."""
    dead_ends.expire(ctx)
    own = lessons.select(ctx, (trace.project,), kinds=("fix", "dead_end", "lint"))
    own = [lesson for lesson in own if lesson.project == trace.project]
    blocked = [
        Remark(lesson.text, lesson.id, heading="Dead ends for now") for lesson in own if lesson.kind == "dead_end"
    ]
    found = [_traps(ctx, trace, own), _rules(own), blocked, _retired(ctx, trace.project)]
    return [section for section in found if section]


def _traps(ctx: Context, trace: Trace, own: list[Lesson]) -> list[Remark]:
    """The best fix for each error that was met in enough traces, the most often met first."""
    if not any(lesson.kind == "fix" for lesson in own):
        return []
    from hardwon.learn import catalogue, fixes, staleness

    rows = ctx.db.all("SELECT DISTINCT error, trace FROM failures WHERE project = :project", project=trace.project)
    failed_in: dict[str, set[str]] = {}
    for error, trace_id in rows:
        failed_in.setdefault(error, set()).add(trace_id)
    ranked: list[tuple[int, Remark]] = []
    covered: set[str] = set()
    for lesson, fix in sorted(catalogue.parsed(own), key=catalogue.merit, reverse=True):
        if fix.signature in covered or (fix.shape == "first" and fix.remedy in covered):
            continue
        # An edit is a pointer to follow when the error comes; as a warning it must have proved itself again.
        if fix.shape == "edit" and (lesson.confidence < TRACES_TO_BRIEF or lesson.detail.get("located")):
            continue
        met = evidence.traces_with(ctx, lesson, evidence.MET) | failed_in.get(fixes.error_id(fix.signature), set())
        if staleness.may_be_said(ctx, trace, lesson) and _is_current(ctx, lesson, len(met)):
            covered |= {fix.signature, fix.remedy}
            proposed = (fix.command,) if fix.command and fix.command in lesson.text else ()
            ranked.append(
                (len(met), Remark(f"{lesson.text} ({lesson.id})", lesson.id, proposed, "Traps in this project"))
            )
    return [remark for _, remark in sorted(ranked, key=lambda item: -item[0])[:MOST_TRAPS]]


def _is_current(ctx: Context, lesson: Lesson, times_met: int) -> bool:
    """A trap that is no longer met loses its line, which also tests whether the warning is still needed."""
    quiet = ctx.db.value(
        "SELECT count(*) FROM traces WHERE project = :project AND step_count > 0 AND updated >"
        " (SELECT max(time) FROM evidence WHERE lesson = :lesson AND kind IN :kinds)",
        project=lesson.project,
        lesson=lesson.id,
        kinds=(*evidence.MET, "imported", "approved"),
    )
    return times_met >= TRACES_TO_BRIEF and bool(quiet <= times_met * QUIET_TRACES_PER_MEETING)


def _rules(own: list[Lesson]) -> list[Remark]:
    broken = [lesson for lesson in own if lesson.kind == "lint" and lesson.confidence >= TRACES_TO_BRIEF]
    heading = "Lint and compiler rules most often broken here (keep them, do not suppress them)"
    return [
        Remark(": ".join(filter(None, (lesson.key, lesson.detail.get("message")))), lesson.id, heading=heading)
        for lesson in broken[:MOST_RULES]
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
