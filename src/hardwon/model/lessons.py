"""A lesson, the entries of its ledger, and the pure fold that turns the second into the first."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from hardwon.model.ids import derived_id
from hardwon.model.records import GLOBAL, Json
from hardwon.model.settings import Settings

State = Literal["active", "held", "retired"]
"""What was decided about a lesson: it may be used, it waits for a person, or it is kept only as history."""
Status = Literal["active", "withheld", "held", "retired"]
"""The state, with active lessons that are in doubt told apart. These are not said, until new evidence clears them."""
Audience = Literal["me", "machine", "team"]
Origin = Literal["user", "agent", "mined", "imported"]
EntryKind = Literal[
    "observed",  # seen, stated or confirmed
    "verified",  # a fix was seen to work
    "rated",  # value: 0 to 100
    "shown",
    "followed",
    "helped",  # followed, and it worked
    "recurred",  # the mistake was made (again)
    "refuted",  # followed, and it did not work
    "outcome",  # feedback, or the end of a briefed task; value: 0 to 100
    "imported",  # value: the count that the source held
    "decayed",  # value: the points lost
    "edited",
    "held",
    "approved",
    "retired",
    "restored",  # brought back from retirement by a teammate, which lifts no hold
    "exported",  # written to a rule file
    "checked",  # its check applied to a call; note: the outcome
]

LEVELS = ("raw", "mature", "rule", "universal")
RAW, MATURE, RULE, UNIVERSAL = range(4)
DEFAULT_RATING = 70
RATING_WEIGHT = 4

COUNTED: tuple[EntryKind, ...] = ("observed", "verified", "helped")
"""Entries that add one to the confidence."""

PASSIVE: tuple[EntryKind, ...] = ("shown", "exported", "checked")
"""Entries that never change a lesson, so the fold need not read them."""

_EXPLICIT = ("user", "agent")


class Identity(NamedTuple):
    """What makes two lessons the same one. A habit's project is always GLOBAL: its evidence says where it applies."""

    kind: str
    key: str
    project: str = GLOBAL

    @property
    def id(self) -> str:
        return derived_id("lesson", *self)


class Entry(NamedTuple):
    """One line of a ledger. `id`, `lesson`, `time`, `author` and `origin` are filled in on writing if left out."""

    kind: EntryKind
    project: str = GLOBAL
    value: int = 0
    trace: str = ""
    step: str = ""
    note: str = ""
    content: Json | None = None
    """What this entry says the lesson is. All of a lesson's words come from here, so stores merge by union.

    `text`, `reason`, `trigger`, `audience` and `guard` set the lesson's field of that name; other keys, its `detail`.
    """
    id: str = ""
    lesson: str = ""
    time: int = 0
    author: str = ""
    origin: Origin | Literal[""] = ""


class Lesson(NamedTuple):
    id: str
    kind: str
    key: str
    project: str
    text: str
    """What to do; for an anti-pattern, what to avoid; for a habit, its explanation."""
    reason: str
    trigger: str
    """When it applies: `command:…`, `error:…`, `path:…`, or `when:…` in free words."""
    audience: Audience
    guard: int
    detail: Json
    """What only this kind of lesson has, as stored. Read it through the kind's declaration in `kinds`."""
    state: State
    confidence: int
    level: int
    score: int
    """The `c` of the memory tools, 0 to 100."""
    hits: int
    """Confirmations after the first."""
    projects: list[str]
    """Where it has evidence. With GLOBAL among them, or at UNIVERSAL, it applies everywhere."""
    first_seen: int
    last_seen: int

    @property
    def identity(self) -> Identity:
        return Identity(self.kind, self.key, self.project)

    @property
    def doubt(self) -> str:
        """Why the lesson is withheld, or "" if it is not."""
        return str(self.detail.get("withheld") or "")

    @property
    def doubted_since(self) -> int:
        return int(self.detail.get("withheld_at") or 0)

    @property
    def status(self) -> Status:
        return "withheld" if self.state == "active" and self.doubt else self.state

    @property
    def is_usable(self) -> bool:
        """Whether it may reach an agent."""
        return self.status == "active"

    @property
    def reach(self) -> list[str]:
        """The projects that it applies in, GLOBAL standing for all."""
        return sorted({*self.projects, GLOBAL}) if self.level == UNIVERSAL else self.projects


TRUSTED: Json = {"withheld": ""}
"""The content of an entry that ends all doubt."""
DOUBT_FIELDS = ("withheld", "withheld_at")


def withholding(reason: str, time: int = 0) -> Json:
    """Return the content of an entry that withholds its lesson. A doubt that can run out needs its `time`."""
    return {"withheld": reason} | ({"withheld_at": time} if time else {})


def normalise(text: str) -> str:
    """The form in which two texts count as the same: case, spacing and a final stop aside."""
    return " ".join(text.casefold().split()).rstrip(".!。")


def is_explicit(entry: Entry) -> bool:
    """Whether someone stated the lesson, rather than a miner or an import."""
    return entry.kind == "observed" and entry.origin in _EXPLICIT


def fold(lesson_id: str, identity: Identity, entries: Iterable[Entry], settings: Settings) -> Lesson:
    """Everything about a lesson follows from its entries, whatever order they arrived in."""
    ledger = sorted(entries, key=lambda entry: (entry.time, entry.id))
    changes = list(count_changes(ledger))
    confidence = sum(change for _, change in changes)
    support = [entry for entry, _ in changes if entry.kind != "decayed"]
    content = _content(ledger)
    projects = sorted({entry.project for entry in support}) or [identity.project]
    times = [entry.time for entry in support or ledger]
    return Lesson(
        lesson_id,
        *identity,
        text=content.pop("text", ""),
        reason=content.pop("reason", ""),
        trigger=content.pop("trigger", ""),
        audience=content.pop("audience", "team"),
        guard=int(content.pop("guard", 0)),
        detail=content,
        state=_state(ledger),
        confidence=confidence,
        level=level_for(confidence, projects, settings),
        score=_score(ledger),
        hits=max(confidence - 1, 0),
        projects=projects,
        first_seen=min(times, default=0),
        last_seen=max(times, default=0),
    )


def count_changes(ledger: list[Entry]) -> Iterator[tuple[Entry, int]]:
    """Each entry of an ordered ledger that bears on the confidence, with what it added or took."""
    confidence = 0
    # A trace in which the agent also stated the lesson is one piece of evidence, not two.
    counted = {entry.trace for entry in ledger if is_explicit(entry)} - {""}
    for entry in ledger:
        if entry.kind == "imported":
            change = max(entry.value - confidence, 0)
        elif entry.kind == "decayed":
            change = -min(entry.value, confidence)
        elif entry.kind in COUNTED:
            change = int(is_explicit(entry) or entry.trace not in counted)
            if entry.trace:
                counted.add(entry.trace)
        else:
            continue
        confidence += change
        yield entry, change


def _content(ledger: list[Entry]) -> Json:
    content: Json = {}
    edited: set[str] = set()
    for entry in ledger:
        for key, value in (entry.content or {}).items():
            if entry.kind == "edited":
                edited.add(key)
            # A miner or an import never undoes an edit.
            if entry.kind == "edited" or key not in edited or is_explicit(entry):
                content[key] = value
    return content


def _state(ledger: list[Entry]) -> State:
    held = False
    retired_by = ""
    for entry in ledger:
        if entry.kind == "held":
            held = True
        elif entry.kind == "approved":
            held, retired_by = False, ""
        elif entry.kind == "restored":
            retired_by = ""
        elif entry.kind == "retired":
            retired_by = "user" if retired_by == "user" else entry.origin
        elif is_explicit(entry) or (entry.kind in ("observed", "verified") and retired_by != "user"):
            retired_by = ""
    if retired_by:
        return "retired"
    return "held" if held else "active"


def level_for(confidence: int, projects: list[str], settings: Settings) -> int:
    if confidence >= settings.rule_at:
        return UNIVERSAL if len(set(projects) - {GLOBAL}) >= settings.universal_projects else RULE
    return MATURE if confidence >= settings.mature_at else RAW


def _score(ledger: list[Entry]) -> int:
    rating = DEFAULT_RATING
    outcomes: list[int] = []
    for entry in ledger:
        if entry.kind == "rated":
            rating, outcomes = entry.value, []
        elif entry.kind in ("outcome", "helped", "refuted"):
            outcomes.append({"helped": 100, "refuted": 0}.get(entry.kind, entry.value))
    weight = RATING_WEIGHT + len(outcomes)
    return (2 * (RATING_WEIGHT * rating + sum(outcomes)) + weight) // (2 * weight)
