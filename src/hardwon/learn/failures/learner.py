"""Learning from one command: mine a fix if it resolves a failure, verify earlier hints, and hint if it failed.

Most steps pass and concern no lesson. They cost a few indexed queries, and the other modules load only on need.
"""

from hardwon import kinds
from hardwon.lessons import evidence
from hardwon.model.lessons import Lesson
from hardwon.model.records import Step, Trace
from hardwon.model.remarks import Remark
from hardwon.parsing import commands
from hardwon.parsing.shell import Command, split
from hardwon.store import failures
from hardwon.store import fixes as stored_fixes
from hardwon.store.context import Context


def after_command(ctx: Context, trace: Trace, step: Step, cwd: str = "") -> list[Remark]:
    """Learn from a command that has run and was just stored, and return the remarks that it calls for."""
    if _shows_known_error(ctx, trace, step):
        step = failures.settle(ctx, step)
    goals = {goal for part in split(step.action) for goal in commands.goals_served(part)}
    failures.expect_still_open(ctx, step)
    for goal in _goals_reached(step):
        stored_fixes.expect_replacements_for(ctx, trace.project, goal)
    pending, dead_ends = stored_fixes.pending_and_dead_ends(ctx, trace, goals, ignoring_note=evidence.TO_PERSON)
    failed = failures.still_open(ctx, step)
    if failed and _may_resolve(step, goals, set(failed.values())):
        _mine(ctx, trace, step, list(failed), pending)
    _verify(ctx, trace, step, [lesson for lesson in pending if not goals.isdisjoint(_goals_of(lesson))], dead_ends)
    return _after_failure(ctx, trace, step, cwd) if step.outcome == "failed" else []


def _shows_known_error(ctx: Context, trace: Trace, step: Step) -> bool:
    """Whether a step whose outcome is hidden, as by a pipe, printed an error that has a fix."""
    if step.outcome != "unknown" or not step.output or not commands.work_in(step.action):
        return False
    if not stored_fixes.any_active(ctx):
        return False
    from hardwon.learn.failures import failed_step, fixes, frames

    # The frames cost a query, so they are looked for only once there is a match.
    return bool(
        fixes.for_failure(ctx, trace.project, failed_step.read(step))
        and fixes.for_failure(ctx, trace.project, frames.read(ctx, trace, step))
    )


def _may_resolve(step: Step, goals: set[str], failed_goals: set[str]) -> bool:
    """Whether a step could resolve an open failure. One that only looks can resolve only a look that failed."""
    if commands.work_in(step.action) or not goals.isdisjoint(failed_goals):
        return True
    return any(commands.role(Command(tuple(goal.split()))) == "look" for goal in failed_goals)


def _mine(ctx: Context, trace: Trace, step: Step, open_steps: list[str], pending: list[Lesson]) -> None:
    """Close each open failure that this step resolves, and record its fix."""
    from hardwon.learn.failures import fixes, mining, verification

    for failed in failures.steps(ctx, trace, open_steps):
        if not (recovery := mining.recovery(ctx, trace, failed, step)):
            continue
        failure, fix, steps_taken = recovery
        lesson = fix and fixes.record(ctx, trace, fix, failure, step, steps_taken)
        failures.close(ctx, failed, steps_taken, lesson.key[:12] if lesson else "")
        if lesson and any(lesson.id == shown.id for shown in pending):
            verification.credit(ctx, trace, lesson, step)


def _verify(ctx: Context, trace: Trace, step: Step, shown: list[Lesson], blocked: list[Lesson]) -> None:
    """Update the fixes and dead ends on which this step gives evidence."""
    goals = _goals_reached(step)
    replacements = [each for goal in goals for each in stored_fixes.replacements_for(ctx, trace.project, goal)]
    if not (shown or blocked or replacements):
        return
    from hardwon.learn.failures import attempts, dead_ends, verification

    verification.record_outcomes(ctx, trace, step, shown)
    verification.doubt_unneeded(ctx, trace, step, replacements)
    reached = {f"command:{commands.goal(part)}" for part in _tried(step) if attempts.passed(step, part)}
    for lesson in blocked:
        if lesson.trigger in reached:
            dead_ends.clear(ctx, trace, step, lesson)


def _tried(step: Step) -> list[Command]:
    return [part for part in split(step.action) if commands.role(part) == "work" or commands.is_query(part)]


def _goals_reached(step: Step) -> list[str]:
    parts = _tried(step)[-2:] if step.outcome != "failed" else []
    return sorted({goal for part in parts for goal in commands.goals_served(part)})


def _goals_of(lesson: Lesson) -> list[str]:
    return [lesson.trigger.partition(":")[2], *map(commands.goal, split(kinds.FIX.detail(lesson).command))]


def _after_failure(ctx: Context, trace: Trace, step: Step, cwd: str) -> list[Remark]:
    """Record a failure, and return advice for the agent and any notice for the person."""
    from hardwon.learn.failures import dead_ends, failed_step, fixes, frames, hints, staleness

    if not failed_step.read(step).matters or failed_step.was_stopped(trace, step):
        return []
    is_recording = ctx.remote and trace.kind == "conversation"
    if original := failures.copied_from(ctx, trace, step) if is_recording else None:
        # It counts once: in the first copy that gets past it.
        if original[1]:
            return []
        failures.remove(ctx, original[0])
    failure = frames.read(ctx, trace, step)
    found = fixes.for_failure(ctx, trace.project, failure)
    error = found[0][1].lesson.key[:12] if found else fixes.error_id(failure.problem.signature)
    failures.add(ctx, trace, step, error=error, goal=failure.goal, obstacle=failure.obstacle)
    for n, (problem, known) in enumerate(found):
        if known.lesson.project == trace.project and not original:
            found[n] = problem, known._replace(lesson=staleness.recurred(ctx, trace, known.lesson, step))
    dead_end = dead_ends.record(ctx, trace, failure) if failure.obstacle else None
    # A loop has advice of its own for an agent that is stuck.
    stuck = hints.change_course(ctx, trace, failure) if trace.kind != "loop" and not dead_end else None
    advice = stuck or hints.best_fix(ctx, trace, failure, found, cwd) or dead_end
    return ([advice] if advice else []) + hints.recurrence_notice(ctx, trace, [known for _, known in found])
