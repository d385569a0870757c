"""A lesson of any kind in the shape that the instinct tools return, and finding one by the name that they give it."""

from collections.abc import Iterable, Iterator, Sequence

from hardwon import kinds
from hardwon.kinds import habit_keys
from hardwon.model import clock
from hardwon.model.lessons import LEVELS, MATURE, Lesson
from hardwon.model.records import GLOBAL, Json
from hardwon.store import ledger, lessons, projects
from hardwon.store.context import Context

BURST = 15 * clock.MINUTE
"""Evidence that all fell within this time shows insistence, not a habit that lasted."""


def as_records(ctx: Context, found: Sequence[Lesson]) -> list[Json]:
    labels = projects.labels(ctx)
    return [_record(ctx, lesson, labels) for lesson in found]


def as_record(ctx: Context, lesson: Lesson) -> Json:
    return as_records(ctx, [lesson])[0]


def find(ctx: Context, pattern: str) -> Lesson | None:
    """The lesson with this key, id or text."""
    pattern = pattern.strip()
    if (lesson := lessons.named(ctx, pattern)) or habit_keys.parse(pattern).prefix:
        return lesson
    by_text = kinds.names(lambda kind: not kind.is_named_by_key)
    visible = lessons.with_text(ctx, pattern, by_text)
    here = projects.for_read(ctx)
    return max(visible, key=lambda lesson: here in lesson.projects, default=None)


def category_of(lesson: Lesson) -> str:
    if not kinds.HABIT.includes(lesson):
        return kinds.of(lesson).category or lesson.kind
    prefix = habit_keys.parse(lesson.key).prefix
    return kinds.annotations(lesson).category or habit_keys.CATEGORIES.get(prefix, "sequence")


def named_category(name: str) -> str:
    """A category as a caller may spell it: `pref` is `preference`. One of their own making is kept."""
    name = name.strip().lower()
    return habit_keys.CATEGORIES.get(name, name)


def in_category(found: Iterable[Lesson], category: str) -> Iterator[Lesson]:
    """All of them, if no category is given."""
    wanted = named_category(category)
    return (lesson for lesson in found if not wanted or category_of(lesson) == wanted)


def is_burst(ctx: Context, lesson: Lesson) -> bool:
    """Whether it was promoted by one burst of observations. An imported count says nothing of its timing."""
    if lesson.level < MATURE or lesson.last_seen - lesson.first_seen > BURST:
        return False
    return not ledger.has_imported_count(ctx, lesson.id)


def _record(ctx: Context, lesson: Lesson, labels: dict[str, str]) -> Json:
    places = [labels.get(project, project) for project in lesson.projects if project != GLOBAL and ctx.sees(project)]
    return {
        "pattern": kinds.title(lesson),
        "category": category_of(lesson),
        "confidence": lesson.confidence,
        "promoted": lesson.level,
        "level": LEVELS[lesson.level],
        "project": "" if GLOBAL in lesson.projects else min(places, default=""),
        "source": kinds.annotations(lesson).source,
        "metadata": dict(kinds.annotations(lesson).metadata),
        "explain": lesson.text if kinds.of(lesson).is_named_by_key else lesson.reason,
        "first_seen": clock.iso(lesson.first_seen),
        "last_seen": clock.iso(lesson.last_seen),
        "id": lesson.id,
        "instruction": kinds.instruction(lesson),
        "projects": sorted(places),
        "state": lesson.state,
        "status": lesson.status,
        "burst": is_burst(ctx, lesson),
    }
