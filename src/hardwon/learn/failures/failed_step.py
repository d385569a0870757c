"""Reading a failed step: which command of its line failed, with what error, and what kind of error that is."""

import re
from functools import lru_cache
from typing import NamedTuple

from hardwon.model.records import Step, Trace
from hardwon.parsing import commands, error_lines, rewrites, signatures
from hardwon.parsing.shell import Command, split, unquote
from hardwon.parsing.signatures import NO_PROBLEM, Problem

CREDENTIALS = "credentials"
NETWORK = "the network"

_OBSTACLES = {
    CREDENTIALS: r"permission denied \(|authentication|credentials|unauthorized|\b(?:e|http |error: )40[13]\b|forbidden"
    r"|access\b.*\bdenied|denied to |\": denied|log(?:ged)? ?in\b|token.*expired|expired.?token|could not read username"
    r"|host key verification|failed to sign|basic auth|eneedauth|sso session",
    NETWORK: r"resolve host|connect to host|failed to connect|unreachable|no route to|no such host|name resolution"
    r"|service not known|\be(?:notfound|ai_again|timedout)\b|(?:connection|handshake) time",
}
_REFUSAL = r"(?i)\b(?:hook|policy|user|sandbox)\b.*\b(?:denied|declined|blocked|rejected)|\bblocked(?::| by)"
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1", "0.0.0.0")
_SHORT_OUTPUT_LINES = 10
_NOT_STARTED = (126, 127)
_UNFORMATTED = Problem("the code is not formatted", "unformatted", error_lines.ERROR, "the code is not formatted")


class Failure(NamedTuple):
    step: Step
    command: Command
    problems: tuple[Problem, ...]
    rivals: tuple[Command, ...] = ()
    """The line's other commands that are as likely to be the one that failed."""

    @property
    def problem(self) -> Problem:
        return self.problems[0] if self.problems else NO_PROBLEM

    @property
    def goal(self) -> str:
        return commands.goal(self.command)

    @property
    def name(self) -> str:
        """The command as it was typed, without options and operands at its end."""
        return " ".join(rewrites.head(self.command))

    @property
    def ahead(self) -> tuple[Command, ...]:
        """The commands before it on its line."""
        parts = split(self.step.action)
        return parts[: parts.index(self.command)] if self.command in parts else ()

    @property
    def readings(self) -> list["Failure"]:
        """The failure as that of each command which may have caused it."""
        suspects = (self.command, *self.rivals)
        return [self._replace(command=one, rivals=tuple(set(suspects) - {one})) for one in suspects]

    @property
    def obstacle(self) -> str:
        """What stood in the way, where that is beyond any command: CREDENTIALS, NETWORK or ""."""
        if commands.purpose(self.command) in ("test", "lint", "format") or not self.is_of_a_tool:
            return ""
        # The cause may be worded as a warning or as advice, which in a long output could be about anything.
        is_short = self.step.output.count("\n") < _SHORT_OUTPUT_LINES
        said = (self.step.output if is_short else "\n".join(problem.message for problem in self.problems)).lower()
        if self.problem.is_located or any(host in said or host in self.command.text for host in _THIS_MACHINE):
            return ""
        return next((name for name, signs in _OBSTACLES.items() if re.search(signs, said)), "")

    @property
    def was_declined(self) -> bool:
        """Whether a person, their hook or a policy said no. That is no error, and has no way around it."""
        is_short = self.step.output.count("\n") < _SHORT_OUTPUT_LINES
        said = self.step.output if is_short else "\n".join(problem.printed for problem in self.problems)
        return bool(re.search(_REFUSAL, said)) and "for user" not in said

    @property
    def never_started(self) -> bool:
        """Whether the command line itself was not understood, so that no edit to the code can have been the cure."""
        is_barred = self.step.exit_code in _NOT_STARTED or "permission denied" in self.problem.signature
        is_unknown = self.problem.is_absence and not self.problem.is_located
        return self.problem.specific and (is_barred or is_unknown) and any(map(self.names, self.command.words))

    @property
    def lacks_program(self) -> bool:
        return self.problem.line.endswith("command not found") and any(map(self.names, self.command.words[:1]))

    @property
    def ran_tests(self) -> bool:
        return any(problem.rank == error_lines.TEST_FAILURE for problem in self.problems)

    @property
    def is_of_a_tool(self) -> bool:
        """Whether it did work, or asked a tool and got an error that is not about what it asked for."""
        if commands.role(self.command) == "work":
            return True
        return commands.is_query(self.command) and self.problem.specific and not self.named_operands

    @property
    def matters(self) -> bool:
        """Whether there is anything to learn. Looking for a file or deleting one that is missing teaches nothing."""
        if self.was_declined:
            return False
        if self.is_of_a_tool and self.goal.partition(" ")[0] not in ("rm", "rmdir"):
            return True
        return self.never_started and "no such file" not in self.problem.signature

    @property
    def essence(self) -> Command:
        """The command without incidental words. A launcher is kept if it is the program that is missing."""
        plain = rewrites.essence(self.command)
        launcher = rewrites.wrapper(self.command, plain) if self.lacks_program else ()
        return plain._replace(words=launcher + plain.words)

    @property
    def named_operands(self) -> list[str]:
        return [word for word in rewrites.operands(self.command) if self.names(word)]

    def names(self, word: str) -> bool:
        """Whether the error speaks of this word of a command, or of an item in it."""
        option = unquote(word).partition("=")[0]
        spellings = {word, option, option.lstrip("-"), *_names_in(word)} - {""}
        return not spellings.isdisjoint(self.problem.words)

    def slotted(self, problem: Problem) -> Problem:
        """Return one of its problems with a slot for each name that the command was given."""
        if commands.is_inline(self.command):
            # A program's text is all operand. Only what the error quotes is taken for a name in it.
            quoted = re.findall(r"'([\w.@/-]+)'", problem.message)
            return problem.with_slots([name for name in quoted if name in self.step.action])
        given = self.command.words[len(rewrites.head(self.command)) :]
        values = (word.partition("=")[2] if word.startswith("-") else word for word in given)
        return problem.with_slots({name for value in values for name in _names_in(value)})

    def shows(self, problem: Problem) -> bool:
        return any(own.signature == problem.signature for own in self.problems)


@lru_cache(maxsize=64)
def read(step: Step, frames: frozenset[str] = frozenset()) -> Failure:
    """Return the step's errors, and the command of its line that most likely caused them.

    `frames` are printed lines that are known to say nothing.
    """
    problems = tuple(problem for problem in signatures.problems(step.output) if problem.printed not in frames)
    suspects = _suspects(step)
    weights = [_suspicion(Failure(step, command, problems)) if suspects[1:] else 0 for command in suspects]
    *rivals, culprit = (command for command, weight in zip(suspects, weights, strict=True) if weight == max(weights))
    if _checks_layout(culprit) and (not problems or _may_be_of_layout(problems[0])):
        # Such a check prints a diff or a list of files, and has only one thing to say.
        problems = (_UNFORMATTED,)
    return Failure(step, culprit, problems, tuple(rivals))


def was_stopped(trace: Trace, step: Step) -> bool:
    """Whether a client kept a call from running, in whatever words: it has no exit code, and no program's error."""
    if trace.kind != "conversation" or step.exit_code is not None:
        return False
    return all(problem.rank < error_lines.ERROR for problem in signatures.problems(step.output))


def _may_be_of_layout(problem: Problem) -> bool:
    is_other_error = problem.rank >= error_lines.ERROR and not re.search(
        r"(?i)\bformat(?:ted|ting)?\b", problem.message
    )
    return not (is_other_error or problem.is_absence)


def _checks_layout(command: Command) -> bool:
    names = commands.name_parts(commands.goal(command)) if commands.purpose(command) == "lint" else []
    return any(commands.purpose(Command((name,))) == "format" for name in names)


def _names_in(word: str) -> set[str]:
    """Return the ways in which an error may spell an operand: whole, by its file name, or by one of its items."""
    whole = unquote(word)
    items = re.split(r"::|[,#]", whole)
    return {whole, *items, *(item.rstrip("/").rpartition("/")[2] for item in items)}


def _suspects(step: Step) -> list[Command]:
    """Return the commands that may have failed. Of those that only look, a filter behind a pipe is left out."""
    parts = split(step.action)
    if step.exit_code:
        # The status is that of the last list.
        start = max((n + 1 for n, part in enumerate(parts) if part.joint == ";"), default=0)
        parts = parts[start:] if any(commands.role(part) == "work" for part in parts[start:]) else parts
    return list(dict.fromkeys(part for part in parts if part.words)) or [Command(())]


def _suspicion(failure: Failure) -> int:
    """Score the evidence that this command is the one that failed."""
    command, printed = failure.command, failure.problem.printed
    tool = failure.goal.partition(" ")[0]
    has_signed = bool(re.search(rf"(?:^|[:/] ?){re.escape(tool)}: ?\S", printed))
    if commands.role(command) != "work" and not commands.is_query(command):
        return 8 if has_signed or (failure.never_started and tool not in ("echo", "printf")) else -2
    if failure.obstacle:
        return int(bool(re.search("pu(?:sh|ll|blish)|fetch|clone|install|login|deploy|api", failure.goal)))
    names = commands.name_parts(failure.goal)
    telling = set(names[1:] or names)
    in_error = not telling.isdisjoint(commands.name_parts(printed))
    in_output = not telling.isdisjoint(commands.name_parts(failure.step.output))
    # Few other tools word an error so.
    is_gits = tool == "git" and failure.problem.line.startswith("fatal: ")
    evidence = 4 * (has_signed or failure.never_started) + 3 * is_gits + 2 * in_error + in_output
    # Moving files and staging them seldom fails, and says so when it does.
    return evidence or -int(tool in commands.HOUSEKEEPING)
