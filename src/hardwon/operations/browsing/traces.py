"""Traces, with what was said and learned at each step."""

from collections import defaultdict
from typing import NamedTuple

from hardwon.learn.failures import failed_step, fixes
from hardwon.lessons import evidence
from hardwon.model.lessons import Entry, EntryKind, Lesson
from hardwon.model.records import Json, Step, Trace, TraceKind
from hardwon.operations.browsing.common import ROWS, PageNumber, missing
from hardwon.operations.declare import Name, operation
from hardwon.store import ledger, lessons, listings, projects, traces
from hardwon.store.context import Context
from hardwon.store.listings import Page, Window

_STEPS = 100
_NOTED: tuple[EntryKind, ...] = ("shown", "observed", "verified", "followed", "helped", "refuted", "recurred")
_IMPLIES = {"shown": ("recurred",), "helped": ("followed", "verified"), "refuted": ("followed",)}


class Note(NamedTuple):
    kind: EntryKind
    lesson: Lesson
    moment: str = ""
    """Of a lesson that was shown: `start`, `prompt`, `step`, `guard` and so on."""
    proposal: str = ""
    """The command that a fix proposed for this very failure."""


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
    counts = listings.failure_counts(ctx, [trace.id for trace in found.rows])
    return found.holding([(trace, counts.get(trace.id, 0)) for trace in found.rows])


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
        "notes": _notes(ctx, trace, steps, with_opening=window.number == 1),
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


def _notes(ctx: Context, trace: Trace, steps: list[Step], *, with_opening: bool) -> dict[str, list[Note]]:
    by_id = {step.id: step for step in steps}
    entries = [
        entry
        for entry in ledger.in_trace(ctx, trace.id, _NOTED)
        if (entry.step in by_id if entry.step else with_opening) and entry.note != evidence.TO_PERSON
    ]
    cited = {lesson.id: lesson for lesson in lessons.many(ctx, sorted({entry.lesson for entry in entries}))}
    implied = {(entry.step, entry.lesson, kind) for entry in entries for kind in _IMPLIES.get(entry.kind, ())}
    notes = defaultdict(list)
    for entry in entries:
        if (lesson := cited.get(entry.lesson)) and (entry.step, entry.lesson, entry.kind) not in implied:
            notes[entry.step].append(_note(ctx, lesson, entry, by_id.get(entry.step)))
    return dict(notes)


def _note(ctx: Context, lesson: Lesson, entry: Entry, step: Step | None) -> Note:
    if entry.kind != "shown":
        return Note(entry.kind, lesson)
    # The words of a hint are not stored, but follow from the step and the lesson as it then was.
    lesson = listings.as_it_was(ctx, lesson, entry)
    fix = fixes.of(lesson)
    proposed = (
        step and step.outcome == "failed" and fix and fix.text == lesson.text and fix.proposal(failed_step.read(step))
    )
    return Note(entry.kind, lesson, entry.note, proposed or "")
