"""What was observed of lessons in use, for `why`, `effectiveness` and `status`. Counts of traces, and no estimates."""

from statistics import median
from typing import get_args

from hardwon import kinds
from hardwon.learn.failures import failed_step, fixes
from hardwon.lessons import evidence
from hardwon.model.lessons import Lesson, Status
from hardwon.model.records import Json
from hardwon.model.text import counted
from hardwon.store import failures, ledger, lessons, traces
from hardwon.store.context import Context, Scope

_USES = ("shown", "followed", "helped", "refuted", "recurred")


def of_lesson(ctx: Context, lesson: Lesson) -> Json:
    """Count the traces in which a lesson was met, shown and followed, and the steps that recovery took.

    Recovery is the median number of steps from a trace's first failure to getting past it, or None if never seen.
    """
    entries = [entry for entry in ledger.entries(ctx, lesson.id) if entry.note != evidence.TO_PERSON]
    counts = {kind: len({entry.trace or entry.id for entry in entries if entry.kind == kind}) for kind in _USES}
    met = {entry.trace or entry.id for entry in entries if entry.kind in (*evidence.MET, "observed")}
    recoveries: dict[str, list[int]] = {"before": [], "after": []}
    fix = fixes.of(lesson)
    first_failures = failures.first_in_each_trace(ctx, lesson, lesson.key[:12]) if fix else {}
    for trace, (time, steps) in first_failures.items():
        met.add(trace)
        if steps:
            recoveries["before" if time <= lesson.first_seen else "after"].append(steps)
    figures: Json = {"met": len(met), **counts, "withheld": lesson.doubt}
    for period, steps_taken in recoveries.items():
        figures[f"recoveries_{period}"] = len(steps_taken)
        figures[f"steps_{period}"] = median(steps_taken) if steps_taken else None
    return figures


def of_fixes(ctx: Context, scope: Scope) -> Json:
    """Return totals over the fixes, with each one's own figures under `lessons`, the most often met first."""
    found = lessons.select(ctx, scope, kinds=(kinds.FIX.name,), states=("active", "held", "retired"))
    each: list[Json] = [
        {"id": lesson.id, "text": lesson.text, "state": lesson.state} | of_lesson(ctx, lesson) for lesson in found
    ]
    totals: Json = {name: sum(figures[name] for figures in each) for name in ("met", *_USES)}
    # Only a fix that has both figures can be compared.
    compared = [figures for figures in each if figures["recoveries_before"] and figures["recoveries_after"]]
    for name in ("steps_before", "steps_after"):
        totals[name] = median(figures[name] for figures in compared) if compared else None
    states = [lesson.status for lesson in found]
    by_state = {state: states.count(state) for state in get_args(Status)}
    return {"fixes": len(each), **by_state, **totals, "lessons": sorted(each, key=lambda figures: -figures["met"])}


def repeated_failures(ctx: Context, scope: Scope) -> list[Json]:
    """Return each specific error that a project met in several traces, with the advice that was shown for it."""
    repeated = []
    for project, error, trace_count, step_id in failures.repeated_errors(ctx, scope):
        step = traces.get_step(ctx, step_id)
        if not step or not (failure := failed_step.read(step)).problem.specific:
            continue
        lesson, shown = failures.most_shown_advice(ctx, project, error)
        facts = {"project": project, "command": failure.name, "error": failure.problem.line, "traces": trace_count}
        repeated.append(facts | {"lesson": lesson, "shown": shown})
    return repeated


def in_words(figures: Json) -> list[str]:
    """Return the figures of `of_lesson` as sentences."""
    lines = [
        f"The error came up in {counted(figures['met'], 'conversation')}, {figures['recurred']} of them since the"
        " fix was learned.",
        f"The fix was shown in {counted(figures['shown'], 'conversation')}: it was followed in {figures['followed']},"
        f" helped in {figures['helped']} and failed in {figures['refuted']}."
        if figures["shown"]
        else "The fix has not been shown to an agent yet.",
    ]
    for period in ("before", "after"):
        if seen := figures[f"recoveries_{period}"]:
            steps, of = f"{figures[f'steps_{period}']:g}", f" (the median of {seen} cases)" if seen > 1 else ""
            lines.append(f"Steps needed to get past the error {period} the fix was learned: {steps}{of}.")
    return lines
