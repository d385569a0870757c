"""The queues of what waits for a person."""

from collections.abc import Callable
from typing import Any, Literal

from hardwon.learn.habits import duplicates
from hardwon.learn.habits.duplicates import Duplicate
from hardwon.lessons import clashes, review
from hardwon.model import clock
from hardwon.model.ids import derived_id
from hardwon.model.records import GLOBAL, Insight, Json
from hardwon.operations.browsing import duplicate_cache, rule_files
from hardwon.operations.browsing.common import ROWS, PageNumber, require_lesson, require_version
from hardwon.operations.declare import Name, operation
from hardwon.operations.tools.memory_insights import mem_dismiss_insight
from hardwon.store import insights, lessons, listings, projects
from hardwon.store.context import Context, Scope
from hardwon.store.listings import Page, Window

Queue = Literal["held", "clashing", "duplicated", "stale", "insights"]

_GLIMPSE = 5
_KEPT_APART = "duplicate"


@operation
def review_queues(
    ctx: Context, project: Name = "", queue: Queue | None = None, page: PageNumber = 1, every: bool = False
) -> Json:
    """A page of one queue, or the start of each. `left_out` counts the held lessons that only `every` lists."""
    scope = projects.anywhere(ctx, project)
    queues, uncompared = read_queues(ctx, scope, Window(page, ROWS) if queue else Window(1, _GLIMPSE), queue, every)
    left_out = review.held_count(ctx, scope) - queues["held"].total if "held" in queues else 0
    return {"queues": queues, "uncompared": uncompared, "left_out": left_out}


def read_queues(
    ctx: Context, scope: Scope, window: Window, queue: Queue | None = None, every: bool = False
) -> tuple[dict[Queue, Page[Any]], int]:
    """Return a page of one queue or of each, and how many habits are yet to be searched for duplicates."""
    pairs, uncompared = duplicate_cache.so_far(ctx) if queue in (None, "duplicated") else ([], 0)
    finders: dict[Queue, Callable[[], Page[Any]]] = {
        "held": lambda: review.held_page(ctx, scope, window, every=every),
        "clashing": lambda: window.of(review.clashing(ctx, scope)),
        "duplicated": lambda: _duplicated(ctx, scope, window, pairs),
        "stale": lambda: review.stale_page(ctx, scope, window),
        "insights": lambda: window.of(insights.active(ctx, scope, besides=clashes.SOURCE)),
    }
    return {name: find() for name, find in finders.items() if queue in (None, name)}, uncompared


@operation
def outdated_files(ctx: Context, project: Name = "") -> list[rule_files.FoundFile]:
    """The project's rule files, and the person's own, that have fallen behind the lessons."""
    return list(rule_files.outdated(ctx, projects.only(ctx, project)))


@operation
def keep_apart(ctx: Context, id: Name, target: Name, version: Name = "") -> None:
    """Stop listing two habits as duplicates. The decision is stored as a dismissed insight."""
    habit, other = require_lesson(ctx, id), require_lesson(ctx, target)
    require_version(version, habit.version + other.version, "Nothing was changed, because one of the two has changed.")
    pair = habit.id, other.id
    content = "[drift] Two habits look alike, and a person has kept them apart."
    decision_id = derived_id(_KEPT_APART, *sorted(pair))
    decision = Insight(decision_id, "drift", "I", GLOBAL, content, list(pair), _KEPT_APART, clock.now())
    insights.dismiss(ctx, decision, "not duplicates")


@operation
def dismiss_insight(ctx: Context, id: Name, version: Name = "") -> None:
    """As `mem_dismiss_insight`, for the insight as it was shown."""
    with ctx.db.write():
        if insight := insights.get(ctx, id):
            message = "It was not dismissed, because it says something new since you opened the page."
            require_version(version, derived_id(insight.content), message)
        mem_dismiss_insight(ctx, id)


def _duplicated(ctx: Context, scope: Scope, window: Window, pairs: list[Duplicate]) -> Page[Duplicate]:
    """Those in scope that nobody has kept apart, with the habit that is now the better proven as the target."""
    in_scope = set(listings.habit_ids(ctx, scope)) if pairs else set()
    apart = set(map(frozenset, insights.subjects_from(ctx, _KEPT_APART)))
    page = window.of([pair for pair in pairs if _ids(pair) & in_scope and _ids(pair) not in apart])
    current = []
    for pair in page.rows:
        habits = sorted(lessons.many(ctx, [pair.target.id, pair.lesson.id]), key=duplicates.best_proven_first)
        if len(habits) == 2:
            current.append(pair._replace(target=habits[0], lesson=habits[1]))
    return page.holding(current)


def _ids(pair: Duplicate) -> frozenset[str]:
    return frozenset((pair.lesson.id, pair.target.id))
