"""Traces, with what was said and learned at each step."""

from collections import defaultdict
from typing import NamedTuple

from hardwon.knowledge import recall
from hardwon.knowledge.ask import replies
from hardwon.knowledge.ask.quotes import Quote
from hardwon.learn.failures import failed_step, fixes
from hardwon.lessons import evidence
from hardwon.model.lessons import Entry, EntryKind, Lesson
from hardwon.model.records import Json, Step, Trace, TraceKind
from hardwon.operations.browsing.common import ROWS, PageNumber, missing
from hardwon.operations.declare import Name, operation
from hardwon.store import ledger, lessons, listings, passages, projects, traces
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
) -> Page[tuple[Trace, int, str]]:
    """Each with its number of failed steps, and the step at which the search index found `q`, if it did."""
    scope, window = projects.only(ctx, project), Window(page, ROWS)
    places = recall.steps_by_trace(ctx, q, scope)
    found = listings.of_traces(ctx, scope, window, words=q, also=list(places), kind=kind or "", failed=failed)
    counts = listings.failure_counts(ctx, [trace.id for trace in found.rows])
    return found.holding([(trace, counts.get(trace.id, 0), places.get(trace.id, "")) for trace in found.rows])


@operation
def find_answers(ctx: Context, project: Name = "", q: Name = "") -> list[tuple[Quote, str]]:
    """What `ask` quotes for `q`, each with the id of the step that it came with, if that is still stored."""
    found = replies.to(ctx, q, projects.anywhere(ctx, project)).quotes if q.strip() else []
    stored = passages.many(ctx, [quote.id for quote in found])
    steps = {one.id: one.step for one in stored.values() if one.step and traces.get_step(ctx, one.step)}
    return [(quote, steps.get(quote.id, "")) for quote in found]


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
