"""Deciding whether a step got past an earlier failure, and what did it. When in doubt, there is no fix."""

from itertools import pairwise, takewhile
from typing import NamedTuple

from hardwon.learn.failures import fixes
from hardwon.learn.failures.attempts import (
    NARROWING,
    Interval,
    Progress,
    covers,
    has_same_aim,
    interval_of,
    is_retry,
    is_scratch,
    progress_of,
)
from hardwon.learn.failures.failed_step import Failure
from hardwon.learn.failures.fixes import Fix
from hardwon.model.records import Step
from hardwon.parsing import commands, injection, lint, reported_steps, rewrites
from hardwon.parsing.rewrites import essence, operands, template
from hardwon.parsing.shell import Command, split, unquote

_MOST_COMMANDS = 3
_MOST_FILES = 2
_SIMILAR = 0.8
_SETTINGS_ENDINGS = (".toml", ".cfg", ".ini", ".json", ".jsonc", ".yml", ".yaml", ".xml", "rc")
_COMMON_NAMES = frozenset({"error", "test", "tests", "src", "run", "file", "the", "not", "py", "js", "json", "path"})


class Recovery(NamedTuple):
    """A failure that was resolved, with the fix if one could be identified."""

    fix: Fix | None


def recovery(failure: Failure, between: list[Step], step: Step, root: str) -> Recovery | None:
    """Return how the failure was resolved, or None if it has not been. `root` is the project's folder."""
    parts = split(step.action)
    for n, attempt in enumerate(parts):
        if not has_same_aim(failure, attempt, step.output) or not (progress := progress_of(failure, step, attempt)):
            continue
        if fix := _joints_fix(failure, parts):
            return Recovery(_storable(fix, failure))
        interval = _without_repeats(interval_of(failure.command, between, parts[:n]), failure)
        if is_retry(failure, attempt):
            fix = _preparation_fix(failure, interval, progress) or _edit_fix(failure, interval, progress)
            return Recovery(_storable(fix or _folder_fix(failure, interval, parts[:n], root), failure))
        if _is_fixer(attempt, failure) and progress == "reached":
            # Said as a replacement, it would be put in doubt when the check passes, which is just what it is for.
            return Recovery(
                _storable(_preparation_fix(failure, Interval([essence(attempt)], interval.edits), progress), failure)
            )
        in_prose = reported_steps.PROSE in (failure.step.tool, step.tool)
        if not in_prose and (fix := _replacement_fix(failure, attempt, interval, progress)):
            return Recovery(_storable(fix, failure))
        if progress == "reached" and commands.goal(attempt) == failure.goal and covers(attempt, failure):
            return Recovery(_storable(_preparation_fix(failure, interval, "moved on"), failure))
    return None


def _joints_fix(failure: Failure, parts: tuple[Command, ...]) -> Fix | None:
    """Return the fix of joining the same commands with `;`, where the shell's error was about `&&`."""
    line = rewrites.with_semicolons(failure.step.action) if failure.names("&&") else ""
    if not line or split(line) != parts:
        return None
    return Fix("instead", failure.problem.line, failure.step.action.strip(), line)


def _is_fixer(attempt: Command, failure: Failure) -> bool:
    purposes = commands.purpose(failure.command), commands.purpose(attempt)
    return purposes == ("lint", "format") and not failure.never_started


def _without_repeats(interval: Interval, failure: Failure) -> Interval:
    """Drop the changes that also ran ahead of the command when it failed, since they did not cure it."""
    tried = {essence(part) for part in takewhile(lambda part: part != failure.command, split(failure.step.action))}
    return interval._replace(changes=[change for change in interval.changes if change not in tried])


def _replacement_fix(failure: Failure, attempt: Command, interval: Interval, progress: Progress) -> Fix | None:
    """Return the fix of running another command in place of the failed one."""
    old, new = failure.essence, essence(attempt)
    refused = failure.never_started
    # A syntax error says little, but never passes by chance.
    is_telling = failure.problem.specific or ("syntax" in failure.problem.line.lower() and progress == "reached")
    if not is_telling:
        return None
    if fix := _interpreter_fix(failure, new):
        return fix
    if commands.is_inline(attempt):
        return None
    if any(_concerns(change, failure) for change in interval.changes) or (any(interval) and not refused):
        return None
    slotted = _slotted(failure, old, new)
    if slotted is None:
        return None
    failed, worked = template(old, slotted), template(new, slotted)
    rewrite = rewrites.between(failed, worked)
    adds = rewrite.env or rewrite.added or rewrite.new_start
    if not (adds or rewrite.old_start or any(map(failure.names, rewrite.removed))):
        return None
    if any(word.partition("=")[0] in NARROWING for word in rewrite.added) and not refused:
        return None
    if lint.is_silenced_by((*rewrite.env, *rewrite.added), failure.step.output):
        return None
    # Another error proves little, unless the command had not even started or was only added to.
    if progress == "moved on" and not refused and (rewrite.removed or rewrite.old_start):
        return None
    wrong_option = any(word[0] == "-" and failure.names(word) for word in rewrite.removed)
    if not (failure.is_of_a_tool or failure.lacks_program or wrong_option):
        return None
    branch = fixes.branch_in(failure.step.output)
    command = " ".join(fixes.BRANCH if word == branch else word for word in (*worked.env, *worked.words))
    return Fix("instead", failure.problem.line, failed.text, command, exact="" if refused else fixes.exact_id(old))


def _interpreter_fix(failure: Failure, attempt: Command) -> Fix | None:
    """Return the fix of using another interpreter, which outlasts the script that it was found for."""
    missing, *given = failure.essence.words
    if not failure.lacks_program or not commands.is_interpreter(missing) or not given or given[0] not in attempt.words:
        return None
    found = attempt.words[: attempt.words.index(given[0])]
    if found in ((), (missing,)):
        return None
    command = Command((*found, commands.SLOT), attempt.env).text
    return Fix("instead", failure.problem.line, f"{missing} {commands.SLOT}", command)


def _slotted(failure: Failure, old: Command, new: Command) -> set[str] | None:
    """Return the operands that are no part of the fix, or None if the commands are about different things."""
    named = {*rewrites.head(old), *rewrites.head(new), *rewrites.wrapper(old, new), *rewrites.wrapper(new, old)}
    before, after = set(operands(old)) - named, set(operands(new)) - named
    dropped = before - set(new.words)
    wrong = {word for word in dropped if failure.names(word)}
    if wrong:
        return before & after if any(_resemble(one, other) for one in wrong for other in after - before) else None
    if dropped and not failure.never_started:
        return None
    option_values = {word for option, word in pairwise(new.words) if option[0] == "-" and word in after - before}
    if not before and commands.goal(new) == failure.goal and not failure.never_started:
        # Operands that are new narrow a check, but may be just what another command lacked.
        return None if after - option_values and commands.purpose(old) in ("test", "lint") else set()
    return before | after if dropped else (before | after) - option_values


def _resemble(one: str, other: str) -> bool:
    from difflib import SequenceMatcher

    one, other = (unquote(word).rpartition("/")[2] for word in (one, other))
    return SequenceMatcher(None, one, other).ratio() >= _SIMILAR


def _folder_fix(failure: Failure, interval: Interval, ahead: tuple[Command, ...], root: str) -> Fix | None:
    """Return the fix of running the same command from another folder of the project."""
    folder = _folder(ahead).removeprefix(f"{root}/") if root else _folder(ahead)
    moved = folder and _folder(ahead) != _folder(split(failure.step.action)) and folder[0] not in "/~$.-"
    if not moved or any(interval) or not failure.problem.specific or commands.role(failure.command) != "work":
        return None
    if any(map(failure.names, operands(failure.command))):
        return None
    failed = _own_template(failure)
    return Fix("instead", failure.problem.line, failed, f"cd {folder} && {failed}")


def _folder(parts: tuple[Command, ...]) -> str:
    return next((part.words[1] for part in parts if len(part.words) == 2 and part.words[0] == "cd"), "")


def _preparation_fix(failure: Failure, interval: Interval, progress: Progress) -> Fix | None:
    """Return the fix of running other commands before the failed one."""
    changes = list(dict.fromkeys(interval.changes))
    named = [change for change in changes if _concerns(change, failure)]
    fixers = [change for change in changes if commands.purpose(change) == "format"]
    if not failure.is_of_a_tool:
        return None
    if named:
        changes = named
    elif interval.edits or progress != "reached":
        return None
    elif fixers and commands.purpose(failure.command) == "lint":
        changes = fixers
    elif not failure.problem.specific or sum(map(is_scratch, (failure.command, *changes))) > 1:
        return None
    if not 0 < len(changes) <= _MOST_COMMANDS:
        return None
    shared = {word for word in operands(failure.command) if not failure.names(word)}
    # The files that a fixer was given are those that had findings that time.
    shared |= {word for fixer in fixers for word in operands(fixer) if word != "." and word in failure.step.output}
    command = " && ".join(template(change, shared).text for change in changes)
    return Fix("first", failure.problem.line, _own_template(failure), command)


def _concerns(change: Command, failure: Failure) -> bool:
    """Whether a command supplies the very thing that the error names, as `pip install yaml` does."""
    if not failure.problem.specific or is_scratch(change):
        return False
    line = failure.problem.line
    quoted = line.split("'")[1::2] or ([line.split()[-1]] if "named" in line else line.split(": ")[:1])
    names = {name.strip("./") for name in quoted if " " not in name} - _COMMON_NAMES
    supplied = {part for word in change.words[1:] for part in (word, *unquote(word).split("/"))}
    supplies = commands.purpose(change) == "install" or commands.goal(change).startswith(("mkdir", "touch", "chmod"))
    return (supplies or "add" in change.words[1:2]) and not names.isdisjoint(supplied)


def _edit_fix(failure: Failure, interval: Interval, progress: Progress) -> Fix | None:
    """Return the fix of editing one or two files."""
    files = tuple(dict.fromkeys(interval.edits))
    if progress != "reached" or not failure.problem.specific or interval.changes or not 0 < len(files) <= _MOST_FILES:
        return None
    own = commands.script_of(failure.command).rpartition("/")[2]
    if "" in files or commands.is_inline(failure.command) or any(path.rpartition("/")[2] == own for path in files):
        return None
    # A broken rule that passes once the linter's settings were edited has been switched off.
    if any(map(_holds_settings, files)) and lint.broken_rules(failure.step.output):
        return None
    # Of several errors any may be the one that the edit cured, and layout is a formatter's to mend.
    rivals = [problem for problem in failure.problems if problem.rank >= failure.problem.rank]
    if len(rivals) > 1 or "format" in failure.problem.line.lower():
        return None
    return Fix("edit", failure.problem.line, _own_template(failure), files=files)


def _holds_settings(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    return name.endswith(_SETTINGS_ENDINGS) or ".config." in name or name.startswith(".")


def _own_template(failure: Failure) -> str:
    command = essence(failure.command)
    text = template(command, set() if failure.step.tool == reported_steps.PROSE else set(operands(command))).text
    return text if len(text) <= fixes.LONGEST_COMMAND // 2 else " ".join(rewrites.head(command))


def _storable(fix: Fix | None, failure: Failure) -> Fix | None:
    """Return the fix if it may be stored. Rejects long commands, secrets, and what tool output asked for."""
    if not fix or not fix.error or max(len(fix.command), len(fix.failed)) > fixes.LONGEST_COMMAND:
        return None
    if "\n" in fix.command + fix.failed or "REDACTED" in fix.command or injection.addresses_a_model(fix.command):
        return None
    # A variable in lower case belongs to the script that the command was part of.
    if any(rest.lstrip("{")[:1].islower() for rest in fix.command.split("$")[1:]):
        return None
    named = [" ".join(rewrites.head(part)) for part in split(fix.command)] + list(fix.files)
    return None if injection.dictates(failure.step.output, named) else fix
