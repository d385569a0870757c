"""What an import took, and what it left."""

from collections import Counter
from typing import Literal

from hardwon.model.records import Json

Fate = Literal["imported", "updated", "forgotten"]
"""New here; here already, and merged; or forgotten here, and so left out."""

HELD = "Held until the user approves them with `hardwon review`: {:,}."

_MOST_NOTES = 50
_TABLES = {
    "projects": "projects",
    "lessons": "lessons",
    "traces": "conversations and tasks",
    "steps": "steps",
    "loops": "loops",
    "entities": "notes",
    "wiki_pages": "wiki pages",
}
"""The tables of our own archives that a reader knows."""
_OTHER = "supporting records"


class Report:
    def __init__(self, source: str, path: str) -> None:
        self.source = source
        self.path = path
        self.counts: dict[str, Counter[str]] = {}
        self.notes: list[str] = []

    def count(self, kind: str, fate: Fate, number: int = 1) -> None:
        self.counts.setdefault(kind, Counter())[fate] += number

    def skip(self, kind: str, which: str, reason: str) -> None:
        """Count a record that could not be imported, and say why."""
        self.counts.setdefault(kind, Counter())["errors"] += 1
        self.notes.append(f"Skipped {which}: {reason}")

    def skip_unknown(self, kind: str, what: str) -> None:
        """Count a record that only a newer hardwon can import."""
        self.counts.setdefault(kind, Counter())["errors"] += 1
        self.note_unknown(what)

    def note_unknown(self, what: str) -> None:
        note = f"Skipped {what}, which this version does not know. Upgrade hardwon and import again."
        if note not in self.notes[:_MOST_NOTES]:
            self.notes.append(note)

    def note_held(self, number: int) -> None:
        if number > 0:
            self.notes.insert(0, HELD.format(number))

    def total(self, fate: str) -> int:
        return sum(counts[fate] for counts in self.counts.values())

    def as_json(self) -> Json:
        fates = ("imported", "updated", "forgotten", "errors")
        return {
            "source": self.source,
            "path": self.path,
            **{fate: self.total(fate) for fate in fates},
            "by_kind": {kind: {fate: counts[fate] for fate in fates} for kind, counts in self.counts.items()},
            "notes": self._first_notes(),
        }

    def lines(self) -> list[str]:
        words = {"imported": "new", "updated": "already here", "forgotten": "forgotten here", "errors": "skipped"}
        named: dict[str, Counter[str]] = {}
        for kind, counts in self.counts.items():
            name = _TABLES.get(kind, _OTHER) if self.source.startswith("hardwon") else kind
            named[name] = named.get(name, Counter()) + counts
        tallies = [
            f"  {kind}: " + ", ".join(f"{counts[fate]:,} {word}" for fate, word in words.items() if counts[fate])
            for kind, counts in sorted(named.items(), key=lambda pair: pair[0] == _OTHER)
            if counts.total()
        ]
        return [f"Read {self.path} ({self.source}).", *(tallies or ["  Nothing to import."]), *self._first_notes()]

    def _first_notes(self) -> list[str]:
        more = len(self.notes) - _MOST_NOTES
        return self.notes[:_MOST_NOTES] + ([f"And {more:,} more."] if more > 0 else [])
