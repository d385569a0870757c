"""A lesson, the entries of its ledger, and the pure fold that turns the second into the first."""

import json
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
Origin = Literal["user", "team", "agent", "mined", "imported"]
"""Who wrote an entry. `user` is the person at this store, and `team` is a person whose entry came from elsewhere."""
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
    "restored",  # its retirement was undone, which lifts no hold
    "exported",  # written to a rule file
    "checked",  # its check applied to a call; note: the outcome
    "questioned",  # note: what a person should look at; with no note, or from the person, it is withdrawn
]

LEVELS = ("raw", "mature", "rule", "universal")
RAW, MATURE, RULE, UNIVERSAL = range(4)
DEFAULT_RATING = 70
RATING_WEIGHT = 4

COUNTED: tuple[EntryKind, ...] = ("observed", "verified", "helped")
"""Entries that add one to the confidence."""

PASSIVE: tuple[EntryKind, ...] = ("shown", "exported", "checked")
"""Entries that never change a lesson, so the fold need not read them."""

DISCREDITED = 35
"""The score below which a lesson has failed too often to be recommended, however often it was repeated."""

MINER, AGENT, TEAM, PERSON = range(4)
"""Who is believed, from least to most. A lower source never undoes the decision of a higher one."""
_RANKS = {"user": PERSON, "team": TEAM, "agent": AGENT}
SOURCES = {"team": "a teammate", "agent": "an agent", "imported": "an import"}
_WORDS = ("text", "reason", "trigger", "command", "check", "quote")
"""The fields that say what a lesson asks for."""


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
    def question(self) -> str:
        """How a lower source disagrees with a decision about it, or "" if none does."""
        return str(self.detail.get("question") or "")

    @property
    def proposal(self) -> Json:
        """A change that waits for the person's approval. `lessons.proposals` reads and writes it."""
        found = self.detail.get("proposal")
        return found if isinstance(found, dict) else {}

    @property
    def overrides(self) -> list[str]:
        """The ids of wider lessons that it replaces in its own projects."""
        found = self.detail.get("overrides")
        return list(map(str, found)) if isinstance(found, list) else []

    @property
    def status(self) -> Status:
        return "withheld" if self.state == "active" and self.doubt else self.state

    @property
    def is_usable(self) -> bool:
        """Whether it may reach an agent."""
        return self.status == "active" and self.detail.get("paused") is not True

    @property
    def version(self) -> str:
        """A mark that changes with all that a person decides on: its words, settings and state, but not its counts."""
        details = (self.detail.get(name) or None for name in (*_WORDS, "paused", "proposal", "question", "withheld"))
        settings = self.text, self.reason, self.trigger, self.audience, self.guard, self.state
        return derived_id(self.id, *settings, json.dumps(list(details), sort_keys=True))

    @property
    def reach(self) -> list[str]:
        """The projects that it applies in, GLOBAL standing for all."""
        return sorted({*self.projects, GLOBAL}) if self.level == UNIVERSAL else self.projects


TRUSTED: Json = {"withheld": ""}
"""The content of an entry that ends all doubt."""
DOUBT_FIELDS = ("withheld", "withheld_at")
LOCAL_FIELDS = ("question", "proposal", "overrides", "paths", "missing")
"""Fields that describe this store's review or this machine's files. They are neither shared nor taken from others."""


def withholding(reason: str, time: int = 0) -> Json:
    """Return the content of an entry that withholds its lesson. A doubt that can run out needs its `time`."""
    return {"withheld": reason} | ({"withheld_at": time} if time else {})


def normalise(text: str) -> str:
    """The form in which two texts count as the same: case, spacing and a final stop aside."""
    return " ".join(text.casefold().split()).rstrip(".!。")


def is_explicit(entry: Entry) -> bool:
    """Whether someone stated the lesson, rather than a miner or an import."""
    return entry.kind == "observed" and rank_of(entry) > MINER


def rank_of(entry: Entry) -> int:
    return _RANKS.get(entry.origin, MINER)


def as_the_teams(entry: Entry) -> Entry:
    """Return an entry from another store as it counts here, where its person is a teammate."""
    return entry._replace(origin="team") if entry.origin == "user" else entry


def vouches(entry: Entry) -> bool:
    """Whether it is the person's approval of the lesson, or their edit of its words."""
    edits_words = entry.kind == "edited" and any(key in _WORDS for key in entry.content or ())
    return entry.origin == "user" and (entry.kind == "approved" or edits_words)


def fold(lesson_id: str, identity: Identity, entries: Iterable[Entry], settings: Settings) -> Lesson:
    """Everything about a lesson follows from its entries, whatever order they arrived in."""
    ledger = sorted(entries, key=lambda entry: (entry.time, entry.id))
    changes = list(count_changes(ledger))
    confidence = sum(change for _, change in changes)
    support = [entry for entry, _ in changes if entry.kind != "decayed"]
    decisions, score = Decisions(ledger), _score(ledger)
    if decisions.is_shielded and score < DISCREDITED:
        if not decisions.is_score_accepted:
            decisions.questions["score"] = f"it has mostly not helped (score {score})"
        score = DISCREDITED
    content = decisions.content
    if decisions.questions:
        content["question"] = "; ".join(decisions.questions.values())
    projects = sorted({entry.project for entry in support}) or [identity.project]
    times = [entry.time for entry in support or ledger]
    approvals = [entry.time for entry in ledger if entry.kind == "approved" and entry.origin == "user"]
    return Lesson(
        lesson_id,
        *identity,
        text=content.pop("text", ""),
        reason=content.pop("reason", ""),
        trigger=content.pop("trigger", ""),
        audience=content.pop("audience", "team"),
        guard=int(content.pop("guard", 0)),
        detail=content,
        state=decisions.state,
        confidence=confidence,
        level=level_for(confidence, projects, settings),
        score=score,
        hits=max(confidence - 1, 0),
        projects=projects,
        first_seen=min(times, default=0),
        last_seen=max(times + approvals, default=0),
    )


def count_changes(ledger: list[Entry]) -> Iterator[tuple[Entry, int]]:
    """Each entry of an ordered ledger that bears on the confidence, with what it added or took."""
    confidence, is_vouched = 0, False
    # A trace in which the agent also stated the lesson is one piece of evidence, not two.
    counted = {entry.trace for entry in ledger if is_explicit(entry)} - {""}
    for entry in ledger:
        is_vouched = is_vouched or vouches(entry)
        if entry.kind == "imported":
            change = max(entry.value - confidence, 0)
        elif entry.kind == "decayed":
            change = 0 if is_vouched else -min(entry.value, confidence)
        elif entry.kind in COUNTED:
            change = int(is_explicit(entry) or entry.trace not in counted)
            if entry.trace:
                counted.add(entry.trace)
        else:
            continue
        confidence += change
        yield entry, change


class Decisions:
    """The words and the state that an ordered ledger gives a lesson, when each source is believed by its rank.

    What is overruled is not lost: it becomes a question, which the person's next decision answers.
    """

    def __init__(self, ledger: Iterable[Entry]) -> None:
        self.content: Json = {}
        self.questions: dict[str, str] = {}
        """The last question of each source."""
        self.is_vouched = False
        self.is_shielded = False
        """Other sources' bad ratings do not silence it: the person vouched, and has not rated it badly since."""
        self.is_score_accepted = False
        """The person has dismissed its questions, and it has not been rated since."""
        self._retired_by: int | None = None
        self._before_retiring: tuple[bool, bool, dict[str, str], Json] | None = None
        self._held_by: set[str] = set()
        self._locks: dict[str, int] = {}
        """The least rank that may change each field."""
        self._approved_content: Json | None = None
        self._overruled: list[object] = []
        for entry in ledger:
            self._take_content(entry)
            self._take_undo(entry)
            self._take_state(entry)
            self._take_question(entry)

    @property
    def state(self) -> State:
        return "retired" if self._retired_by is not None else "held" if self._held_by else "active"

    @property
    def is_final(self) -> bool:
        """Whether the person has approved, reworded or retired the lesson."""
        return self.is_vouched or self._retired_by == PERSON

    def _take_content(self, entry: Entry) -> None:
        is_edit = entry.kind == "edited"
        rank = max(rank_of(entry), AGENT) if is_edit else rank_of(entry) if is_explicit(entry) else MINER
        for key, value in (entry.content or {}).items():
            lock = self._locks.get(key, MINER)
            if key in DOUBT_FIELDS and value and self.is_vouched and entry.origin != "user":
                if isinstance(value, str):
                    self._ask(entry, f"would have withheld it, since {value}")
            elif rank >= lock:
                self.content[key] = value
                if is_edit:
                    self._locks[key] = rank
            elif key in _WORDS and rank > MINER and value not in (self.content.get(key), *self._overruled):
                self._overruled.append(value)
                # Agents explain a habit anew each time that they see it, which disputes no mere approval.
                if is_edit or lock == PERSON:
                    self._ask(entry, f'would change its {key} to "{value}"')

    def _take_undo(self, entry: Entry) -> None:
        """Give back the approval, questions and proposal that retiring dropped, when the person undoes it."""
        if entry.kind == "retired" and self._retired_by is None:
            proposed = {key: value for key, value in self.content.items() if key == "proposal"}
            self._before_retiring = self.is_vouched, self.is_shielded, dict(self.questions), proposed
        elif entry.kind == "restored" and entry.origin == "user" and self.state == "retired" and self._before_retiring:
            self.is_vouched, self.is_shielded, self.questions, proposed = self._before_retiring
            self.content |= proposed

    def _take_state(self, entry: Entry) -> None:
        rank = rank_of(entry)
        if entry.kind == "held":
            # An approval covers the words that were seen. Those that a sync brings may be dated before it.
            if entry.origin != "mined" or self.content != self._approved_content:
                self._held_by.add(entry.origin)
        elif entry.kind == "retired":
            if self.is_vouched and rank < PERSON:
                self._ask(entry, "would retire it" + (f": {entry.note}" if entry.note else ""))
            else:
                self._retired_by = max(rank, self._retired_by or MINER)
                self.is_vouched = self.is_shielded = False
        elif entry.kind in ("approved", "restored", "observed", "verified") and self._retired_by is not None:
            if rank >= self._retired_by:
                self._retired_by = None
            elif rank > MINER:
                self._ask(entry, "would bring it back from retirement")
        if entry.kind == "approved":
            self._held_by -= self._held_by if rank == PERSON else {entry.origin, "mined"}
            # An agent approves only an instruction that the person was seen to type.
            self.is_shielded = self.is_shielded or rank == AGENT
        if vouches(entry):
            self.is_vouched = self.is_shielded = True
        elif entry.kind == "outcome" and rank == PERSON and entry.value < DISCREDITED:
            self.is_shielded = False

    def _take_question(self, entry: Entry) -> None:
        if entry.origin == "user" and (vouches(entry) or entry.kind in ("retired", "questioned")):
            self.questions.clear()
            self.content.pop("proposal", None)
        elif entry.kind == "questioned" and entry.note:
            self.questions[entry.origin] = entry.note
        elif entry.kind == "questioned" and "proposal" not in (entry.content or {}):
            self.questions.pop(entry.origin, None)
        if entry.kind in ("rated", "outcome", "refuted"):
            self.is_score_accepted = False
        elif entry.kind == "questioned" and entry.origin == "user":
            self.is_score_accepted = True
        if entry.kind == "approved" and entry.origin == "user":
            self._approved_content = dict(self.content)
            for key in filter(self.content.get, _WORDS):
                self._locks[key] = max(self._locks.get(key, MINER), TEAM)

    def _ask(self, entry: Entry, disagreement: str) -> None:
        self.questions[entry.origin] = f"{SOURCES.get(entry.origin, 'hardwon')} {disagreement}"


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
