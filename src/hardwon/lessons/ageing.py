"""What time and changed settings do to lessons."""

from typing import NamedTuple

from hardwon import kinds
from hardwon.model import clock
from hardwon.model.ids import derived_id
from hardwon.model.lessons import LEVELS, RAW, Entry, Lesson, level_for
from hardwon.store import counters, ledger, lessons
from hardwon.store.context import Context


class Decay(NamedTuple):
    lesson: Lesson
    charges: list[Entry]

    @property
    def left(self) -> int:
        return self.lesson.confidence - len(self.charges)


def due_for_decay(ctx: Context) -> list[Decay]:
    """One point for each full period of idleness that has not been charged. What a person forbade or approved stays."""
    period = ctx.settings.decay_days * clock.DAY
    due = []
    for lesson in lessons.select(ctx, None):
        periods = (clock.now() - lesson.last_seen) // period
        if periods < 1 or lesson.guard or not kinds.of(lesson).decays or not may_change(ctx, lesson):
            continue
        charged = (entry.time for entry in ledger.entries(ctx, lesson.id, ["decayed"]) if entry.value)
        since = max([lesson.last_seen, *charged])
        times = range(since + period, clock.now() + 1, period)[: lesson.confidence]
        charges = [Entry("decayed", lesson.projects[0], 1, id=derived_id("decay", time), time=time) for time in times]
        if charges and not ledger.is_final(ctx, lesson):
            due.append(Decay(lesson, charges))
    return due


def decay(ctx: Context, due: Decay) -> None:
    """A lesson that runs out is archived: it keeps its history, and the next observation brings it back."""
    with ctx.db.write():
        lesson = ledger.append(ctx, due.lesson, *(charge._replace(origin="mined") for charge in due.charges))
        if lesson.confidence == 0:
            last = due.charges[-1]
            archived = Entry("retired", last.project, note="unused for too long", origin="mined")
            ledger.append(ctx, lesson, archived._replace(id=derived_id("archive", last.time)))


def misplaced(ctx: Context) -> list[tuple[Lesson, int]]:
    """Lessons whose stored level is not the one that today's thresholds give, each with that level."""
    found = [lesson for lesson in lessons.near_thresholds(ctx) if may_change(ctx, lesson)]
    levels = [(lesson, level_for(lesson.confidence, lesson.projects, ctx.settings)) for lesson in found]
    return [(lesson, level) for lesson, level in levels if level != lesson.level]


def promotions(moved: list[tuple[Lesson, int]]) -> dict[str, int]:
    """How many of the `misplaced` rise to each level."""
    reached = [level for lesson, level in moved if level > lesson.level]
    return {f"promoted_to_{name}": reached.count(level) for level, name in enumerate(LEVELS) if level > RAW}


def follow_thresholds(ctx: Context) -> None:
    """A chore: after the thresholds in config.toml change, levels follow."""
    settings = ctx.settings
    thresholds = {
        "mature_at": settings.mature_at,
        "rule_at": settings.rule_at,
        "universal": settings.universal_projects,
    }
    if any(counters.get(ctx, name) != value for name, value in thresholds.items()):
        with ctx.db.write():
            for lesson, _ in misplaced(ctx):
                ledger.refold(ctx, lesson)
            for name, value in thresholds.items():
                counters.put(ctx, name, value)


def may_change(ctx: Context, *changed: Lesson) -> bool:
    """Upkeep that a limited token asks for passes over what others share."""
    return ctx.allowed is None or all(set(lesson.projects) <= set(ctx.allowed) for lesson in changed)
