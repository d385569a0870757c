"""The stated lessons that bear on a prompt or a file, and how such lessons are put to an agent."""

from hardwon import kinds
from hardwon.model.events import Event
from hardwon.model.lessons import Lesson
from hardwon.model.records import GLOBAL, Trace
from hardwon.model.remarks import Remark
from hardwon.parsing import globs
from hardwon.parsing.excerpts import shortened
from hardwon.store import lessons, remarks
from hardwon.store.context import Context

FILE_HEADING = "For this file"
_MOST = 3
_LINE_CHARS = 600


def for_prompt(ctx: Context, trace: Trace, event: Event) -> list[Remark]:
    from hardwon.store.search import query

    hits = query.search(ctx, event.action, (trace.project, GLOBAL), kinds=kinds.in_section("rules"), close_only=True)
    told = remarks.lessons_told(ctx, trace.id, event.agent)
    found = [hit.id for hit in hits if hit.relevance >= query.CLEARLY_RELATED and hit.id not in told]
    news = unstated(ctx, event.client, trace.project, lessons.many(ctx, found))
    return [as_remark(lesson, "Learned in earlier work") for lesson in news[:_MOST]]


def for_file(ctx: Context, trace: Trace, path: str) -> list[Remark]:
    """A `path:` trigger lists globs. A condition in free words counts where one of its words is a path or a glob."""
    triggers = lessons.file_triggers(ctx, (trace.project, GLOBAL), path.rpartition("/")[2])
    matching = [lesson for lesson, trigger in triggers if any(_matches(path, glob) for glob in _globs(trigger))]
    active = [lesson for lesson in lessons.many(ctx, matching) if lesson.state == "active"] if matching else []
    if not active:
        return []
    from hardwon.lessons import clashes

    best = sorted(clashes.leading(ctx, active, trace.project), key=lambda lesson: (-lesson.confidence, lesson.id))
    return [Remark(kinds.instruction(one), one.id, heading=FILE_HEADING) for one in best[:_MOST]]


def unstated(ctx: Context, client: str, project: str | None, found: list[Lesson]) -> list[Lesson]:
    """Return the lessons that the client's rule files do not state, and that no other lesson overrules."""
    if not found:
        return []
    from hardwon.exchange.rules.stated import already_stated
    from hardwon.lessons import clashes

    stated = already_stated(ctx, client, [lesson.id for lesson in found]) if client else set()
    return clashes.leading(ctx, [lesson for lesson in found if lesson.is_usable and lesson.id not in stated], project)


def as_remark(lesson: Lesson, heading: str) -> Remark:
    """Word a lesson, ending with what `feedback` and `forget` know it by."""
    handle = lesson.key if kinds.of(lesson).is_named_by_key else lesson.id
    return Remark(f"{shortened(kinds.instruction(lesson), _LINE_CHARS)} ({handle})", lesson.id, heading=heading)


def _globs(trigger: str) -> list[str]:
    kind, _, condition = trigger.partition(":")
    if kind == "path":
        return [glob.strip() for glob in condition.split(",")]
    words = (word.removeprefix("path:").strip("`'\"(),;:").rstrip(".") for word in condition.split())
    return [word for word in words if any(mark in word for mark in "./") and any(map(str.isalnum, word))]


def _matches(path: str, glob: str) -> bool:
    """As in .gitignore: a folder covers what is in it, and a name with no slash is found at any depth."""
    return globs.matches(path, [glob.replace("\\", "/").removeprefix("./").strip("/")])
