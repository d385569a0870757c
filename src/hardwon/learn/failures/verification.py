"""What became of a fix that was said: whether it was followed, whether it helped, and whether it is still needed.

A fix was followed if the advised command ran, and helped if the command that had failed then passed.
"""

from itertools import takewhile

from hardwon import kinds
from hardwon.learn.failures import attempts, failed_step, fixes, staleness
from hardwon.learn.failures.fixes import Fix, StoredFix
from hardwon.lessons import evidence
from hardwon.model.lessons import TRUSTED, Lesson
from hardwon.model.records import Step, Trace
from hardwon.parsing import commands, rewrites
from hardwon.parsing.shell import Command, split
from hardwon.store import failures, ledger
from hardwon.store.context import Context


def record_outcomes(ctx: Context, trace: Trace, step: Step, pending: list[Lesson]) -> None:
    """Record whether this step followed any of the fixes that were shown in this trace, and with what result."""
    for known in fixes.parsed(pending):
        known = known._replace(fix=known.fix.at(trace.folder))
        if known.fix.shape == "edit":
            continue
        attempt = _instead(known.fix, step) if known.fix.shape == "instead" else _retry(ctx, trace, known, step)
        if attempt:
            _record_outcome(ctx, trace, known, step, attempt)


def credit(ctx: Context, trace: Trace, lesson: Lesson, step: Step) -> None:
    """Record that a fix was followed and helped."""
    helped = evidence.entry("helped", trace, step)._replace(content=TRUSTED)
    ledger.append(ctx, lesson, evidence.entry("followed", trace, step), helped)


def doubt_unneeded(ctx: Context, trace: Trace, step: Step, replacements: list[Lesson]) -> None:
    """Doubt each `instead` fix whose failing command has just passed unchanged."""
    # After an activation, the same word may run another program.
    plain = list(takewhile(lambda part: not commands.sets_up(part), split(step.action)))
    for lesson, fix in fixes.parsed(replacements):
        if fix.folder or fix.goes_to_root or kinds.FIX.detail(lesson).occasional:
            continue
        if any(_is_failing_form(fix, command) and attempts.passed(step, command) for command in plain):
            staleness.doubt(ctx, trace, lesson, staleness.NOW_PASSES, step)


def _is_failing_form(fix: Fix, command: Command) -> bool:
    """Whether this is the very command that the fix replaces."""
    # The same command may lack another module, or be given another name.
    if commands.SLOT in fix.error:
        return False
    if fix.exact:
        return fix.exact == fixes.exact_id(command)
    wanted = [word for word in fix.failing.words if word != commands.SLOT]
    same = command.words[:1] == fix.failing.words[:1] and set(wanted) <= set(command.words)
    return same and command.env == fix.failing.env and not fix.rewrite.is_applied(command)


def _instead(fix: Fix, step: Step) -> Command | None:
    """Return the step's command that applies an `instead` fix, if there is one."""
    goal, parts = commands.goal(fix.working), split(step.action)
    if fix.replaces_joints and (len(parts) == 1 or any(part.joint == "&&" for part in parts)):
        return None
    if fix.folder and not any(part.words == ("cd", fix.folder) for part in parts):
        return None
    # `.venv/bin/pytest` is not the `pytest` that was advised.
    program = rewrites.which(fix.working.words[0])
    same = (part for part in parts if goal in commands.goals_served(part) and rewrites.which(part.words[0]) == program)
    return next(filter(fix.rewrite.is_applied, same), None)


def _retry(ctx: Context, trace: Trace, known: StoredFix, step: Step) -> Command | None:
    """Return the goal's command if this step tries it with the fix in effect. Also records runs of the fix."""
    lesson, fix = known
    wanted, parts = split(fix.command), split(step.action)
    for n, part in enumerate(parts):
        if any(_is_instance(part, pattern) for pattern in wanted):
            ledger.append(ctx, lesson, evidence.entry("followed", trace, step))
            if (
                step.outcome == "failed"
                and (failure := failed_step.read(step)).command == part
                and failure.never_started
            ):
                staleness.doubt(ctx, trace, lesson, staleness.KEEPS_FAILING, step)
        elif commands.goal(part) == fix.goal:
            recent = _since_last_try(failures.before(ctx, trace, step), fix)
            done = [
                command for earlier in recent if earlier.kind == "command" for command in attempts.commands_run(earlier)
            ]
            return part if has_been_run(fix, [*done, *parts[:n]]) else None
    return None


def has_been_run(fix: Fix, done: list[Command]) -> bool:
    return all(any(_is_instance(command, pattern) for command in done) for pattern in split(fix.command))


def _is_instance(command: Command, pattern: Command) -> bool:
    given = set(pattern.words[len(rewrites.head(pattern)) :]) - {commands.SLOT, fixes.BRANCH}
    return commands.aim(command) == commands.aim(pattern) and given <= set(command.words)


def _since_last_try(steps: list[Step], fix: Fix) -> list[Step]:
    advised = split(fix.command)

    def is_try(command: Command) -> bool:
        is_advised = any(_is_instance(command, pattern) for pattern in advised)
        return commands.aim(command) == commands.aim(fix.failing) and not is_advised

    tries = [n for n, step in enumerate(steps) if any(map(is_try, _commands_of(step)))]
    return since_last_edit(steps[max(tries, default=-1) + 1 :])


def since_last_edit(steps: list[Step]) -> list[Step]:
    """Return the steps after the last edit, which may have undone what earlier commands did."""
    edits = [
        n for n, step in enumerate(steps) if step.kind == "edit" or "edit" in map(commands.role, _commands_of(step))
    ]
    return steps[max(edits, default=-1) + 1 :]


def _commands_of(step: Step) -> tuple[Command, ...]:
    return split(step.action) if step.kind == "command" else ()


def _record_outcome(ctx: Context, trace: Trace, known: StoredFix, step: Step, attempt: Command) -> None:
    lesson = ledger.append(ctx, known.lesson, evidence.entry("followed", trace, step))
    if attempts.passed(step, attempt):
        credit(ctx, trace, lesson, step)
    elif step.outcome == "failed":
        failure = failed_step.read(step)
        stays = any(known.fix.is_for(problem, failure) for problem in failure.problems)
        if stays or (failure.command == attempt and _is_gone(failure, known.fix)):
            staleness.doubt(ctx, trace, lesson, staleness.KEEPS_FAILING, step)


def _is_gone(failure: failed_step.Failure, fix: Fix) -> bool:
    """Whether what was refused is the fix's own part of the command, rather than an operand of the agent's."""
    return failure.never_started and any(map(failure.names, fix.working.words))
