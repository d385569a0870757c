"""The ledger entries that the miner writes, and the counts that it reads back."""

from collections.abc import Sequence

from hardwon.model.ids import derived_id
from hardwon.model.lessons import Entry, EntryKind, Lesson
from hardwon.model.records import Step, Trace
from hardwon.store import ledger
from hardwon.store.context import Context

TO_PERSON = "person"
"""The note of a `shown` entry that was for the person, and so no delivery."""

HERE_ONLY = "here_only"
"""A key in the content of a retirement that no teammate is sent."""

WORKED: tuple[EntryKind, ...] = ("verified", "helped")
MET: tuple[EntryKind, ...] = ("verified", "recurred")


def entry(kind: EntryKind, trace: Trace, step: Step | None = None, note: str = "") -> Entry:
    """A lesson gets each kind and note once in a trace, however often that trace is read."""
    entry_id = derived_id(kind, trace.id, note)
    return Entry(kind, trace.project, 0, trace.id, step.id if step else "", note, id=entry_id, origin="mined")


def traces_with(ctx: Context, lesson: Lesson, kinds: Sequence[EntryKind]) -> set[str]:
    # Evidence from a colleague may come without its trace.
    return {trace or entry_id for trace, entry_id in ledger.sources(ctx, lesson.id, kinds)}


def is_vouched_for(ctx: Context, lesson: Lesson) -> bool:
    """Whether a person has approved, edited or guarded a lesson."""
    decisions = ledger.entries(ctx, lesson.id, ("approved", "edited"))
    return bool(lesson.guard) or any(decision.origin != "mined" for decision in decisions)


def was_pointed_out(ctx: Context, lesson: Lesson) -> bool:
    return any(shown.note == TO_PERSON for shown in ledger.entries(ctx, lesson.id, ("shown",)))
