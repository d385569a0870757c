"""Traces, with what was said and learned at each step."""

from collections import defaultdict
from typing import NamedTuple

from hardwon.learn import evidence
from hardwon.model.lessons import EntryKind, Lesson
from hardwon.model.records import Json, Step, Trace, TraceKind
from hardwon.operations.browsing.common import ROWS, PageNumber, missing
from hardwon.operations.declare import Name, operation
from hardwon.store import ledger, lessons, listings, projects, traces
from hardwon.store.context import Context
from hardwon.store.listings import Page, Window

_STEPS = 100
_NOTED: tuple[EntryKind, ...] = ("shown", "observed", "verified", "followed", "helped", "refuted", "recurred")


class Note(NamedTuple):
    kind: EntryKind
    lesson: Lesson
    moment: str
    """Of a lesson that was shown: `start`, `prompt`, `step`, `guard` and so on."""


@operation
def find_traces(
    ctx: Context,
    project: Name = "",
    q: Name = "",
    kind: TraceKind | None = None,
    failed: bool = False,
    page: PageNumber = 1,
) -> Page[tuple[Trace, int]]:
    """Each with its number of failed steps."""
    window = Window(page, ROWS)
    found = listings.of_traces(ctx, projects.only(ctx, project), window, words=q, kind=kind or "", failed=failed)
    failures = listings.failure_counts(ctx, [trace.id for trace in found.rows])
    return found.holding([(trace, failures.get(trace.id, 0)) for trace in found.rows])


@operation
def read_trace(ctx: Context, id: Name, page: PageNumber = 1) -> Json:
    """A page of steps. `notes` are by step id, with those of no step under ""."""
    if not (trace := traces.get(ctx, id)):
        raise missing("trace", id)
    window = Window(page, _STEPS).within(trace.step_count)
    # By number and not by count, so that a step stays on its page when earlier ones expire.
    steps = traces.steps(ctx, trace.id, after=window.offset, limit=_STEPS)
    steps = [step for step in steps if page_of(step.number) == window.number]
    return {
        "trace": trace,
        "steps": Page(steps, trace.step_count, *window),
        "notes": _notes(ctx, trace, {step.id for step in steps} | ({""} if window.number == 1 else set())),
        "recoveries": listings.recoveries(ctx, trace.id),
        "failed": [(number, page_of(number)) for number in listings.failed_numbers(ctx, trace.id)],
    }


@operation
def find_step(ctx: Context, id: Name) -> Step:
    """The step with this id."""
    if step := traces.get_step(ctx, id):
        return step
    raise missing("step", id)


def page_of(step_number: int) -> int:
    return (step_number - 1) // _STEPS + 1


def _notes(ctx: Context, trace: Trace, step_ids: set[str]) -> dict[str, list[Note]]:
    entries = ledger.in_trace(ctx, trace.id, _NOTED)
    entries = [entry for entry in entries if entry.step in step_ids and entry.note != evidence.TO_PERSON]
    cited = {lesson.id: lesson for lesson in lessons.many(ctx, sorted({entry.lesson for entry in entries}))}
    helped = {(entry.step, entry.lesson) for entry in entries if entry.kind == "helped"}
    notes = defaultdict(list)
    for entry in entries:
        # That it helped says already that it was followed, and that it worked.
        implied = entry.kind in ("followed", "verified") and (entry.step, entry.lesson) in helped
        if (lesson := cited.get(entry.lesson)) and not implied:
            then = listings.as_it_was(ctx, lesson, entry) if entry.kind == "shown" else lesson
            notes[entry.step].append(Note(entry.kind, then, entry.note))
    return dict(notes)
