"""The queues of what waits for a person, and the preview of a rule file."""

from collections.abc import Callable
from typing import Any, Literal

from hardwon.exchange.rules import exporting, locations
from hardwon.learn.habits import duplicates
from hardwon.learn.habits.duplicates import Duplicate
from hardwon.lessons import clashes, review
from hardwon.model import clock
from hardwon.model.errors import Refused
from hardwon.model.ids import derived_id
from hardwon.model.records import GLOBAL, Insight, Json
from hardwon.operations.browsing import duplicate_cache
from hardwon.operations.browsing.common import ROWS, PageNumber, inside
from hardwon.operations.declare import Name, operation
from hardwon.operations.tools.rule_files import Target, write_platform
from hardwon.store import insights, lessons, listings, projects
from hardwon.store.context import Context, Scope
from hardwon.store.listings import Page, Window

Queue = Literal["held", "clashing", "duplicated", "stale", "insights"]

_GLIMPSE = 5
_KEPT_APART = "duplicate"


@operation
def review_queues(ctx: Context, project: Name = "", queue: Queue | None = None, page: PageNumber = 1) -> Json:
    """A page of one queue, or the start of each."""
    scope = projects.anywhere(ctx, project)
    window = Window(page, ROWS) if queue else Window(1, _GLIMPSE)
    pairs, uncompared = duplicate_cache.so_far(ctx) if queue in (None, "duplicated") else ([], 0)
    finders: dict[Queue, Callable[[], Page[Any]]] = {
        "held": lambda: review.held_page(ctx, scope, window),
        "clashing": lambda: window.of(review.clashing(ctx, scope)),
        "duplicated": lambda: _duplicated(ctx, scope, window, pairs),
        "stale": lambda: review.stale_page(ctx, scope, window),
        "insights": lambda: window.of(insights.active(ctx, scope, besides=clashes.SOURCE)),
    }
    queues = {name: find() for name, find in finders.items() if queue in (None, name)}
    return {"queues": queues, "uncompared": uncompared}


@operation
def keep_apart(ctx: Context, id: Name, target: Name) -> None:
    """Stop listing two habits as duplicates. The decision is stored as a dismissed insight."""
    pair = lessons.require(ctx, id).id, lessons.require(ctx, target, "target").id
    content = "[drift] Two habits look alike, and a person has kept them apart."
    decision_id = derived_id(_KEPT_APART, *sorted(pair))
    decision = Insight(decision_id, "drift", "I", GLOBAL, content, list(pair), _KEPT_APART, clock.now())
    insights.dismiss(ctx, decision, "not duplicates")


@operation
def preview_rules(ctx: Context, project: Name = "", target: Target = "claude", personal: bool = False) -> Json:
    """A rule file as it is and as it would be. `path` is "" where this machine has no place for such a file."""
    ctx = inside(ctx, project)
    file = locations.target_named(target)
    choices = {"targets": locations.targets(), "target": file, "personal": personal}
    if not (locations.user_level(file) if personal else ctx.place):
        return choices | {"path": ""}
    location = locations.of_target(ctx, target, personal=personal)
    draft = exporting.draft(ctx, location)
    before, after = draft.saved.text if draft.saved else "", draft.text or ""
    return choices | {
        "path": location.path,
        "before": before,
        "after": after,
        "rules": len(draft.rules),
        "rule_at": ctx.settings.rule_at,
        "warnings": draft.warnings,
        "seen": derived_id("preview", location.path, before, after),
    }


@operation
def write_rules(
    ctx: Context, seen: Name, project: Name = "", target: Target = "claude", personal: bool = False
) -> Json:
    """Write the change that `preview_rules` gave with the mark `seen`, and no other."""
    with ctx.db.write():
        if preview_rules(ctx, project, target, personal).get("seen") != seen:
            raise Refused("The file or its rules have changed since that preview. Nothing was written: look again.")
        return write_platform(inside(ctx, project), target, personal)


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
