"""What hardwon said, declined and learned in a trace, each at the place where it happened."""

from collections.abc import Callable, Iterator

from hardwon.learn.failures import failed_step, fixes
from hardwon.lessons import evidence
from hardwon.model.lessons import Entry, EntryKind, Lesson
from hardwon.model.records import Step
from hardwon.operations.browsing.paging import FIRST, LAST, Position
from hardwon.operations.browsing.turns import Item, Note
from hardwon.store import ledger, lessons, listings, told
from hardwon.store.context import Context

_NOTED: tuple[EntryKind, ...] = (
    *("shown", "checked", "observed", "verified"),
    *("followed", "helped", "refuted", "recurred"),
)
_IMPLIES = {"shown": ("recurred",), "helped": ("followed", "verified"), "refuted": ("followed",)}


def on_page(
    ctx: Context, trace: str, steps: dict[str, Item], positions: dict[str, Position], covers: Callable[[Position], bool]
) -> list[Item]:
    """Return hardwon's own items for a page. What needs no item is added to the notes of that page's `steps`."""

    def place(step: str, time: int, moment: str) -> Position:
        return positions.get(step) or (time, FIRST if moment in ("start", "") else LAST)

    every_said = told.of_trace(ctx, trace)
    said = [one for one in every_said if covers(place(one.step, one.time, one.moment))]
    entries = [
        entry
        for entry in _worth_showing(ledger.in_trace(ctx, trace, _NOTED), every_said)
        if covers(place(entry.step, entry.time, entry.note))
    ]
    ids = {entry.lesson for entry in entries}.union(*(one.lessons.split() for one in said))
    cited = {lesson.id: lesson for lesson in lessons.many(ctx, sorted(ids))}

    items = []
    for one in said:
        step = steps[one.step].step if one.step in steps else None
        notes = [Note("shown", cited[lesson]) for lesson in one.lessons.split() if lesson in cited]
        at = place(one.step, one.time, one.moment)
        items.append(Item("told", at, agent=one.agent, text=one.text, label=one.moment, step=step, notes=notes))
    unworded: dict[tuple[str, str], Item] = {}
    for entry in (entry for entry in entries if entry.lesson in cited):
        at, owner = place(entry.step, entry.time, entry.note), steps.get(entry.step)
        step, agent = (owner.step, owner.agent) if owner else (None, "")
        note = _note(ctx, cited[entry.lesson], entry, step)
        if entry.kind == "shown":
            blank = Item("told", at, agent=agent, label=entry.note, step=step)
            unworded.setdefault((entry.step, entry.note), blank).notes.append(note)
        elif owner and (entry.kind != "checked" or entry.note == "kept"):
            owner.notes.append(note)
        else:
            items.append(Item("check", at, agent=agent, notes=[note]))
    return [*unworded.values(), *items]


def _worth_showing(entries: list[Entry], said: list[told.Told]) -> Iterator[Entry]:
    """Leave out what another entry implies, and what is there in the very words that were said."""
    implied = {(entry.step, entry.lesson, kind) for entry in entries for kind in _IMPLIES.get(entry.kind, ())}
    worded = {(lesson, one.step, one.moment) for one in said for lesson in one.lessons.split()}
    worded |= {(entry.lesson, "", "guard") for entry in entries if entry.kind == "checked"}
    reminders = {(lesson, one.time) for one in said for lesson in one.lessons.split()}
    for entry in entries:
        if entry.kind == "shown":
            is_needless = entry.note == evidence.TO_PERSON or (entry.lesson, entry.step, entry.note) in worded
        elif entry.kind == "checked":
            is_needless = entry.note == "reminded" and (entry.lesson, entry.time) in reminders
        else:
            is_needless = (entry.step, entry.lesson, entry.kind) in implied
        if not is_needless:
            yield entry


def _note(ctx: Context, lesson: Lesson, entry: Entry, step: Step | None) -> Note:
    if entry.kind == "checked":
        return Note(entry.note, lesson, (entry.content or {}).get("what", ""))
    if entry.kind != "shown":
        return Note(entry.kind, lesson)
    # Where a hint's words were not kept, they follow from the step and the lesson as it then was.
    lesson = listings.as_it_was(ctx, lesson, entry)
    fix = fixes.of(lesson)
    proposed = (
        step and step.outcome == "failed" and fix and fix.text == lesson.text and fix.proposal(failed_step.read(step))
    )
    return Note(entry.kind, lesson, proposed or "")
