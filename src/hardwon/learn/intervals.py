"""What an agent changed between two attempts: the commands that may have been the cure, and the files it edited."""

from typing import NamedTuple

from hardwon.learn import commands, failures, lint, reports
from hardwon.learn.rewrites import essence
from hardwon.learn.shell import Command, split
from hardwon.model.records import Step

_REVERTING = ("git stash", "git checkout", "git restore", "git reset", "git apply", "git revert", "git switch")
_BOOKKEEPING = ("git add", "git commit", "git push", "git fetch")


class Interval(NamedTuple):
    """What was done between a failure and another attempt."""

    changes: list[Command]
    edits: list[str]
    """The files, and "" for an edit that cannot be told or must not be repeated."""


def interval_of(goal: Command, steps: list[Step], ahead: tuple[Command, ...] = ()) -> Interval:
    """`ahead` are the commands before the attempt on its own line."""
    interval = Interval([], [])
    for step in steps:
        if step.kind == "edit" and step.outcome in ("passed", "unknown"):
            interval.edits.append("" if step.action.endswith(lint.SUPPRESSION_NOTE) else step.path)
        elif step.tool == reports.PROSE:
            interval.edits.append("")
        elif step.kind == "command" and step.outcome != "rejected":
            parts = split(step.action)
            if step.outcome == "failed" and (culprit := failures.read(step).command) in parts:
                # A fixer that leaves something over exits 1, and has done its part all the same.
                fixed = commands.purpose(culprit) == "format" and not failures.read(step).never_started
                parts = parts[: parts.index(culprit) + fixed]
            _note(interval, goal, parts)
    _note(interval, goal, ahead)
    return interval


def _note(interval: Interval, goal: Command, parts: tuple[Command, ...]) -> None:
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
