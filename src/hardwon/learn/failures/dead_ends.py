"""Goals that credentials or the network stand in the way of. Such a lesson stays on this machine, and not for long."""

from typing import TYPE_CHECKING

from hardwon.lessons import evidence
from hardwon.model import clock
from hardwon.model.ids import derived_id
from hardwon.model.lessons import Entry, Identity, Lesson
from hardwon.model.records import Step, Trace
from hardwon.model.remarks import Remark
from hardwon.store import ledger, lessons
from hardwon.store.context import Context

if TYPE_CHECKING:
    from hardwon.learn.failures.failed_step import Failure

LASTS = clock.DAY
FAILURES_TO_WARN = 2


def note(ctx: Context, trace: Trace, failure: "Failure") -> Remark | None:
    """One such failure may be a hiccup; a second, with no success since, is a dead end."""
    step, goal = failure.step, failure.goal
    count = ctx.db.value(
        "SELECT count(*) FROM failures WHERE project = :project AND goal = :goal AND obstacle <> ''"
        " AND time > :since AND time <= :now",
        project=trace.project,
        goal=goal,
        since=max(step.time - LASTS, _last_success(ctx, trace, goal, step.time)),
        now=step.time,
    )
    if count < FAILURES_TO_WARN:
        return None
    text = f"`{failure.name}` keeps failing here because of {failure.obstacle}. Stop retrying, and ask the person."
    content = {"text": text, "trigger": f"command:{goal}", "audience": "machine"}
    entry = evidence.entry("observed", trace, step)._replace(content=content, id=derived_id("observed", step.id))
    lesson = ledger.record(ctx, Identity("dead_end", goal, trace.project), entry)
    if not lesson or lesson.state != "active":
        return None
    return Remark(f"{lesson.text} It has failed {count} times within a day.", lesson.id)


def clear(ctx: Context, trace: Trace, step: Step, lesson: Lesson) -> None:
    sql = "UPDATE failures SET obstacle = '' WHERE project = :project AND goal = :goal AND obstacle <> ''"
    ctx.db.execute(sql, project=lesson.project, goal=lesson.key)
    entry = evidence.entry("retired", trace, step, "the command has worked again")
    ledger.append(ctx, lesson, entry._replace(id=derived_id("retired", step.id)))


def expire(ctx: Context) -> None:
    """A chore, also done before a briefing. Every command runs it, so this module loads little."""
    for lesson in lessons.select(ctx, None, kinds=("dead_end",)):
        if clock.now() - lesson.last_seen >= LASTS:
            entry_id = derived_id("expired", lesson.last_seen)
            ledger.append(
                ctx, lesson, Entry("retired", lesson.project, note="a day has passed", id=entry_id, origin="mined")
            )


def _last_success(ctx: Context, trace: Trace, goal: str, now: int) -> int:
    from hardwon.parsing import commands

    rows = ctx.db.all(
        "SELECT action, time FROM traces JOIN steps ON steps.trace = traces.id"
        " WHERE project = :project AND updated > :since AND time > :since AND time < :now"
        " AND steps.outcome = 'passed' AND action LIKE :holding",
        project=trace.project,
        since=now - LASTS,
        now=now,
        holding=f"%{goal.rpartition(' ')[2]}%",
    )
    return max((time for action, time in rows if goal in map(commands.goal, commands.work_in(action))), default=0)
