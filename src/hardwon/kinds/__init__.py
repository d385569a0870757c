"""The kinds of lesson, each declared once. A new kind is one declaration here, and the learner that records it.

Other code asks a declaration what it needs to know, and never compares a kind's name with a literal. This package
lies below the store, which needs the declarations to index a lesson and to find those that may contradict it.
"""

from collections.abc import Callable
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from hardwon.kinds import contradictions, wording
from hardwon.kinds.contradictions import Stance
from hardwon.model.lessons import Audience, Identity, Lesson
from hardwon.model.records import GLOBAL, Json

Section = Literal["instructions", "rules", "traps", "lint", "dead ends"]
"""The parts of a briefing that hold lessons. `delivery/briefing.py` fills them."""
Detail = TypeVar("Detail", bound=tuple[Any, ...])


class Kind(NamedTuple, Generic[Detail]):
    name: str
    """As stored, and as one of the inputs of a lesson's id."""
    blank: Detail
    """The fields that only this kind has, each with its default."""
    wording: Callable[[Lesson, Detail], str]
    label: str
    """What pages call it."""
    section: Section
    table: str
    """The `tbl` that the memory tools report for it."""
    entity_type: str
    """The type that the memory tools give it when they show it as an entity."""
    result_key: str
    """The list of `mem_get_briefing` that holds it."""
    category: str = ""
    """The category that the instinct tools report, where that is not the kind's name."""
    audience: Audience = "team"
    """Who a new lesson is for, unless its learner knows better."""
    stance: Callable[[Lesson], Stance] = contradictions.of_advice
    """What a lesson is for or against, by which contradictions are found."""
    is_mined: bool = False
    """It comes from watching commands, and nobody stated it."""
    is_named_by_key: bool = False
    """People know it by its key. It is one record in all projects, whose evidence says where it applies."""
    is_prohibition: bool = False
    """It names what not to do, so a dangerous command in it is not advice to run that command."""
    can_be_shared: bool = True
    sync_format: int = 1
    """The first format that knows it. Peers that read only an older format are never sent it."""
    decays: bool = True

    def detail(self, lesson: Lesson) -> Detail:
        """Return the lesson's typed detail. A field that is missing or of the wrong type has its default."""
        return _typed(self.blank, lesson.detail)

    def identity(self, key: str, project: str = GLOBAL) -> Identity:
        return Identity(self.name, key, GLOBAL if self.is_named_by_key else project)

    def includes(self, lesson: Lesson) -> bool:
        return lesson.kind == self.name


class Annotations(NamedTuple):
    """What the instinct tools and the rule-file importer may attach to a lesson of any kind."""

    category: str = ""
    source: str = ""
    metadata: Json = {}  # noqa: RUF012 (never changed in place)
    quote: str = ""
    """The words in a rule file that the lesson was imported from."""


class LintDetail(NamedTuple):
    message: str = ""
    is_style: bool = False
    """An agent's own edit broke it, and it is no compiler's error. Older lessons may be either, and are not briefed."""


class FixDetail(NamedTuple):
    shape: str = ""
    """`instead`, `first` or `edit`. Empty for a fix that was imported with only its words."""
    error: str = ""
    failed: str = ""
    command: str = ""
    files: tuple[str, ...] = ()
    exact: str = ""
    needs: tuple[str, ...] = ()
    """The project's files that the fix depends on; `file#name` for a task that a file defines."""
    located: bool = False
    """The error named the file that was then edited."""
    occasional: bool = False
    """The failing command has been seen both to pass and to fail again."""


class VetoDetail(NamedTuple):
    instead: str = ""


class InstructionDetail(NamedTuple):
    check: Json = {}  # noqa: RUF012 (never changed in place)
    """What hooks enforce. Read it with `Check.of`."""
    quote: str = ""
    """The person's own words."""
    paused: bool = False
    source: str = ""
    """Where the quote stands, if the person did not type it in the conversation: a rule file, or an earlier one."""
    paths: tuple[str, ...] = ()
    """The project's files that it says to use."""
    missing: str = ""
    """One of those that has gone."""


class HabitDetail(NamedTuple):
    mined: bool = False
    """It is a chain that was found among other habits' observations."""


class CorrectionDetail(NamedTuple):
    wrong: str = ""


LINT = Kind(
    "lint",
    LintDetail(),
    wording.as_stored,
    label="Lint rule",
    section="lint",
    table="corrections",
    entity_type="E",
    result_key="fixes",
    category="fix_pattern",
    stance=contradictions.of_nothing,
    is_mined=True,
)
DEAD_END = Kind(
    "dead_end",
    (),
    wording.as_stored,
    label="Dead end",
    section="dead ends",
    table="corrections",
    entity_type="E",
    result_key="fixes",
    audience="machine",
    stance=contradictions.of_nothing,
    is_mined=True,
    can_be_shared=False,
)
FIX = Kind(
    "fix",
    FixDetail(),
    wording.as_stored,
    label="Fix",
    section="traps",
    table="corrections",
    entity_type="S",
    result_key="fixes",
    category="fix_pattern",
    stance=contradictions.of_nothing,
    is_mined=True,
)
VETO = Kind(
    "veto",
    VetoDetail(),
    wording.veto,
    label="Refused command",
    section="instructions",
    table="habits",
    entity_type="P",
    result_key="habits",
    category="preference",
    audience="me",
    is_prohibition=True,
    decays=False,
)
PREFERENCE = Kind(
    "preference",
    InstructionDetail(),
    lambda lesson, detail: wording.instruction(lesson, detail.quote, detail.missing),
    label="Instruction",
    section="instructions",
    table="habits",
    entity_type="P",
    result_key="habits",
    audience="me",
    decays=False,
)
HABIT = Kind(
    "habit",
    HabitDetail(),
    wording.habit,
    label="Habit",
    section="rules",
    table="habits",
    entity_type="P",
    result_key="habits",
    stance=lambda lesson: contradictions.of_key(lesson.key),
    is_named_by_key=True,
)
CORRECTION = Kind(
    "correction",
    CorrectionDetail(),
    lambda lesson, detail: wording.correction(lesson, detail.wrong),
    label="Correction",
    section="rules",
    table="corrections",
    entity_type="S",
    result_key="cor",
)
ANTI_PATTERN = Kind(
    "anti",
    (),
    wording.anti_pattern,
    label="Anti-pattern",
    section="rules",
    table="entities",
    entity_type="E",
    result_key="anti",
    stance=contradictions.of_warning,
    is_prohibition=True,
)
PATTERN = Kind(
    "pattern",
    (),
    wording.pattern,
    label="Pattern",
    section="rules",
    table="patterns",
    entity_type="P",
    result_key="pat",
)

ALL: tuple[Kind[Any], ...] = (LINT, DEAD_END, FIX, VETO, PREFERENCE, HABIT, CORRECTION, ANTI_PATTERN, PATTERN)
"""The search index stores each kind's position here, so add a new kind at the end."""
BY_NAME = {kind.name: kind for kind in ALL}


def of(lesson: Lesson) -> Kind[Any]:
    return BY_NAME[lesson.kind]


def names(wanted: Callable[[Kind[Any]], bool] = lambda kind: True) -> tuple[str, ...]:
    return tuple(kind.name for kind in ALL if wanted(kind))


def in_section(section: Section) -> tuple[str, ...]:
    return names(lambda kind: kind.section == section)


def annotations(lesson: Lesson) -> Annotations:
    return _typed(Annotations(), lesson.detail)


def instruction(lesson: Lesson) -> str:
    """Return the lesson as one line that a person would have written. The caller escapes it for a file or a page."""
    kind = of(lesson)
    return kind.wording(lesson, kind.detail(lesson))


def title(lesson: Lesson) -> str:
    """Return what people know the lesson by: its key or its text."""
    return lesson.key if of(lesson).is_named_by_key else lesson.text


def stance(lesson: Lesson) -> Stance:
    return of(lesson).stance(lesson)


def _typed(blank: Detail, stored: Json) -> Detail:
    values = []
    for name, default in zip(getattr(blank, "_fields", ()), blank, strict=True):
        value = stored.get(name)
        if isinstance(value, list) and all(isinstance(item, str) for item in value):
            value = tuple(value)
        values.append(value if isinstance(value, type(default)) else default)
    return type(blank)(*values)
