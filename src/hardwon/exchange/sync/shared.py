"""What of a lesson may leave its machine, and which versions of hardwon may be sent it.

The same rules apply to what arrives, since a sender is not trusted. Each kind of lesson, kind of entry and origin has
a format: the first that knows it. Format 1 is hardwon 0.1's. Give anything new the next format that no release has.
A new key in an entry's content needs none, since every version stores such keys and passes them on.
"""

from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple

from hardwon import kinds
from hardwon.lessons import evidence
from hardwon.model.ids import derived_id
from hardwon.model.lessons import DOUBT_FIELDS, LOCAL_FIELDS, Entry, EntryKind, Identity, Lesson
from hardwon.model.records import GLOBAL
from hardwon.store import gate


class Travel(NamedTuple):
    """How one kind of entry is shared."""

    in_git: Literal["at once", "with other news", "never"]
    """When it is written to a repository. Merely using a lesson must change no file."""
    acts_everywhere: bool = False
    """It changes a habit in every project that has it."""
    sync_format: int = 1


TRAVELLING: dict[EntryKind, Travel] = {
    "observed": Travel("at once"),
    "verified": Travel("at once"),
    "recurred": Travel("at once"),
    "imported": Travel("at once"),
    "rated": Travel("at once"),
    "edited": Travel("at once", acts_everywhere=True),
    "retired": Travel("at once", acts_everywhere=True),
    "restored": Travel("at once", acts_everywhere=True),
    "helped": Travel("with other news"),
    "refuted": Travel("with other news"),
    "followed": Travel("never"),
    "outcome": Travel("never"),
    "decayed": Travel("never", acts_everywhere=True),
}
"""Other kinds stay on their machine: holds and approvals are each person's own, and showings are no use to others."""
ORIGIN_FORMATS: dict[str, int] = {"user": 1, "agent": 1, "mined": 1, "imported": 1}

GAPS = ("skipped", "unknown_fields", "unsent")
"""What a sync counts between versions: entries and fields too new for us, and entries too new for the server."""

_OWN_CHOICES = ("audience", "guard", "paused", "unaccepted", *DOUBT_FIELDS, *LOCAL_FIELDS)


class Shared(NamedTuple):
    """Some evidence of one lesson, or its tombstone. It names no project: ids differ between machines."""

    name: str
    kind: str = ""
    key: str = ""
    entries: tuple[Entry, ...] = ()
    forgotten: int = 0
    skipped: int = 0
    """How many more entries arrived with these, which only a newer version can read."""
    unknown_fields: int = 0
    """How many fields arrived with these that this version does not use."""

    def identity(self, project: str) -> Identity:
        return kinds.BY_NAME[self.kind].identity(self.key, project)


def name_of(kind: str, key: str) -> str:
    return derived_id("shared", kind, key)


def newest_format() -> int:
    """Return the newest format that this version reads and writes."""
    declared = [kind.sync_format for kind in kinds.ALL] + [travel.sync_format for travel in TRAVELLING.values()]
    return max(*declared, *ORIGIN_FORMATS.values())


def format_of(item: Shared, entry: Entry) -> int:
    """Return the oldest format in which this entry of a lesson can be read."""
    of_lesson, of_entry = kinds.BY_NAME[item.kind].sync_format, TRAVELLING[entry.kind].sync_format
    return max(of_lesson, of_entry, ORIGIN_FORMATS.get(entry.origin, 1))


def readable_in(sync_format: int, items: list[Shared]) -> tuple[list[Shared], int]:
    """Return what a peer of that format may be sent, and how many entries that leaves out."""
    kept, left_out = [], 0
    for item in items:
        entries = tuple(entry for entry in item.entries if format_of(item, entry) <= sync_format)
        left_out += len(item.entries) - len(entries)
        if entries or item.forgotten:
            kept.append(item._replace(entries=entries))
    return kept, left_out


def gaps_in(arrived: Iterable[Shared]) -> Counter[str]:
    """Count what this version could not use of what arrived."""
    return sum((Counter(skipped=item.skipped, unknown_fields=item.unknown_fields) for item in arrived), Counter())


def acts_everywhere(entry: Entry) -> bool:
    return entry.kind in TRAVELLING and TRAVELLING[entry.kind].acts_everywhere


def is_for_the_team(lesson: Lesson) -> bool:
    return lesson.audience == "team" and kinds.of(lesson).can_be_shared


def belongs(entry: Entry, lesson: Lesson, project: str) -> bool:
    """Whether this entry is the business of `project`'s team. A habit's evidence from elsewhere is not."""
    if not kinds.of(lesson).is_named_by_key or entry.project == project:
        return True
    return entry.project == GLOBAL and (entry.kind == "approved" or acts_everywhere(entry))


def is_news(entry: Entry, *, was_retired: bool) -> bool:
    """Whether anything is left of an entry for others to learn, once it is `portable`."""
    match entry.kind:
        case "approved":
            return was_retired
        case "edited":
            return bool(portable(entry).content)
        case "decayed":
            return entry.value > 0
        case "retired":
            return evidence.HERE_ONLY not in (entry.content or {})
    return entry.kind in TRAVELLING


def portable(entry: Entry) -> Entry:
    """Return the entry without what only makes sense here. A miner's note may quote a step, and steps never travel."""
    return entry._replace(
        kind="restored" if entry.kind == "approved" else entry.kind,
        project=GLOBAL,
        origin="user" if entry.origin == "team" else entry.origin,
        step="",
        lesson="",
        note="" if entry.origin == "mined" else entry.note,
        content={key: value for key, value in (entry.content or {}).items() if key not in _OWN_CHOICES} or None,
    )


def outgoing(entry: Entry) -> Entry:
    """Return the entry as it is sent: portable, and with a placeholder for whatever could be a secret."""
    entry = portable(entry)
    return entry._replace(note=gate.strict(entry.note), content=gate.each_text(entry.content, gate.strict))


def key_may_be_secret(lesson: Lesson) -> bool:
    """Whether a lesson must stay here. Its key names it among peers, so no placeholder can stand in that."""
    hidden: list[str] = []
    # A key is in lower case, in which a secret is harder to tell than in the words that it came from.
    gate.strict(f"{lesson.key}\n{kinds.instruction(lesson)}", hidden)
    return any(value.casefold() in lesson.key.casefold() for value in hidden)


def gathered(parts: Iterable[Shared]) -> list[Shared]:
    """Merge parts into at most one tombstone and one list of evidence for each lesson, with the tombstones first."""
    tombstones: dict[str, Shared] = {}
    lessons: dict[str, tuple[Shared, dict[str, Entry]]] = {}
    for part in parts:
        if part.forgotten > tombstones.get(part.name, Shared("")).forgotten:
            tombstones[part.name] = part
        elif part.entries:
            lessons.setdefault(part.name, (part, {}))[1].update((entry.id, entry) for entry in part.entries)
    return [*tombstones.values(), *(first._replace(entries=tuple(found.values())) for first, found in lessons.values())]
