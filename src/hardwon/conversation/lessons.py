"""The stored lessons that are said unasked: the standing rules at the start, and those that a prompt calls for."""

from hardwon.conversation import speaking
from hardwon.model.events import Event
from hardwon.model.lessons import RULE, Lesson, LessonKind
from hardwon.model.records import GLOBAL, Trace
from hardwon.model.remarks import Remark
from hardwon.store import lessons
from hardwon.store.context import Context
from hardwon.store.search import query

PER_PROMPT = 3
_STATED: tuple[LessonKind, ...] = ("habit", "pattern", "anti", "correction")


def standing_rules(ctx: Context, trace: Trace) -> list[Remark]:
    rules = lessons.select(ctx, (trace.project, GLOBAL), kinds=_STATED, level=RULE, limit=ctx.settings.max_rules)
    return _remarks(rules, "Standing rules")


def relevant(ctx: Context, trace: Trace, event: Event) -> list[Remark]:
    told = speaking.lessons_told(ctx, trace, event.agent)
    hits = query.search(ctx, event.action, (trace.project, GLOBAL), kinds=_STATED)
    found = [hit.id for hit in hits if hit.relevance >= query.CLEARLY_RELATED and hit.id not in told]
    return _remarks(lessons.many(ctx, found), "Learned earlier, and relevant here")[:PER_PROMPT]


def _remarks(found: list[Lesson], heading: str) -> list[Remark]:
    return [Remark(lesson.text or lesson.key, lesson.id, heading=heading) for lesson in found]
