"""The fix of running other commands first. Each needs a reason to be the cause, or it is a bystander."""

import re
from collections.abc import Callable, Collection

from hardwon.learn.failures import attempts, fixes
from hardwon.learn.failures.attempts import Change, Interval
from hardwon.learn.failures.failed_step import Failure
from hardwon.learn.failures.fixes import Fix
from hardwon.parsing import commands, folders, rewrites
from hardwon.parsing.rewrites import operands, template
from hardwon.parsing.shell import Command, unquote

_MOST_COMMANDS = 3
_MOST_FILES = 2
_PACKAGE_AFFIXES = r"^(?:-l|lib|python3?-|node-)|(?:-dev(?:el)?|\.h|\d+)$"
_UNREACHABLE = r"(?i)refused|not running|(?:cannot|could not|can't|unable to|failed to) connect"
_STARTING = frozenset({"start", "up"})


def find(failure: Failure, interval: Interval, root: str, seen_before: Callable[[], Collection[Command]]) -> Fix | None:
    """Return the commands of the interval that cured the failure, as a fix.

    One that supplies what the error names is believed whatever else was done. Weaker reasons count only where nothing
    else can explain the pass. `seen_before` gives the commands that came before this error's cure in other traces.
    """
    changes = list(dict.fromkeys(interval.changes))
    if not changes or not failure.is_of_a_tool:
        return None
    named = [change for change in changes if supplies(change.command, failure)]
    likely = [change for change in changes if change in named or _is_likely(change.command, failure)]
    if named:
        # An environment is made and then filled. Another package, installed beside the named one, was a guess.
        is_filled = not interval.edits and not any(_installs(change.command) for change in named)
        causes = likely if is_filled else named
    elif interval.edits:
        return None
    elif fixers := [change for change in changes if _is_fixer(change.command, failure)]:
        causes = fixers
    elif likely == changes and not failure.obstacle:
        causes = changes
    else:
        again = seen_before()
        causes = [change for change in changes if change.command in again]
    return _as_fix(failure, causes, root) if 0 < len(causes) <= _MOST_COMMANDS else None


def supplies(change: Command, failure: Failure) -> bool:
    """Whether a command installs or makes the very thing that the error says is missing, as `pip install yaml` does."""
    makes = _installs(change) or attempts.tool_of(change) in ("mkdir", "touch", "chmod", "venv", "virtualenv")
    if not makes or not (failure.problem.is_absence or failure.never_started):
        return False
    given = [unquote(word) for word in change.words[len(rewrites.head(change)) :] if word[0] != "-"]
    supplied = {_stem(part) for word in given for part in (word, word.removeprefix("./").partition("/")[0])}
    return not supplied.isdisjoint(map(_stem, _names(failure)))


def _names(failure: Failure) -> set[str]:
    """Return the names that an error gives: what it quotes, what does not read as a word, and its first and last."""
    words = failure.problem.message.split()
    marked = [word for word in words if not (word.isalpha() and word.islower())]
    names = {word.strip("'\"`.,:;()[]") for word in (*marked, *words[:1], *words[-1:])}
    if failure.never_started:
        names |= {word.partition("/")[0] for word in failure.command.words[:1]}
    return {part for name in names for part in (name, name.partition(".")[0], name.partition("/")[0])} - {""}


def _stem(name: str) -> str:
    """Return what a library, its header and its package have in common: `pq` for `-lpq` and `libpq-dev`."""
    return re.sub(_PACKAGE_AFFIXES, "", re.split(r"(?<=\w)[@=<>\[]", name.lower())[0]) or name


def _is_likely(change: Command, failure: Failure) -> bool:
    """Whether a command belongs to the tool that failed, is named in the error, or is the kind of thing it lacks."""
    tools = {attempts.tool_of(failure.command), *map(commands.program, failure.command.words[:1])}
    own = {attempts.tool_of(change), commands.program(change.words[0])}
    if any(attempts.are_kin(tool, other) for tool in tools for other in own if not commands.is_interpreter(other)):
        return True
    names = {part for word in change.words if word[0] != "-" for part in commands.name_parts(word)}
    said = set(commands.name_parts(failure.problem.message))
    if any(len(name) > 3 and not commands.names_a_job(name) and name != "error" for name in names & said):
        return True
    if re.search(_UNREACHABLE, failure.problem.message):
        return not names.isdisjoint(_STARTING)
    if commands.sets_up(change):
        return True
    prepares = not commands.PREPARING.isdisjoint(commands.name_parts(change.text))
    return failure.problem.is_absence and (prepares or _installs(change) or commands.purpose(change) == "build")


def _installs(command: Command) -> bool:
    verbs = commands.goal(command).split()[1:] + [word for word in commands.core(command)[1:3] if word == "install"]
    adds = not {"add", "i", "get", "require", "install"}.isdisjoint(verbs) and attempts.tool_of(command) != "git"
    return adds or commands.purpose(command) == "install"


def _is_fixer(change: Command, failure: Failure) -> bool:
    return (commands.purpose(failure.command), commands.purpose(change)) == ("lint", "format")


def _as_fix(failure: Failure, causes: list[Change], root: str) -> Fix | None:
    """Return the commands as a template, or None if one of them is of use only this once."""
    here = folders.after(failure.ahead, root)
    branch = fixes.branch_in(failure.step.output)
    lines: list[str] = []
    made = {word for command, _ in causes if attempts.tool_of(command) == "mkdir" for word in command.words}
    touched = (word for command, _ in causes if attempts.tool_of(command) == "touch" for word in command.words[1:])
    if any(failure.names(parent := word.partition("/")[0]) and parent not in {word, *made} for word in touched):
        return None  # The folder that the error misses was left over from before, and will not be there next time.
    for command, folder in causes:
        pattern = template(command, _slots(command, failure))
        if pattern.words.count(commands.SLOT) > 1 or _is_one_off(pattern, failure, branch):
            return None
        if folder not in (here, ".") and not lines:
            if not folders.is_below_root(folder):
                return None
            lines.append(f"cd {folder}")
        lines.append(" ".join(fixes.BRANCH if word == branch else word for word in (*pattern.env, *pattern.words)))
    line = " && ".join(lines)
    # What one package lacks to build says nothing of the next, but what one operand lacks may be true of any.
    is_own = all(
        attempts.tool_of(each) == attempts.tool_of(failure.command) and not _installs(each) for each, _ in causes
    )
    is_general = commands.SLOT in line or (is_own and failure.problem.is_absence)
    problem = failure.slotted(failure.problem) if is_general else failure.problem
    # Where it is unknown which part of the line failed, the lesson names them all.
    suspects = sorted(failure.readings, key=lambda each: len(each.ahead))
    return fixes.new("first", problem, " && ".join(map(fixes.template_of, suspects)), line)


def _slots(change: Command, failure: Failure) -> set[str]:
    """Return the operands that a command took over from the failed one."""
    if _is_fixer(change, failure):
        # The files that a fixer was given are those that had findings that time.
        printed = failure.step.output + failure.command.text
        return {word for word in operands(change) if word != "." and unquote(word) in printed}
    given = set(failure.named_operands or operands(failure.command))
    return given if given <= set(operands(change)) else set()


def _is_one_off(pattern: Command, failure: Failure, branch: str) -> bool:
    """Whether a command is given a list of files, or, if it is git, whatever was being worked on that time."""
    given = [word for word in pattern.words[len(rewrites.head(pattern)) :] if word[0] != "-" and word != commands.SLOT]
    if attempts.tool_of(pattern) in ("git", "gh"):
        lasting = {branch, "origin", "upstream", "main", "master", "update", "config", "."}
        is_upkeep = commands.goal(pattern) in ("git config", "git submodule", "git lfs", "gh auth")
        return not is_upkeep and not all(lasting.issuperset(word.split("/")) or word == branch for word in given)
    files = [word for word in given if commands.is_operand(word) and not failure.names(word)]
    return len(files) > _MOST_FILES and not _installs(pattern)
