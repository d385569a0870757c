"""Whether a command is another attempt at what failed, and how far it got."""

from typing import Literal, NamedTuple

from hardwon.learn.failures import failed_step
from hardwon.learn.failures.failed_step import Failure
from hardwon.model.records import Step
from hardwon.parsing import commands, lint, outcomes, reported_steps, rewrites, signatures
from hardwon.parsing.rewrites import essence, operands, template
from hardwon.parsing.shell import Command, split

Progress = Literal["reached", "moved on", ""]

NARROWING = (
    *("-k", "-run", "-t", "--grep", "-g", "--filter", "--deselect", "--ignore", "--exclude", "--tests", "-Dtest"),
    *("--testNamePattern", "--testPathPattern", "--only", "--dry-run", "--collect-only", "--lf", "-short", "--no-run"),
    *("--disable", "--extend-ignore", "--select", "--allow", "-A", "--rule", "--max-warnings", "--abort", "--list"),
)
"""Options that make a check ask less."""

_FAMILIES = ({"npm", "pnpm", "yarn", "bun"}, {"mvn", "mvnw"}, {"gradle", "gradlew"}, {"docker", "podman"})


def has_same_aim(failure: Failure, attempt: Command, output: str) -> bool:
    """Whether a command tries to do what the failed one did."""
    failed = failure.command
    if not failed.words or not attempt.words or commands.role(attempt) != commands.role(failed):
        return False
    if commands.goal(attempt) == failure.goal:
        # Without `--check` a formatter checks nothing.
        return commands.aim(attempt) == commands.aim(failed) or not set(attempt.words) < set(failed.words)
    if _is_wrapped(failed, attempt) or _is_wrapped(attempt, failed):
        return True
    if commands.role(attempt) == "look":
        return failure.lacks_program and _has_its_arguments(attempt, failed)
    is_test_file = commands.script_of(attempt).rpartition("/")[2].startswith("test_")
    if commands.role(attempt) != "work" or is_scratch(attempt) or is_test_file:
        return False
    if failure.never_started and any(map(failure.names, rewrites.head(failed))):
        return _fills_gap(failed, attempt, output)
    return _is_better_suited(failure, attempt)


def is_retry(failure: Failure, attempt: Command) -> bool:
    """Whether a command is the failed one again, perhaps with fewer operands, which asks no less."""
    old, new = failure.essence, essence(attempt)
    if not covers(attempt, failure):
        return False
    slotted = {*operands(old), *operands(new)}
    return not rewrites.between(template(old, slotted), template(new, slotted)).changes_anything


def covers(attempt: Command, failure: Failure) -> bool:
    """Whether an attempt asks at least as much as the failed command did."""
    old, new = set(operands(failure.command)), set(operands(attempt))
    narrowed = any(word.partition("=")[0] in NARROWING for word in set(attempt.words) - set(failure.command.words))
    return not narrowed and (old == new or (bool(old) and (not new or old < new)))


def progress_of(failure: Failure, step: Step, attempt: Command) -> Progress:
    """Return "reached" if an attempt passed, "moved on" if it met another error, and otherwise ""."""
    if step.outcome != "failed":
        repeated = failure.problem.line and failure.problem.line in step.output
        return "reached" if passed(step, attempt) and not repeated else ""
    now, parts = failed_step.read(step), split(step.action)
    if now.shows(failure.problem.signature) or now.command not in parts:
        return ""
    if now.command != attempt:
        return "reached" if parts.index(now.command) > parts.index(attempt) else ""
    return "moved on" if failure.problem.specific and now.problems and not now.never_started else ""


def passed(step: Step, command: Command) -> bool:
    """Whether a command passed. If a pipe hid its status, the end of its output must be shown and be clean."""
    if step.outcome != "unknown" or step.exit_code != 0:
        return step.outcome == "passed"
    parts = split(step.action)
    end = next(n for n in range(parts.index(command), len(parts)) if parts[n].joint != "|")
    filters = parts[parts.index(command) + 1 : end + 1]
    return all(part.words[:1] in (("tail",), ("tee",), ("cat",)) for part in filters)


def is_scratch(command: Command) -> bool:
    """Whether a command runs a lone Python script, which is usually one that the agent wrote for this task."""
    script = commands.script_of(command)
    return bool(script) and "/" not in script and commands.core(command)[-1] == script and script.endswith(".py")


def _fills_gap(failed: Command, attempt: Command, output: str) -> bool:
    """Whether a command does the job of a program or task that is not there."""
    wanted, served = commands.purpose(failed), commands.purpose(attempt)
    tool = commands.goal(attempt).partition(" ")[0]
    if wanted and wanted == served:
        return True
    if tool in commands.HOUSEKEEPING or served == "install":
        return False
    # A project's own "check" is as often its tests as its linter.
    is_own = bool(commands.script_of(attempt)) or tool == "make"
    own_check = is_own and served == "lint" and "check" in attempt.text
    if wanted == "test" and (own_check or outcomes.counts_passes(output)):
        return True
    if wanted and served:
        return False
    if not wanted and not served and tool == commands.goal(failed).partition(" ")[0]:
        return operands(failed) == operands(attempt)
    return _has_its_arguments(attempt, failed)


def _has_its_arguments(attempt: Command, failed: Command) -> bool:
    arguments = {word for word in commands.core(failed)[1:] if word[0] != "-"}
    return bool(arguments) and arguments <= set(attempt.words[1:]) - {commands.script_of(attempt)}


def _is_better_suited(failure: Failure, attempt: Command) -> bool:
    """Whether a command is the right tool for a job at which an existing one failed."""
    failed, wanted = failure.command, commands.purpose(failure.command)
    (tool, _, verb), (other, _, other_verb) = failure.goal.partition(" "), commands.goal(attempt).partition(" ")
    kin = verb == other_verb and any({tool, other} <= family for family in _FAMILIES)
    no_test_ran = all(problem.rank != signatures.TEST_FAILURE for problem in failure.problems)
    differs = tool != other or failure.never_started
    runner = wanted == "test" and no_test_ran and differs and operands(failed) == operands(attempt)
    pointed_to = bool(wanted) and _is_pointed_to(attempt, failure)
    return wanted == commands.purpose(attempt) and (kin or runner or pointed_to)


def _is_pointed_to(attempt: Command, failure: Failure) -> bool:
    lines = (line.lower() for line in failure.step.output.split("\n") if " ".join(rewrites.head(attempt)) in line)
    return any("instead" in line or "use " in line for line in lines)


def _is_wrapped(outer: Command, inner: Command) -> bool:
    outer_words, inner_words = essence(outer).words, essence(inner).words
    wraps = len(outer_words) > len(inner_words) and outer_words[-len(inner_words) :] == inner_words
    return wraps and commands.purpose(outer) != "install" and not commands.goal(outer).startswith(("chmod", "git "))


_REVERTING = ("git stash", "git checkout", "git restore", "git reset", "git apply", "git revert", "git switch")
_BOOKKEEPING = ("git add", "git commit", "git push", "git fetch")


class Interval(NamedTuple):
    """What was done between a failure and another attempt."""

    changes: list[Command]
    edits: list[str]
    """The files, and "" for an edit that cannot be told or must not be repeated."""


def interval_of(goal: Command, steps: list[Step], ahead: tuple[Command, ...] = ()) -> Interval:
    """Collect the changes and edits in `steps` and in `ahead`, the commands before the attempt on its line."""
    interval = Interval([], [])
    for step in steps:
        if step.kind == "edit" and step.outcome in ("passed", "unknown"):
            interval.edits.append("" if step.action.endswith(lint.SUPPRESSION_NOTE) else step.path)
        elif step.tool == reported_steps.PROSE:
            interval.edits.append("")
        elif step.kind == "command" and step.outcome != "rejected":
            parts = split(step.action)
            if step.outcome == "failed" and (culprit := failed_step.read(step).command) in parts:
                # A fixer that leaves something over exits 1, and has done its part all the same.
                fixed = commands.purpose(culprit) == "format" and not failed_step.read(step).never_started
                parts = parts[: parts.index(culprit) + fixed]
            _add_commands(interval, goal, parts)
    _add_commands(interval, goal, ahead)
    return interval


def _add_commands(interval: Interval, goal: Command, parts: tuple[Command, ...]) -> None:
    in_git = commands.goal(goal).startswith("git")
    for part in parts:
        role, aim = commands.role(part), commands.goal(part)
        if role == "edit":
            suppressing = lint.suppresses(part.text)
            interval.edits.append("" if suppressing else commands.file_edited_by(part))
        elif role == "work" and (commands.is_inline(part) or (aim.startswith(_REVERTING) and not in_git)):
            interval.edits.append("")
        elif commands.sets_up(part):
            interval.changes.append(essence(part))
        elif (
            role == "work" and commands.aim(part) != commands.aim(goal) and (in_git or not aim.startswith(_BOOKKEEPING))
        ):
            interval.changes.extend([] if commands.purpose(part) in ("test", "lint") else [essence(part)])
