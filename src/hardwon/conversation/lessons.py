"""The stored lessons that are said unasked: the standing rules at the start, and those that a prompt calls for."""

from hardwon.conversation import speaking
from hardwon.model.events import Event
from hardwon.model.lessons import RULE, Lesson, LessonKind
from hardwon.model.records import GLOBAL, Trace
from hardwon.model.remarks import Remark
from hardwon.model.text import one_line
from hardwon.store import lessons
from hardwon.store.context import Context

PER_PROMPT = 3
_LINE_CHARS = 600
_STATED: tuple[LessonKind, ...] = ("habit", "pattern", "anti", "correction")
_PAGES = 4
"""Rules are read `max_rules` at a time, and a rule file may state the best of them already."""


def standing_rules(ctx: Context, trace: Trace, client: str) -> list[Remark]:
    most, scope = ctx.settings.max_rules, (trace.project, GLOBAL)
    remarks: list[Remark] = []
    for page in range(_PAGES):
        rules = lessons.select(ctx, scope, kinds=_STATED, level=RULE, limit=most, offset=page * most)
        remarks += _remarks(ctx, trace, client, rules, "Standing rules")
        if len(rules) < most or len(remarks) >= most:
            break
    return remarks[:most]


def relevant(ctx: Context, trace: Trace, event: Event) -> list[Remark]:
    from hardwon.store.search import query

    hits = query.search(ctx, event.action, (trace.project, GLOBAL), kinds=_STATED, close_only=True)
    told = speaking.lessons_told(ctx, trace, event.agent)
    found = [hit.id for hit in hits if hit.relevance >= query.CLEARLY_RELATED and hit.id not in told]
    return _remarks(ctx, trace, event.client, lessons.many(ctx, found), "Learned earlier")[:PER_PROMPT]


def without_stated(ctx: Context, client: str, sections: list[list[Remark]]) -> list[list[Remark]]:
    """Less what the client's rule files say. That a lesson in them has retired is still news."""
    ids = [remark.lesson for section in sections for remark in section if remark.lesson]
    cited = ctx.db.column("SELECT id FROM lessons WHERE id IN :ids AND state = 'active'", ids=ids)
    if not cited:
        return sections
    from hardwon.exchange.rules.stated import already_stated

    stated = already_stated(ctx, client, cited)
    return [[r for r in section if r.to == "person" or r.lesson not in stated] for section in sections]


def _remarks(ctx: Context, trace: Trace, client: str, found: list[Lesson], heading: str) -> list[Remark]:
    if not found:
        return []
    from hardwon.exchange.rules.stated import already_stated
    from hardwon.habits import clashes, wording

    stated = already_stated(ctx, client, [lesson.id for lesson in found])
    news = clashes.leading(ctx, [lesson for lesson in found if lesson.id not in stated], trace.project)
    return [
        Remark(
            f"{one_line(wording.as_instruction(lesson), _LINE_CHARS)} ({_handle(lesson)})", lesson.id, heading=heading
        )
        for lesson in news
    ]


def _handle(lesson: Lesson) -> str:
    """What `feedback` and `forget` know it by."""
    return lesson.key if lesson.kind == "habit" else lesson.id
