"""The queues of what waits for a person, and the preview of a rule file."""

from collections.abc import Callable
from threading import Lock
from typing import Any, Literal

from hardwon.exchange.rules import exporting, locations
from hardwon.habits import disputes, duplicates, reviewing
from hardwon.habits.duplicates import Duplicate
from hardwon.model import clock
from hardwon.model.errors import Refused
from hardwon.model.ids import derived_id
from hardwon.model.records import GLOBAL, Insight, Json
from hardwon.operations.browsing.common import ROWS, PageNumber, inside
from hardwon.operations.declare import Name, operation
from hardwon.operations.tools.instinct_upkeep import SIMILARITY
from hardwon.operations.tools.rule_files import Target, write_platform
from hardwon.store import insights, lessons, projects
from hardwon.store.context import Context, Scope
from hardwon.store.listings import Page, Window

Queue = Literal["held", "clashing", "duplicated", "stale", "insights"]

_GLIMPSE = 5
_KEPT_APART = "duplicate"


class _Lookalikes:
    """Comparing thousands of keys takes a second, so the answer is kept until there is a habit that it has not seen."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._compared: set[str] = set()
        self._pairs: list[Duplicate] = []

    def find(self, ctx: Context) -> list[Duplicate]:
        with self._lock, ctx.db.snapshot():
            habits = set(ctx.db.column("SELECT id FROM lessons WHERE kind = 'habit' AND state = 'active'"))
            if not habits <= self._compared:
                self._pairs, self._compared = duplicates.find(ctx, SIMILARITY), habits
            pairs = [pair for pair in self._pairs if pair.lesson.id in habits and pair.target.id in habits]
            now = {habit.id: habit for habit in lessons.many(ctx, [habit.id for pair in pairs for habit in pair[:2]])}
        return [pair._replace(lesson=now[pair.lesson.id], target=now[pair.target.id]) for pair in pairs]


_lookalikes = _Lookalikes()


def compare_habits(ctx: Context) -> None:
    """A chore, so that no page has to wait for it."""
    _lookalikes.find(ctx)


@operation
def review_queues(ctx: Context, project: Name = "", queue: Queue | None = None, page: PageNumber = 1) -> Json:
    """A page of one queue, or the start of each."""
    scope = projects.anywhere(ctx, project)
    window = Window(page, ROWS) if queue else Window(1, _GLIMPSE)
    finders: dict[Queue, Callable[[], Page[Any]]] = {
        "held": lambda: window.of(reviewing.held(ctx, scope)),
        "clashing": lambda: window.of(reviewing.clashing(ctx, scope)),
        "duplicated": lambda: window.of(_duplicated(ctx, scope)),
        "stale": lambda: reviewing.stale_page(ctx, scope, window),
        "insights": lambda: window.of(insights.active(ctx, scope, besides=disputes.SOURCE)),
    }
    return {name: find() for name, find in finders.items() if queue in (None, name)}


@operation
def keep_apart(ctx: Context, id: Name, target: Name) -> None:
    """Stop listing two habits as duplicates. The decision is stored as a dismissed insight."""
    pair = lessons.require(ctx, id).id, lessons.require(ctx, target, "target").id
    content = "[drift] Two habits look alike, and a person has kept them apart."
    decision = Insight(_pair_id(*pair), "drift", "I", GLOBAL, content, list(pair), _KEPT_APART, clock.now())
    insights.dismiss(ctx, decision, "not duplicates")


@operation
def preview_rules(ctx: Context, project: Name = "", target: Target = "claude", personal: bool = False) -> Json:
    """A rule file as it is and as it would be. `path` is "" where the project has no folder on this machine."""
    ctx = inside(ctx, project)
    choices = {"targets": locations.targets(), "target": locations.target_named(target), "personal": personal}
    if not ctx.place and not personal:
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


def _duplicated(ctx: Context, scope: Scope) -> list[Duplicate]:
    apart = set(ctx.db.column("SELECT id FROM insights WHERE source = :source", source=_KEPT_APART))
    return [
        pair
        for pair in _lookalikes.find(ctx)
        if (scope is None or not set(scope).isdisjoint(pair.lesson.reach + pair.target.reach))
        and _pair_id(pair.lesson.id, pair.target.id) not in apart
    ]


def _pair_id(*lesson_ids: str) -> str:
    return derived_id(_KEPT_APART, *sorted(lesson_ids))
