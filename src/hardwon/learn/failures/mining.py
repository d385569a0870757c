"""Deciding whether a step got past an earlier failure, and what did it. When in doubt, there is no fix.

A wrong hint is worse than none. So the error must state a cause, it must be known which part of the line failed, and
the same agent must be seen to pass. What it did must have a reason to be the cause, and must work in another checkout.
"""

from collections.abc import Collection
from typing import NamedTuple

from hardwon.learn.failures import attempts, failed_step, fixes, frames, preparations, replacements
from hardwon.learn.failures.attempts import Change, Interval
from hardwon.learn.failures.failed_step import Failure
from hardwon.learn.failures.fixes import Fix
from hardwon.model.records import Step, Trace
from hardwon.parsing import commands, folders, injection, reported_steps, rewrites
from hardwon.parsing.shell import Command, split
from hardwon.store import failures, gate
from hardwon.store.context import Context


class Recovery(NamedTuple):
    """A failure that was resolved, with the fix if one could be identified."""

    failure: Failure
    fix: Fix | None
    steps: int
    """How many steps its agent took."""


def recovery(ctx: Context, trace: Trace, failed: Step, step: Step) -> Recovery | None:
    """Return how `step` resolved the failure of an earlier one, or None if it has not."""
    if not (found := _attempt(failed_step.read(failed), step)):
        return None
    between = failures.between(ctx, trace, failed, step)
    steps = 1 + sum(each.agent == step.agent and each.kind != "prompt" for each in between)
    failure, attempt = found
    # Only now is it worth asking the store which lines say nothing. The step that passed is part of the answer.
    failure = failure._replace(problems=frames.read(ctx, trace, failed, until=step).problems)
    is_superseded = any(_fails_alike(each, failure) for each in between)
    fix = _fix(ctx, trace, failure, between, step, attempt) if failure.problem.specific and not is_superseded else None
    return Recovery(failure, fix and _storable(fix, failure, trace.folder), steps)


def _attempt(failure: Failure, step: Step) -> tuple[Failure, Command] | None:
    """Return the command of a step that did the failed one's job, and the reading of the failure that it answers.

    Where it is unknown which part of a line failed, all of them must have passed now.
    """
    parts = split(step.action)
    ran = {rewrites.essence(part) for part in parts}
    if step.outcome != "passed" and failure.problem.printed and failure.problem.printed in step.output:
        return None
    found = [
        (reading, part)
        for reading in failure.readings
        if ran.issuperset(map(rewrites.essence, reading.rivals))
        for part in parts
        if attempts.has_same_aim(reading, part, step.output)
        and attempts.passed(step, part)
        and _does_its_job(reading, part)
    ]
    # The failed command itself says more than a relative of it on the same line.
    return min(found, key=lambda pair: not attempts.is_retry(*pair), default=None)


def _does_its_job(failure: Failure, attempt: Command) -> bool:
    if attempts.is_retry(failure, attempt) and attempts.covers(attempt, failure):
        return True
    if _is_fixer(attempt, failure) or replacements.of_command(failure, attempt, Interval([], [])):
        return True
    is_same_job = commands.aim(attempt) == commands.aim(failure.command) and commands.purpose(attempt) != "install"
    return is_same_job and attempts.covers(attempt, failure)


def _fix(ctx: Context, trace: Trace, failure: Failure, between: list[Step], step: Step, attempt: Command) -> Fix | None:
    parts = split(step.action)
    ahead = parts[: parts.index(attempt)]
    if fix := replacements.of_joints(failure, parts):
        return fix
    interval = attempts.interval_of(failure.command, between, ahead, agent=step.agent, root=trace.folder)
    # What also ran ahead of the command when it failed did not cure it.
    tried = set(map(rewrites.essence, failure.ahead))
    interval = interval._replace(changes=[change for change in interval.changes if change.command not in tried])
    if _is_fixer(attempt, failure):
        interval = interval._replace(changes=[Change(rewrites.essence(attempt), folders.after(ahead, trace.folder))])
    elif not attempts.is_retry(failure, attempt) or not attempts.covers(attempt, failure):
        is_supplied = any(preparations.supplies(change, failure) for change in interval.commands)
        if not is_supplied and reported_steps.PROSE not in (failure.step.tool, step.tool):
            return replacements.of_command(failure, attempt, interval)
        # Of a changed command and a preparation, only one that the error names can be told to be the cure.
        interval.edits.append("")
    elif not any(interval):
        own = (each for each in between if each.agent == step.agent and each.kind == "command")
        moves = [part for each in own for part in attempts.commands_run(each)]
        return replacements.of_folder(failure, [*moves, *ahead], trace.folder)
    return preparations.find(failure, interval, trace.folder, lambda: _earlier_cures(ctx, trace, failure))


def _is_fixer(attempt: Command, failure: Failure) -> bool:
    """Whether a command is the failed check's own way to mend what it finds, and passed with nothing left over."""
    purposes = commands.purpose(failure.command), commands.purpose(attempt)
    return purposes == ("lint", "format") and not failure.never_started


def _fails_alike(step: Step, failure: Failure) -> bool:
    """Whether the same error came again. What was done before that did not cure it, and the later failure counts."""
    if step.kind != "command" or step.outcome != "failed" or step.agent != failure.step.agent:
        return False
    again = failed_step.read(step)
    return again.essence == failure.essence and again.shows(failure.problem)


def _earlier_cures(ctx: Context, trace: Trace, failure: Failure) -> Collection[Command]:
    """Return the commands that came between this error and a pass, with no edit, when another trace met it."""
    cures: set[Command] = set()
    for steps in failures.earlier_recoveries(ctx, trace, failure.step, fixes.error_id(failure.problem.signature)):
        interval = attempts.interval_of(failure.command, steps, agent=steps[-1].agent, root="")
        cures.update([] if interval.edits else interval.commands)
    return cures


def _storable(fix: Fix, failure: Failure, root: str) -> Fix | None:
    """Return the fix with the project's paths made relative, or None if it may not be stored.

    Rejects long commands, paths that are of use only once, secrets, and what tool output asked for.
    """
    if root:
        fix = fix._replace(command=folders.unrooted(fix.command, root), failed=folders.unrooted(fix.failed, root))
    if max(len(fix.command), len(fix.failed)) > fixes.LONGEST_COMMAND or "\n" in fix.command + fix.failed:
        return None
    if "REDACTED" in fix.command or gate.strict(fix.command) != fix.command or injection.addresses_a_model(fix.command):
        return None
    parts = split(fix.command)
    compared = (*parts, *split(fix.failed)) if fix.shape == "instead" else parts
    if not all(folders.is_portable(word, root) for part in compared for word in (*part.env, *part.words)):
        return None
    # A variable in lower case belongs to the script that the command was part of.
    if any(rest.lstrip("{")[:1].islower() for rest in fix.command.split("$")[1:]):
        return None
    return None if injection.dictates(failure.step.output, [" ".join(rewrites.head(part)) for part in parts]) else fix
