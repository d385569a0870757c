"""The lessons that are proven enough to be suggested or written to a rule file."""

from collections.abc import Iterator

from hardwon import kinds
from hardwon.lessons import clashes
from hardwon.model.lessons import MATURE, Lesson
from hardwon.store import lessons, projects
from hardwon.store.context import Context

_FIRST_PAGE = 50


def proven(ctx: Context, project_name: str, level: int = MATURE) -> Iterator[Lesson]:
    """What may be recommended in a project, best proven first. Most callers want a few, so it reads as it goes."""
    scope, project = projects.nearby(ctx, project_name), projects.for_read(ctx, project_name)
    read = 0
    while page := lessons.select(ctx, scope, level=level, limit=_FIRST_PAGE + 8 * read, offset=read):
        read += len(page)
        yield from clashes.leading(ctx, (lesson for lesson in page if not kinds.DEAD_END.includes(lesson)), project)
