"""Whether a command is another attempt at what failed, whether it passed, and what was done in between."""

import re
from typing import NamedTuple

from hardwon.learn.failures import failed_step
from hardwon.learn.failures.failed_step import Failure
from hardwon.model.records import Step
from hardwon.parsing import commands, error_lines, folders, outcomes, reported_steps, rewrites, signatures
from hardwon.parsing.rewrites import essence, operands, template
from hardwon.parsing.shell import Command, split

_SELECTING = (
    *("-k", "-m", "-run", "-t", "-g", "-p", "-pl", "-Dtest", "--grep", "--filter", "--package", "--bin", "--lib"),
    *("--only", "--select", "--deselect", "--exclude", "-short", "--lf", "--list", "--dry-run", "--collect-only"),
    *("--no-run", "--abort", "--if-present"),
)
"""The options with which tools are asked to do only a part of their job, or none of it."""
_FAMILIES = ({"npm", "npx", "pnpm", "yarn", "bun"}, {"mvn", "mvnw"}, {"gradle", "gradlew"}, {"docker", "podman"})
_ANY_LANGUAGE = ("make", "just", "task", "mise")
"""Task runners that a project of any language may put before its own tools."""
_REVERTING = ("git stash", "git checkout", "git restore", "git reset", "git apply", "git revert", "git switch")


def tool_of(command: Command) -> str:
    return commands.goal(command).partition(" ")[0]


def are_kin(tool: str, other: str) -> bool:
    """Whether two tools are one, or do one job in one ecosystem."""
    return tool == other or any({tool, other} <= family for family in _FAMILIES)


def has_same_aim(failure: Failure, attempt: Command, output: str) -> bool:
    """Whether a command tries to do what the failed one did."""
    failed = failure.command
    if not failed.words or not attempt.words or commands.role(attempt) != commands.role(failed):
        return False
    if commands.goal(attempt) == failure.goal or _is_wrapped(failed, attempt) or _is_wrapped(attempt, failed):
        return True
    if _differs_in_options(essence(failed).words, essence(attempt).words):
        return True
    if tool_of(attempt) in commands.HOUSEKEEPING or commands.script_of(attempt) in operands(failed):
        return False
    if failure.never_started and any(map(failure.names, rewrites.head(failed))):
        return _stands_in(failed, attempt, output)
    if failed.words[1:] == attempt.words[1:] != () and tool_of(attempt) in re.findall(r"[\w-]+", failure.step.output):
        return True  # The output names the program to use.
    wanted = commands.purpose(failed)
    if not wanted or wanted != commands.purpose(attempt) or failure.ran_tests or failure.problem.is_located:
        return False
    same_task = failure.goal.partition(" ")[2] == commands.goal(attempt).partition(" ")[2]
    same_tests = wanted == "test" and operands(failed) == operands(attempt) != []
    return same_tests or (same_task and are_kin(tool_of(failed), tool_of(attempt)))


def is_retry(failure: Failure, attempt: Command) -> bool:
    """Whether a command is the failed one again, perhaps with other operands."""
    old, new = failure.essence, essence(attempt)
    slotted = {*operands(old), *operands(new)}
    return not rewrites.between(template(old, slotted), template(new, slotted)).changes_anything


def covers(attempt: Command, failure: Failure) -> bool:
    """Whether an attempt asks at least as much as the failed command did."""
    old, new = set(operands(failure.command)), set(operands(attempt))
    is_whole = bool(old) and not new and commands.purpose(attempt) != "install"
    return not selects(set(attempt.words) - set(failure.command.words)) and (
        old == new or is_whole or set() < old < new
    )


def selects(words: set[str]) -> bool:
    """Whether one of these options asks for less. Longer spellings count, such as `--testNamePattern`."""
    options = {word.partition("=")[0] for word in words}
    return any(option in _SELECTING or option.startswith(("--test", "--ignore", "--skip")) for option in options)


def passed(step: Step, command: Command) -> bool:
    """Whether one command of a step was seen to pass.

    It was if the line passed, if a later part of an `&&` list is known to have failed, or if the end of its output
    came through a pipe and shows no error.
    """
    parts = split(step.action)
    at = parts.index(command)
    if step.outcome == "failed":
        now = failed_step.read(step)
        failed_at = min(parts.index(each) for each in (now.command, *now.rivals))
        return failed_at > at and all(part.joint == "&&" for part in parts[at:failed_at])
    if step.outcome != "unknown" or step.exit_code != 0:
        return step.outcome == "passed"
    end = next(n for n in range(at, len(parts)) if parts[n].joint != "|")
    if end == at:
        # The status of what follows would have hidden its failure, but that ran only if it passed.
        return command.joint == "&&" and any(
            passed(step, part) for part in commands.work_in(step.action) if parts.index(part) > at
        )
    shows_end = all(part.words[:1] in (("tail",), ("tee",), ("cat",)) for part in parts[at + 1 : end + 1])
    is_seen = bool(step.output.strip()) or "2>&1" in step.action
    errors = (problem for problem in signatures.problems(step.output) if problem.rank > error_lines.COMPLAINT)
    return shows_end and is_seen and parts[end].joint != "||" and not any(errors)


def _stands_in(failed: Command, attempt: Command, output: str) -> bool:
    """Whether a command does the job of a program or task that is not there."""
    wanted, served = commands.purpose(failed), commands.purpose(attempt)
    tool, other = tool_of(failed), tool_of(attempt)
    is_own = other in _ANY_LANGUAGE or ("/" in commands.script_of(attempt) and "/test_" not in attempt.text)
    is_related = is_own or are_kin(tool, other) or other in tool
    # A project's own "check" is as often its tests as its linter.
    if wanted and (wanted == served or (wanted == "test" and commands.goal(attempt).endswith(" check"))):
        return is_related or (bool(operands(failed)) and operands(failed) == operands(attempt))
    arguments = {word for word in commands.core(failed)[1:] if word[0] != "-"}
    if wanted and (served or not arguments):
        return not served and other in _ANY_LANGUAGE and outcomes.counts_passes(output)
    if tool == other:
        names, other_names = (commands.name_parts(commands.goal(each))[1:] for each in (failed, attempt))
        return bool(set(names) & set(other_names)) and operands(failed) == operands(attempt)
    return bool(arguments) and arguments <= set(attempt.words[1:]) and (is_related or not (wanted or served))


def _differs_in_options(old: tuple[str, ...], new: tuple[str, ...]) -> bool:
    """Whether two commands are equal but for options before their subcommand or script, as in `php -d a=1 run.php`."""
    start = next((n for n, (one, other) in enumerate(zip(old, new, strict=False)) if one != other), 0)
    end = next((n for n, (one, other) in enumerate(zip(old[::-1], new[::-1], strict=False)) if one != other), 0)
    middles = [words[start : len(words) - end] for words in (old, new)]
    is_value = start > 1 and old[start - 1].startswith("-") and all(len(middle) == 1 for middle in middles)
    return start > 0 and end > 0 and (is_value or all(middle[0].startswith("-") for middle in middles if middle))


def _is_wrapped(outer: Command, inner: Command) -> bool:
    outer_words, inner_words = essence(outer).words, essence(inner).words
    wraps = len(outer_words) > len(inner_words) and outer_words[-len(inner_words) :] == inner_words
    return wraps and commands.purpose(outer) != "install" and tool_of(outer) not in commands.HOUSEKEEPING


class Change(NamedTuple):
    """A command that may have altered what a later one finds."""

    command: Command
    folder: str
    """Where it ran, as `folders.after` gives it for its line."""


class Interval(NamedTuple):
    """What was done between a failure and another attempt."""

    changes: list[Change]
    edits: list[str]
    """The files, and "" for whatever else may have cured the error and cannot be told or repeated."""

    @property
    def commands(self) -> list[Command]:
        return [change.command for change in self.changes]


def interval_of(
    goal: Command, steps: list[Step], ahead: tuple[Command, ...] = (), *, agent: str, root: str
) -> Interval:
    """Collect the changes and edits in `steps` and in `ahead`, the commands before the attempt on its line.

    What another agent did, or the person between two turns, is an edit that cannot be told.
    """
    interval = Interval([], [])
    for step in steps:
        own = Interval([], []) if step.agent != agent else interval
        if step.kind == "edit" and step.outcome in ("passed", "unknown"):
            own.edits.append(step.path)
        elif step.tool == reported_steps.PROSE or step.kind == "prompt":
            own.edits.append("")
        elif step.kind == "command":
            _add_commands(own, goal, commands_run(step), root)
        if own is not interval and any(own):
            interval.edits.append("")
    _add_commands(interval, goal, ahead, root)
    return interval


def commands_run(step: Step) -> tuple[Command, ...]:
    """Return the commands of a step that ran and did their part."""
    parts = split(step.action)
    if step.outcome == "rejected" or (step.outcome == "unknown" and step.exit_code is None and not step.output):
        return ()
    if step.outcome != "failed":
        return parts
    failure = failed_step.read(step)
    # A fixer that leaves something over exits 1, and has done its part all the same.
    has_fixed = commands.purpose(failure.command) == "format" and not failure.never_started
    suspects = [parts.index(each) for each in (failure.command, *failure.rivals) if each in parts]
    return parts[: min(suspects, default=0) + has_fixed]


def _add_commands(interval: Interval, goal: Command, parts: tuple[Command, ...], root: str) -> None:
    for n, part in enumerate(parts):
        role, aim = commands.role(part), commands.goal(part)
        is_elsewhere = tool_of(part) in ("git", "gh") and tool_of(goal) not in ("git", "gh")
        is_attempt = commands.aim(part) == commands.aim(goal) and (
            commands.purpose(part) != "install" or essence(part) == essence(goal)
        )
        is_check = commands.purpose(part) in ("test", "lint")
        if role == "edit":
            interval.edits.append(commands.file_edited_by(part))
        elif role == "work" and (commands.is_inline(part) or (is_elsewhere and aim.startswith(_REVERTING))):
            interval.edits.append("")
        elif is_elsewhere and aim in ("git add", "git commit", "git push"):
            continue  # They change nothing that another tool finds.
        elif commands.sets_up(part) or (role == "work" and not is_attempt and not is_check):
            interval.changes.append(Change(essence(part), folders.after(parts[:n], root)))
