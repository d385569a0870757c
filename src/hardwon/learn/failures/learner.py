"""What happens after each step: mine, verify, hint.

Most steps pass and concern no lesson. They cost two indexed queries, and the modules for the rest load on need.
"""

from hardwon import kinds
from hardwon.lessons import evidence
from hardwon.model.lessons import Lesson
from hardwon.model.records import Step, Trace
from hardwon.model.remarks import Remark
from hardwon.parsing import commands, reported_steps
from hardwon.parsing.shell import Command, split
from hardwon.store import failures, ledger, lessons
from hardwon.store.context import Context

_MOST_RULES_PER_STEP = 12


def after_step(ctx: Context, trace: Trace, step: Step) -> list[Remark]:
    """Learn from a step that was just stored, and return the remarks that it calls for."""
    step = reported_steps.understood(trace, step)
    if step.kind != "command" or step.outcome == "rejected":
        return []
    with ctx.db.write():
        goals = {goal for part in split(step.action) for goal in commands.goals_served(part)}
        told, about = _concerned(ctx, trace, goals)
        failed = failures.still_open(ctx, step)
        if failed and _may_put_right(step, goals, set(failed.values())):
            _mine(ctx, trace, step, set(failed), told)
        if told or about:
            _verify(ctx, trace, step, goals, told, about)
        return _learn_from(ctx, trace, step)


def _may_put_right(step: Step, goals: set[str], failed_goals: set[str]) -> bool:
    """What follows a failure is mostly a look, which can put right only a look that failed."""
    if commands.work_in(step.action) or not goals.isdisjoint(failed_goals):
        return True
    return any(commands.role(Command(tuple(goal.split()))) == "look" for goal in failed_goals)


def _concerned(ctx: Context, trace: Trace, goals: set[str]) -> tuple[list[Lesson], list[Lesson]]:
    """The fixes that were said in this trace and await their outcome, and the lessons about these goals."""
    rows = ctx.db.all(
        f"SELECT {lessons.COLUMNS}, 1 FROM lessons WHERE kind = 'fix' AND id IN"
        " (SELECT lesson FROM evidence WHERE trace = :trace AND kind = 'shown' AND note <> :aside"
        "  EXCEPT SELECT lesson FROM evidence WHERE trace = :trace AND kind IN ('helped', 'refuted'))"
        f" UNION ALL SELECT {lessons.COLUMNS}, 0 FROM lessons"
        " WHERE (kind = 'fix' OR kind = 'dead_end') AND project = :project AND state = 'active'"
        " AND trigger IN :triggers",
        trace=trace.id,
        aside=evidence.TO_PERSON,
        project=trace.project,
        triggers=[f"command:{goal}" for goal in sorted(goals)],
    )
    found = [(lessons.from_row(row[:-1]), row[-1]) for row in rows]
    return [lesson for lesson, told in found if told], [lesson for lesson, told in found if not told]


def _mine(ctx: Context, trace: Trace, step: Step, open_numbers: set[int], told: list[Lesson]) -> None:
    from hardwon.learn.failures import catalogue, failed_step, mining, verification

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
        catalogue.enter(ctx, trace, recovery.fix, failure, step, steps_taken)
        for lesson, fix in catalogue.parsed(told):
            if fix.remedy == recovery.fix.remedy:
                verification.credit(ctx, trace, lesson, step)


def _verify(ctx: Context, trace: Trace, step: Step, goals: set[str], told: list[Lesson], about: list[Lesson]) -> None:
    touched = [lesson for lesson in told if not goals.isdisjoint(_goals_of(lesson))]
    if not touched and not about:
        return
    from hardwon.learn.failures import attempts, dead_ends, verification

    verification.watch(ctx, trace, step, touched)
    verification.note_needless(ctx, trace, step, about)
    reached = {f"command:{commands.goal(part)}" for part in split(step.action) if attempts.passed(step, part)}
    for lesson in about:
        if lesson.kind == "dead_end" and lesson.trigger in reached:
            dead_ends.clear(ctx, trace, step, lesson)


def _goals_of(lesson: Lesson) -> list[str]:
    return [lesson.trigger.partition(":")[2], *map(commands.goal, split(str(lesson.detail.get("command", ""))))]


def _learn_from(ctx: Context, trace: Trace, step: Step) -> list[Remark]:
    work = commands.work_in(step.action)
    if work and (step.outcome != "passed" or commands.purpose(work[-1]) == "lint"):
        _count_broken_rules(ctx, trace, step)
    if work and step.outcome == "passed" and commands.purpose(work[-1]) in ("test", "build"):
        from hardwon.learn.habits import workflows

        workflows.count(ctx, trace, step)
    return _after_failure(ctx, trace, step) if step.outcome == "failed" else []


def _count_broken_rules(ctx: Context, trace: Trace, step: Step) -> None:
    """Record each lint rule that the step broke. A rule counts once in a trace, however many lines broke it."""
    from hardwon.parsing import lint

    for rule, message in list(lint.broken_rules(step.output).items())[:_MOST_RULES_PER_STEP]:
        text = f"Keep the rule {rule}" + (f' ("{message}")' if message else "")
        entry = evidence.entry("observed", trace, step)._replace(content={"text": text, "message": message})
        ledger.record(ctx, kinds.LINT.identity(rule, trace.project), entry)


def _after_failure(ctx: Context, trace: Trace, step: Step) -> list[Remark]:
    from hardwon.learn.failures import catalogue, dead_ends, failed_step, fixes, hints, recurring, staleness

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
        for known in catalogue.for_failure(ctx, trace.project, failure)
    ]
    dead_end = dead_ends.note(ctx, trace, failure) if obstacle else None
    # A loop has advice of its own for an agent that is stuck.
    stuck = hints.change_course(ctx, trace, failure) if trace.kind != "loop" and not dead_end else None
    advice = stuck or hints.best_fix(ctx, trace, failure, found) or dead_end
    return ([advice] if advice else []) + recurring.due(ctx, trace, found)
