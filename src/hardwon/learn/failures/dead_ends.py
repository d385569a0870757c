"""Goals that credentials or the network stand in the way of. Such a lesson stays on this machine, and not for long."""

from typing import TYPE_CHECKING

from hardwon import kinds
from hardwon.lessons import evidence
from hardwon.model import clock
from hardwon.model.ids import derived_id
from hardwon.model.lessons import Entry, Lesson
from hardwon.model.records import Step, Trace
from hardwon.model.remarks import Remark
from hardwon.store import ledger, lessons
from hardwon.store.context import Context

if TYPE_CHECKING:
    from hardwon.learn.failures.failed_step import Failure

LASTS = clock.DAY
FAILURES_TO_WARN = 2


def record(ctx: Context, trace: Trace, failure: "Failure") -> Remark | None:
    """Record a dead end, and return its warning, at the second such failure with no success in between."""
    from hardwon.store import failures

    step, goal = failure.step, failure.goal
    since = max(step.time - LASTS, _last_success(ctx, trace, goal, step.time))
    count = failures.count_blocked(ctx, trace.project, goal, after=since, until=step.time)
    if count < FAILURES_TO_WARN:
        return None
    text = f"`{failure.name}` keeps failing here because of {failure.obstacle}. Stop retrying, and ask the user."
    content = {"text": text, "trigger": f"command:{goal}", "audience": kinds.DEAD_END.audience}
    entry = evidence.entry("observed", trace, step)._replace(content=content, id=derived_id("observed", step.id))
    lesson = ledger.record(ctx, kinds.DEAD_END.identity(goal, trace.project), entry)
    if not lesson or lesson.state != "active":
        return None
    return Remark(f"{lesson.text} It has failed {count} times within a day.", lesson.id)


def clear(ctx: Context, trace: Trace, step: Step, lesson: Lesson) -> None:
    """Retire a dead end whose command has worked again."""
    from hardwon.store import failures

    failures.clear_obstacles(ctx, lesson.project, lesson.key)
    entry = evidence.entry("retired", trace, step, "the command has worked again")
    ledger.append(ctx, lesson, entry._replace(id=derived_id("retired", step.id)))


def has_expired(lesson: Lesson) -> bool:
    return clock.now() - lesson.last_seen >= LASTS


def expire(ctx: Context) -> None:
    """Retire the dead ends that are a day old. Every CLI command runs this chore, so the module loads little."""
    for lesson in lessons.select(ctx, None, kinds=(kinds.DEAD_END.name,)):
        if has_expired(lesson):
            entry_id = derived_id("expired", lesson.last_seen)
            ledger.append(
                ctx, lesson, Entry("retired", lesson.project, note="a day has passed", id=entry_id, origin="mined")
            )


def _last_success(ctx: Context, trace: Trace, goal: str, now: int) -> int:
    from hardwon.parsing import commands
    from hardwon.store import failures

    rows = failures.passed_actions(ctx, trace.project, goal.rpartition(" ")[2], after=now - LASTS, before=now)
    return max((time for action, time in rows if goal in map(commands.goal, commands.work_in(action))), default=0)
