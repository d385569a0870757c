"""Learning from one command: mine a fix if it resolves a failure, verify earlier hints, and hint if it failed.

Most steps pass and concern no lesson. They cost two indexed queries, and the other modules load only on need.
"""

from hardwon import kinds
from hardwon.lessons import evidence
from hardwon.model.lessons import Lesson
from hardwon.model.records import Step, Trace
from hardwon.model.remarks import Remark
from hardwon.parsing import commands
from hardwon.parsing.shell import Command, split
from hardwon.store import failures
from hardwon.store.context import Context
from hardwon.store.fixes import pending_and_related


def after_command(ctx: Context, trace: Trace, step: Step) -> list[Remark]:
    """Learn from a command that has run and was just stored, and return the remarks that it calls for."""
    goals = {goal for part in split(step.action) for goal in commands.goals_served(part)}
    pending, related = pending_and_related(ctx, trace, goals, ignoring_note=evidence.TO_PERSON)
    failed = failures.still_open(ctx, step)
    if failed and _may_resolve(step, goals, set(failed.values())):
        _mine(ctx, trace, step, set(failed), pending)
    if pending or related:
        _verify(ctx, trace, step, goals, pending, related)
    return _after_failure(ctx, trace, step) if step.outcome == "failed" else []


def _may_resolve(step: Step, goals: set[str], failed_goals: set[str]) -> bool:
    """Whether a step could resolve an open failure. One that only looks can resolve only a look that failed."""
    if commands.work_in(step.action) or not goals.isdisjoint(failed_goals):
        return True
    return any(commands.role(Command(tuple(goal.split()))) == "look" for goal in failed_goals)


def _mine(ctx: Context, trace: Trace, step: Step, open_numbers: set[int], pending: list[Lesson]) -> None:
    """Close each open failure that this step resolves, and record its fix."""
    from hardwon.learn.failures import failed_step, fixes, mining, verification

    recent = failures.before(ctx, trace, step)
    for n, failed in enumerate(recent):
        if failed.number not in open_numbers:
            continue
        failure, steps_taken = failed_step.read(failed), len(recent) - n
        if not (recovery := mining.recovery(failure, recent[n + 1 :], step, trace.folder)):
            continue
        failures.close(ctx, failed, steps_taken)
        if not recovery.fix:
            continue
        fixes.record(ctx, trace, recovery.fix, failure, step, steps_taken)
        for lesson, fix in fixes.parsed(pending):
            if fix.remedy == recovery.fix.remedy:
                verification.credit(ctx, trace, lesson, step)


def _verify(
    ctx: Context, trace: Trace, step: Step, goals: set[str], pending: list[Lesson], related: list[Lesson]
) -> None:
    """Update the fixes and dead ends on which this step gives evidence."""
    touched = [lesson for lesson in pending if not goals.isdisjoint(_goals_of(lesson))]
    if not touched and not related:
        return
    from hardwon.learn.failures import attempts, dead_ends, verification

    verification.record_outcomes(ctx, trace, step, touched)
    verification.doubt_unneeded(ctx, trace, step, related)
    reached = {f"command:{commands.goal(part)}" for part in split(step.action) if attempts.passed(step, part)}
    for lesson in related:
        if kinds.DEAD_END.includes(lesson) and lesson.trigger in reached:
            dead_ends.clear(ctx, trace, step, lesson)


def _goals_of(lesson: Lesson) -> list[str]:
    return [lesson.trigger.partition(":")[2], *map(commands.goal, split(kinds.FIX.detail(lesson).command))]


def _after_failure(ctx: Context, trace: Trace, step: Step) -> list[Remark]:
    """Record a failure, and return advice for the agent and any notice for the person."""
    from hardwon.learn.failures import dead_ends, failed_step, fixes, hints, staleness

    failure = failed_step.read(step)
    if not failure.matters:
        return []
    obstacle = failure.obstacle
    failures.add(
        ctx, trace, step, error=fixes.error_id(failure.problem.signature), goal=failure.goal, obstacle=obstacle
    )
    found = [
        known._replace(lesson=staleness.recurred(ctx, trace, known.lesson, step))
        if known.lesson.project == trace.project
        else known
        for known in fixes.for_failure(ctx, trace.project, failure)
    ]
    dead_end = dead_ends.record(ctx, trace, failure) if obstacle else None
    # A loop has advice of its own for an agent that is stuck.
    stuck = hints.change_course(ctx, trace, failure) if trace.kind != "loop" and not dead_end else None
    advice = stuck or hints.best_fix(ctx, trace, failure, found) or dead_end
    return ([advice] if advice else []) + hints.recurrence_notice(ctx, trace, found)
