"""Finding the lessons and earlier tasks that bear on a piece of work, and the lessons that are proven in a project."""

from collections.abc import Iterator, Sequence

from hardwon import kinds
from hardwon.lessons import clashes
from hardwon.model.lessons import MATURE, Lesson
from hardwon.model.records import Trace
from hardwon.store import ledger, lessons, projects, traces
from hardwon.store.context import Context, around
from hardwon.store.search.query import RELATED, search

_CANDIDATES = 60
_SIMILAR_TASKS = 50
_TEACHING_TASKS = 5
_SECOND_HAND = 0.5
"""The weight of a lesson that shares no words with the work, but was learned in a task that does."""


def similar_tasks(ctx: Context, text: str, project: str | None, *, besides: str = "") -> list[tuple[Trace, float]]:
    """Each with its relevance, best first."""
    hits = search(ctx, text, around(project), kinds=["trace"], limit=_SIMILAR_TASKS)
    related = {hit.id: hit.relevance for hit in hits if hit.relevance >= RELATED and hit.id != besides}
    found = {trace.id: trace for trace in traces.many(ctx, list(related))} if related else {}
    return [(found[trace_id], relevance) for trace_id, relevance in related.items() if trace_id in found]


def lessons_for(
    ctx: Context,
    text: str,
    project: str | None,
    kinds: Sequence[str],
    similar: Sequence[tuple[Trace, float]],
    *,
    by_meaning: bool = False,
    scored: bool = True,
) -> list[Lesson]:
    """Active lessons that are about `text`, or were learned in the `similar` tasks. Best first; no two clash.

    `scored` is as for `clashes.leading`.
    """
    hits = [
        hit
        for hit in search(ctx, text, around(project), kinds=kinds, limit=_CANDIDATES, by_meaning=by_meaning)
        if hit.relevance >= RELATED
    ]
    fit = {hit.id: hit.score / hits[0].score for hit in hits}
    for trace, relevance in similar[:_TEACHING_TASKS]:
        for entry in ledger.in_trace(ctx, trace.id, ["observed"]):
            fit[entry.lesson] = max(fit.get(entry.lesson, 0), _SECOND_HAND * relevance)
    scope = ctx.narrow(around(project))
    found = [
        lesson
        for lesson in lessons.many(ctx, list(fit))
        if lesson.kind in kinds and lesson.is_usable and (scope is None or set(scope) & set(lesson.reach))
    ]
    # Fit comes first, but a lesson that keeps failing gives way to one that fits a little less.
    found.sort(key=lambda lesson: (fit[lesson.id] * (100 + lesson.score), lesson.confidence), reverse=True)
    return clashes.leading(ctx, found, project, scored=scored)


_FIRST_PAGE = 50


def proven(ctx: Context, project_name: str, level: int = MATURE) -> Iterator[Lesson]:
    """What may be recommended in a project, best proven first. Most callers want a few, so it reads as it goes."""
    scope, project = projects.nearby(ctx, project_name), projects.for_read(ctx, project_name)
    read = 0
    while page := lessons.select(ctx, scope, level=level, limit=_FIRST_PAGE + 8 * read, offset=read):
        read += len(page)
        yield from clashes.leading(ctx, (lesson for lesson in page if not kinds.DEAD_END.includes(lesson)), project)
