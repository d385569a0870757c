"""What of a lesson may leave its machine. The same rules apply to what arrives, since a sender is not trusted."""

from collections.abc import Iterable
from typing import NamedTuple

from hardwon.model.ids import derived_id
from hardwon.model.lessons import Entry, EntryKind, Identity, Lesson
from hardwon.model.records import GLOBAL

FINDINGS: tuple[EntryKind, ...] = ("observed", "verified", "recurred", "imported")
DECISIONS: tuple[EntryKind, ...] = ("rated", "edited", "retired", "restored")
RESULTS: tuple[EntryKind, ...] = ("helped", "refuted")
TRAVELLING: tuple[EntryKind, ...] = (*FINDINGS, *DECISIONS, *RESULTS, "followed", "outcome", "decayed")
"""Holds and approvals are each person's own, and what was shown or exported is of no use to others."""
WHOLE_LESSON: tuple[EntryKind, ...] = ("edited", "retired", "restored", "decayed")
"""These act on a habit in every project that has it."""

_OWN_CHOICES = ("audience", "guard", "withheld", "withheld_at")


class Shared(NamedTuple):
    """Some evidence of one lesson, or its tombstone. It names no project: ids differ between machines."""

    name: str
    kind: str = "habit"
    key: str = ""
    entries: tuple[Entry, ...] = ()
    forgotten: int = 0

    def identity(self, project: str) -> Identity:
        return Identity(self.kind, self.key, GLOBAL if self.kind == "habit" else project)


def name_of(kind: str, key: str) -> str:
    return derived_id("shared", kind, key)


def is_for_the_team(lesson: Lesson) -> bool:
    return lesson.audience == "team" and lesson.kind != "dead_end"


def belongs(entry: Entry, lesson: Lesson, project: str) -> bool:
    """Whether this entry is the business of `project`'s team. A habit's evidence from elsewhere is not."""
    if lesson.kind != "habit" or entry.project == project:
        return True
    return entry.project == GLOBAL and entry.kind in (*WHOLE_LESSON, "approved")


def is_news(entry: Entry, *, was_retired: bool) -> bool:
    """Whether anything is left of an entry for others to learn, once it is `portable`."""
    match entry.kind:
        case "approved":
            return was_retired
        case "edited":
            return bool(portable(entry).content)
        case "decayed":
            return entry.value > 0
    return entry.kind in TRAVELLING


def portable(entry: Entry) -> Entry:
    """Without what only makes sense here. A miner's note may quote a step, and steps never travel."""
    return entry._replace(
        kind="restored" if entry.kind == "approved" else entry.kind,
        project=GLOBAL,
        step="",
        lesson="",
        note="" if entry.origin == "mined" else entry.note,
        content={key: value for key, value in (entry.content or {}).items() if key not in _OWN_CHOICES} or None,
    )


def gathered(parts: Iterable[Shared]) -> list[Shared]:
    """One tombstone and one list of evidence for each lesson at most, with the tombstones first."""
    tombstones: dict[str, Shared] = {}
    lessons: dict[str, tuple[Shared, dict[str, Entry]]] = {}
    for part in parts:
        if part.forgotten > tombstones.get(part.name, Shared("")).forgotten:
            tombstones[part.name] = part
        elif part.entries:
            lessons.setdefault(part.name, (part, {}))[1].update((entry.id, entry) for entry in part.entries)
    return [*tombstones.values(), *(first._replace(entries=tuple(found.values())) for first, found in lessons.values())]
