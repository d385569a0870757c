"""The stored lessons that are said unasked: the standing rules at the start, and those that a prompt calls for."""

from fnmatch import fnmatchcase

from hardwon import kinds
from hardwon.delivery import conversation
from hardwon.model.events import Event
from hardwon.model.lessons import RULE, Lesson
from hardwon.model.records import GLOBAL, Trace
from hardwon.model.remarks import Remark
from hardwon.model.text import one_line
from hardwon.store import lessons
from hardwon.store.context import Context, in_scope

PER_PROMPT = 3
_LINE_CHARS = 600
_STATED: tuple[str, ...] = ("habit", "pattern", "anti", "correction")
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
    told = conversation.lessons_told(ctx, trace, event.agent)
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
    from hardwon.lessons import clashes

    stated = already_stated(ctx, client, [lesson.id for lesson in found])
    news = clashes.leading(ctx, [lesson for lesson in found if lesson.id not in stated], trace.project)
    return [
        Remark(f"{one_line(kinds.instruction(lesson), _LINE_CHARS)} ({_handle(lesson)})", lesson.id, heading=heading)
        for lesson in news
    ]


def _handle(lesson: Lesson) -> str:
    """What `feedback` and `forget` know it by."""
    return lesson.key if lesson.kind == "habit" else lesson.id


_MOST = 3


def remarks(ctx: Context, trace: Trace, path: str) -> list[Remark]:
    """A `path:` trigger lists globs. A condition in free words counts where one of its words is a path or a glob."""
    rows = ctx.db.all(
        "SELECT id, trigger FROM lessons WHERE (trigger LIKE 'path:%' OR trigger LIKE 'when:%')"
        " AND (trigger LIKE 'path:%' OR trigger LIKE :name OR trigger LIKE '%*%' OR trigger LIKE '%/%')"
        f" AND {lessons.IN_SCOPE}",
        name=f"%{path.rpartition('/')[2]}%",
        **in_scope((trace.project, GLOBAL)),
    )
    matching = [lesson for lesson, trigger in rows if any(_matches(path, glob) for glob in _globs(trigger))]
    active = [lesson for lesson in lessons.many(ctx, matching) if lesson.state == "active"] if matching else []
    if not active:
        return []
    from hardwon.lessons import clashes

    best = sorted(clashes.leading(ctx, active, trace.project), key=lambda lesson: (-lesson.confidence, lesson.id))
    return [Remark(kinds.instruction(one), one.id, heading="Learned about this file") for one in best[:_MOST]]


def _globs(trigger: str) -> list[str]:
    kind, _, condition = trigger.partition(":")
    if kind == "path":
        return [glob.strip() for glob in condition.split(",")]
    words = (word.removeprefix("path:").strip("`'\"(),;:").rstrip(".") for word in condition.split())
    return [word for word in words if any(mark in word for mark in "./") and any(map(str.isalnum, word))]


def _matches(path: str, glob: str) -> bool:
    """As in .gitignore: a folder covers what is in it, and a name with no slash is found at any depth."""
    pattern = glob.replace("\\", "/").removeprefix("./").strip("/").split("/")
    return _fits(path.split("/"), pattern if len(pattern) > 1 else ["**", *pattern])


def _fits(names: list[str], pattern: list[str]) -> bool:
    reached = {0}
    for part in pattern:
        if part == "**":
            reached = set(range(min(reached, default=len(names)), len(names)))
        else:
            reached = {at + 1 for at in reached if at < len(names) and fnmatchcase(names[at], part)}
    return bool(reached)
