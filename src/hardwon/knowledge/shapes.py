"""How records look in the results of the memory tools."""

from typing import NamedTuple

from hardwon import kinds
from hardwon.model.lessons import Lesson
from hardwon.model.records import Insight, Json
from hardwon.model.text import one_line
from hardwon.store import gate
from hardwon.store.search import layout

LESSON_CHARS = 600
"""Of each text of a lesson in a list. `mem_get_entity` has the whole."""

TABLES = {
    "entity": "entities",
    "observation": "observations",
    "wiki": "wiki_pages",
    "insight": "insights",
    "trace": "traces",
    "step": "trace_steps",
    **dict.fromkeys(layout.OWN_PASSAGES, "passages"),
} | {kind.name: kind.table for kind in kinds.ALL}
"""The `tbl` of each kind of searchable record."""

CODES = {"trace": "X", "step": "X", "insight": "I"} | {kind.name: kind.entity_type for kind in kinds.ALL}
"""The entity type that each kind of record other than an entity passes for."""


class Moment(NamedTuple):
    """A time in a result, which the codec writes as an age or in full."""

    time: int


def pattern(lesson: Lesson) -> Json:
    shape = {"id": lesson.id, "d": _short(lesson.text), "c": lesson.score, "h": lesson.hits}
    return shape | ({"cond": _short(lesson.trigger.removeprefix("when:"))} if lesson.trigger else {})


def anti_pattern(lesson: Lesson) -> Json:
    return {"id": lesson.id, "d": _short(lesson.text), "cause": _short(lesson.reason) or None}


def correction(lesson: Lesson) -> Json:
    wrong = _short(kinds.CORRECTION.detail(lesson).wrong)
    return {"id": lesson.id, "wrong": wrong, "fix": _short(lesson.text), "cause": _short(lesson.reason) or None}


def instruction(lesson: Lesson) -> Json:
    """For the kinds that the original lacks: habits, and what was mined."""
    key = {"nm": lesson.key} if kinds.of(lesson).is_named_by_key else {}
    return {"id": lesson.id} | key | {"d": one_line(kinds.instruction(lesson), LESSON_CHARS), "n": lesson.confidence}


def insight(found: Insight) -> Json:
    return {"id": found.id, "t": found.type, "s": found.severity, "d": found.content}


def _short(text: str) -> str:
    return gate.clip(text, LESSON_CHARS)
