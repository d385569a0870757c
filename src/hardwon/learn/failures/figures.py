"""What was observed of lessons in use, for `why`, `effectiveness` and `status`. Counts of traces, and no estimates."""

from statistics import median

from hardwon.learn.failures import failed_step, fixes
from hardwon.lessons import evidence
from hardwon.model.lessons import Lesson
from hardwon.model.records import Json
from hardwon.model.text import counted
from hardwon.store import ledger, lessons, traces
from hardwon.store.context import IN_SCOPE, Context, Scope, in_scope

_USES = ("shown", "followed", "helped", "refuted", "recurred")


def of_lesson(ctx: Context, lesson: Lesson) -> Json:
    """Recovery is the median number of steps from a trace's first failure to getting past it; None if never seen."""
    entries = [entry for entry in ledger.entries(ctx, lesson.id) if entry.note != evidence.TO_PERSON]
    counts = {kind: len({entry.trace or entry.id for entry in entries if entry.kind == kind}) for kind in _USES}
    met = {entry.trace or entry.id for entry in entries if entry.kind in (*evidence.MET, "observed")}
    recoveries: dict[str, list[int]] = {"before": [], "after": []}
    for trace, (time, steps) in _first_failures(ctx, lesson).items():
        met.add(trace)
        if steps:
            recoveries["before" if time <= lesson.first_seen else "after"].append(steps)
    figures: Json = {"met": len(met), **counts, "withheld": lesson.doubt}
    for period, steps_taken in recoveries.items():
        figures[f"recoveries_{period}"] = len(steps_taken)
        figures[f"steps_{period}"] = median(steps_taken) if steps_taken else None
    return figures


def of_fixes(ctx: Context, scope: Scope) -> Json:
    """Totals over the mined fixes, with each one's own figures under `lessons`, the most often met first."""
    found = lessons.select(ctx, scope, kinds=("fix",), states=("active", "held", "retired"))
    each: list[Json] = [
        {"id": lesson.id, "text": lesson.text, "state": lesson.state} | of_lesson(ctx, lesson) for lesson in found
    ]
    totals: Json = {name: sum(figures[name] for figures in each) for name in ("met", *_USES)}
    # Only a fix that has both figures can be compared.
    compared = [figures for figures in each if figures["recoveries_before"] and figures["recoveries_after"]]
    for name in ("steps_before", "steps_after"):
        totals[name] = median(figures[name] for figures in compared) if compared else None
    states = ["withheld" if one["withheld"] and one["state"] == "active" else one["state"] for one in each]
    by_state = {state: states.count(state) for state in ("active", "withheld", "held", "retired")}
    return {"fixes": len(each), **by_state, **totals, "lessons": sorted(each, key=lambda figures: -figures["met"])}


def repeated_failures(ctx: Context, scope: Scope) -> list[Json]:
    """Each telling error that a project met in several traces, the most often met first, with what is said of it."""
    rows = ctx.db.all(
        "SELECT project, error, count(DISTINCT trace), min(step) FROM failures"
        f" WHERE {IN_SCOPE} GROUP BY project, error HAVING count(DISTINCT trace) > 1"
        " ORDER BY 3 DESC, project, error",
        **in_scope(ctx.narrow(scope)),
    )
    repeated = []
    for project, error, trace_count, step_id in rows:
        step = traces.get_step(ctx, step_id)
        if not step or not (failure := failed_step.read(step)).problem.specific:
            continue
        said = ctx.db.one(
            "SELECT text, count(DISTINCT failures.trace) FROM failures JOIN evidence ON evidence.step = failures.step"
            " JOIN lessons ON lessons.id = evidence.lesson WHERE failures.project = :project AND error = :error"
            " AND evidence.step <> '' AND evidence.kind = 'shown' GROUP BY text ORDER BY 2 DESC, text",
            project=project,
            error=error,
        )
        lesson, shown = said or ("", 0)
        facts = {"project": project, "command": failure.name, "error": failure.problem.line, "traces": trace_count}
        repeated.append(facts | {"lesson": lesson, "shown": shown})
    return repeated


def in_words(figures: Json) -> list[str]:
    """The figures of `of_lesson`, a sentence each."""
    lines = [
        f"The trap was met in {counted(figures['met'], 'trace')}, {figures['recurred']} since this was learned.",
        f"Said in {counted(figures['shown'], 'trace')}: followed in {figures['followed']},"
        f" helped in {figures['helped']}, failed in {figures['refuted']}.",
    ]
    for period in ("before", "after"):
        if seen := figures[f"recoveries_{period}"]:
            steps = f"{figures[f'steps_{period}']:g}"
            lines.append(f"Steps to recover {period} it was learned: {steps} (median of {counted(seen, 'case')}).")
    return lines + ([f"Withheld, since {figures['withheld']}."] if figures["withheld"] else [])


def _first_failures(ctx: Context, lesson: Lesson) -> dict[str, tuple[int, int]]:
    """By trace: when the lesson's error was first met there, and how many steps recovery took."""
    if not (fix := fixes.of(lesson)):
        return {}
    rows = ctx.db.all(
        "SELECT trace, time, recovery FROM failures WHERE project = :project AND (error = :error OR step IN"
        " (SELECT step FROM evidence WHERE lesson = :lesson AND kind IN ('observed', 'recurred')))"
        " ORDER BY number DESC",
        project=lesson.project,
        error=fixes.error_id(fix.signature),
        lesson=lesson.id,
    )
    return {trace: (time, recovery) for trace, time, recovery in rows}
