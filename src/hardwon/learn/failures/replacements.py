"""The fix of running another command instead: the same job, asked for in a way that works."""

import re
from itertools import pairwise

from hardwon.learn.failures import attempts, fixes
from hardwon.learn.failures.attempts import Interval
from hardwon.learn.failures.failed_step import NETWORK, Failure
from hardwon.learn.failures.fixes import Fix
from hardwon.parsing import commands, folders, lint, rewrites
from hardwon.parsing.commands import SLOT
from hardwon.parsing.rewrites import Rewrite, essence, operands, template
from hardwon.parsing.shell import Command, split, unquote

_SIMILAR = 0.8
_LOOSELY_SIMILAR = 0.6
_TEST_WORDS = {"test", "tests", "spec"}
_CHECKS = ("test", "lint", "build")


def of_joints(failure: Failure, parts: tuple[Command, ...]) -> Fix | None:
    """Return the fix of joining the same commands with `;`, where the shell's error was about `&&`."""
    line = rewrites.with_semicolons(failure.step.action) if failure.names("&&") else ""
    if not line or split(line) != parts:
        return None
    return fixes.new("instead", failure.problem, failure.step.action.strip(), line)


def of_folder(failure: Failure, moves: list[Command], root: str) -> Fix | None:
    """Return the fix of running the same command from another folder. `moves` are the `cd`s since the failure."""
    before = folders.after(failure.ahead, root, "?")
    folder = folders.after(moves, root, "?")
    if folder == before or commands.role(failure.command) != "work":
        return None
    folder = folder.removeprefix("?/") if before == "?" else folder
    failed = fixes.template_of(failure)
    if not folder.strip("./"):
        # The shell stays where an earlier command left it, so the error is about something that is not there.
        is_lost = failure.problem.is_absence and not failure.problem.is_located
        problem = failure.slotted(failure.problem)
        return fixes.new("instead", problem, failed, f"cd {folders.ROOT} && {failed}") if is_lost else None
    if not folders.is_below_root(folder) or "?" in folder or " " in folder or failure.named_operands:
        return None
    # Tests that pass in one package, after they failed in all, are only fewer tests.
    if failure.ran_tests or failure.problem.is_located:
        return None
    return fixes.new("instead", failure.problem, failed, f"cd {folder} && {failed}")


def of_command(failure: Failure, attempt: Command, interval: Interval) -> Fix | None:
    """Return the fix of running a changed command in place of the failed one."""
    old, new = failure.essence, essence(attempt)
    # Once the command had started, anything done in between may be what cured it.
    if any(interval) and not failure.never_started:
        return None
    if fix := _of_interpreter(failure, new):
        return fix
    if commands.is_inline(new) or (slotted := _slotted(failure, old, new)) is None:
        return None
    failed, worked = template(old, slotted), template(new, slotted)
    rewrite = rewrites.between(failed, worked)
    if (
        not rewrite.changes_anything
        or _asks_less(failure, rewrite, new)
        or _does_other_work(failure, rewrite, old, new)
    ):
        return None
    # Advice is made by applying the rewrite, so that must give the command that passed and no blend of the two.
    if _fixed_words(rewrite.apply(failed) or failed) != _fixed_words(worked):
        return None
    wrong_option = any(word[0] == "-" and failure.names(word) for word in rewrite.removed)
    if not (failure.is_of_a_tool or failure.lacks_program or wrong_option):
        return None
    branch = fixes.branch_in(failure.step.output)
    command = " ".join(fixes.BRANCH if word == branch else word for word in (*worked.env, *worked.words))
    # A name that the fix replaces is what the error is about. Any other that the command gave may be any name.
    replaces_name = any(word[0] != "-" and failure.names(word) for word in rewrite.removed)
    problem = failure.problem if replaces_name else failure.slotted(failure.problem)
    exact = "" if failure.never_started else fixes.exact_id(old)
    return fixes.new("instead", problem, failed.text, command)._replace(exact=exact)


def _fixed_words(pattern: Command) -> list[str]:
    return sorted(word.removeprefix("./") for word in pattern.words if word != SLOT)


def _of_interpreter(failure: Failure, attempt: Command) -> Fix | None:
    """Return the fix of starting the interpreter another way, which holds for any module, script or program text."""
    program, *given = failure.essence.words
    if not commands.is_interpreter(program) or not given or not failure.problem.is_absence:
        return None
    found = attempt.words[: attempt.words.index(given[0])] if given[0] in attempt.words else ()
    if not found or found == (program,) or not commands.is_interpreter(found[-1]):
        return None
    problem = failure.slotted(failure.problem)
    if commands.is_inline(attempt):
        # Another program text shows nothing, unless it asks for the same thing.
        wanted = failure.problem.words - problem.words
        is_same = bool(wanted) and all(name in attempt.text for name in wanted)
    else:
        is_same = attempt.words[len(found) :] == tuple(given)
    if not (is_same or failure.lacks_program):
        return None
    return fixes.new("instead", problem, f"{program} {SLOT}", Command((*found, SLOT), attempt.env).text)


def _slotted(failure: Failure, old: Command, new: Command) -> set[str] | None:
    """Return the operands that are no part of the fix, or None if the commands are about different things."""
    named = {*rewrites.head(old), *rewrites.head(new), *rewrites.wrapper(old, new), *rewrites.wrapper(new, old)}
    before, after = set(operands(old)) - named, set(operands(new)) - named
    dropped, gained = before - set(new.words), after - set(old.words)
    values = {word for option, word in pairwise(new.words) if option[0] == "-" and option != "--" and word in gained}
    installs = commands.purpose(old) == "install"
    if wrong := {word for word in dropped if installs or failure.names(word)}:
        pairs = [(one, other) for one in wrong for other in gained if _resemble(one, other, loosely=installs)]
        is_respelt = any(commands.purpose(old) != "test" or _is_same_test(*pair) for pair in pairs)
        return before & after if is_respelt and len(gained) <= len(dropped) else None
    if dropped and dropped <= _values_of_changed_options(old, new):
        return before & after
    if failure.never_started and not installs and (before or commands.goal(new) != failure.goal):
        # The operands were never looked at, so others show as well that the command now starts.
        return before | after if dropped else (before | after) - values
    # New operands narrow a check or are another thing to install, but may be just what another command lacked.
    is_other = gained - values and (before or commands.purpose(old) or not set(old.words) <= set(new.words))
    return None if dropped or is_other else before


def _asks_less(failure: Failure, rewrite: Rewrite, new: Command) -> bool:
    """Whether the new command passes by running fewer tests, checking less or ignoring what was found."""
    purpose = commands.purpose(failure.command)
    if "format" in (purpose, commands.purpose(new)) and purpose != commands.purpose(new):
        return True
    changed = {
        option for option, word in pairwise(new.words) if word in rewrite.added and word[0] != "-" and "=" not in option
    }
    was_unknown = failure.never_started and any(map(failure.names, (*rewrite.old_start, *rewrite.removed)))
    if attempts.selects({*rewrite.added, *changed}):
        return not (was_unknown and rewrite.removed)
    if was_unknown:
        return False
    is_finding = failure.problem.is_located or bool(lint.broken_rules(failure.step.output))
    if (purpose == "lint" and is_finding) or lint.is_silenced_by((*rewrite.env, *rewrite.added), failure.step.output):
        return True
    # Most options of a check make it stricter or wider.
    return purpose in _CHECKS and any(word[0] == "-" and "=" not in word for word in rewrite.removed)


def _does_other_work(failure: Failure, rewrite: Rewrite, old: Command, new: Command) -> bool:
    """Whether the new command is about something else, or passed by luck."""
    verbs = {*rewrites.head(old), *rewrites.head(new)}
    gone, added = (
        [word for word in words if word[0] != "-" and word not in verbs] for words in (rewrite.removed, rewrite.added)
    )
    changed = _values_of_changed_options(old, new)
    respelt = {other for word in gone for other in added if word in changed or _resemble(word, other, loosely=True)}
    if gone and not respelt.issuperset(added):
        return True
    # A text in quotes is a message or a program, and another one is another job.
    if any(" " in text and not any(_resemble(word, text) for word in gone) for text in added):
        return True
    # A query with another value is another question.
    if gone and commands.role(old) == "look" and not any(map(failure.names, rewrite.removed)):
        return True
    return failure.obstacle == NETWORK and not rewrite.env


def _values_of_changed_options(old: Command, new: Command) -> set[str]:
    """Return the old value of each option that both commands have with different values."""
    now = dict(pairwise(new.words))
    return {value for option, value in pairwise(old.words) if option[0] == "-" and now.get(option, value) != value}


def _is_same_test(one: str, other: str) -> bool:
    """Whether two files' names differ only by a spelling or an abbreviation. In a suite, all resemble each other."""
    first, second = (set(re.split("[-_]", unquote(word).rpartition("/")[2].partition(".")[0])) for word in (one, other))
    own, others = "".join(sorted(first - second - _TEST_WORDS)), "".join(sorted(second - first - _TEST_WORDS))
    return bool(own) == bool(others) and (_resemble(own, others) or own.startswith(others))


def _resemble(one: str, other: str, *, loosely: bool = False) -> bool:
    from difflib import SequenceMatcher

    one, other = (unquote(word).rpartition("/")[2] for word in (one, other))
    if {one, other} == {"main", "master"} or other.startswith(one):
        return True
    return SequenceMatcher(None, one, other).ratio() >= (_LOOSELY_SIMILAR if loosely else _SIMILAR)
