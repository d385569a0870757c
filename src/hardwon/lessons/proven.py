"""Choosing the proven lessons to put before an agent."""

from collections.abc import Iterable, Iterator
from itertools import islice

from hardwon import kinds
from hardwon.lessons import clashes, records
from hardwon.model.lessons import MATURE, Entry, Lesson
from hardwon.model.records import GLOBAL
from hardwon.parsing.tokenizer import content_terms
from hardwon.store import ledger, lessons, projects
from hardwon.store.context import Context

_FIRST_PAGE = 50


def proven(ctx: Context, project_name: str, level: int = MATURE) -> Iterator[Lesson]:
    """What may be recommended in a project, best proven first. Most callers want a few, so it reads as it goes."""
    scope, project = projects.nearby(ctx, project_name), projects.for_read(ctx, project_name)
    read = 0
    while page := lessons.select(ctx, scope, level=level, limit=_FIRST_PAGE + 8 * read, offset=read):
        read += len(page)
        yield from clashes.leading(ctx, (lesson for lesson in page if lesson.kind != "dead_end"), project)


def best(found: Iterable[Lesson], task: str, limit: int) -> list[Lesson]:
    """The first `limit`; given a task, of those that share words with it, the closest first."""
    typed, terms = task.strip().casefold(), content_terms(task)

    def fit(lesson: Lesson) -> int:
        text = f"{records.pattern_of(lesson)} {lesson.text} {lesson.reason} {lesson.trigger}"
        return len(terms & content_terms(text)) + (typed in text.casefold())

    return list(islice(sorted(filter(fit, found), key=fit, reverse=True) if typed else found, limit))


def note_shown(ctx: Context, shown: list[Lesson], project_name: str) -> None:
    """So that `effectiveness` can tell what came of it."""
    if not shown:
        return
    project = projects.for_read(ctx, project_name)
    where = project if project and project in projects.labels(ctx) else GLOBAL
    ledger.note_shown(ctx, [lesson.id for lesson in shown], Entry("shown", where, note="suggest"))


def as_list(found: list[Lesson]) -> str:
    return "\n".join(f"- {kinds.instruction(lesson)} [{lesson.id}]" for lesson in found)
