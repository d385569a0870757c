"""Reading a failed step: which command of its line failed, with what error, and what kind of error that is."""

from functools import lru_cache
from typing import NamedTuple

from hardwon.model.records import Step
from hardwon.parsing import commands, rewrites, signatures
from hardwon.parsing.shell import Command, split, unquote
from hardwon.parsing.signatures import Problem

CREDENTIALS = "credentials"
NETWORK = "the network"

_OBSTACLES = {
    CREDENTIALS: (
        *("permission denied (", "authentication failed", "authentication required", "could not read username"),
        *("bad credentials", "invalid credentials", "unable to locate credentials", "unauthorized", "e401", "e403"),
        *("eneedauth", "http 401", "http 403", "error: 403", "403 forbidden", "denied to ", "not logged in"),
        *("access to the resource is denied", "pull access denied", "token has expired", "expiredtoken"),
        *("host key verification failed", "failed to sign the data", "no basic auth", "must be logged in"),
        *('": denied', "auth login", "login required", "please log in", "sso session"),
    ),
    NETWORK: (
        *("could not resolve host", "connect to host", "network is unreachable", "no route to host", " enotfound"),
        *("failure in name resolution", "name or service not known", "eai_again", "etimedout", "no such host"),
        *("connection timed out", "tls handshake timeout", "failed to connect to", "couldn't resolve host"),
    ),
}
_SHORT_OUTPUT_LINES = 10
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1", "0.0.0.0")
_REMOTE_VERBS = frozenset({"push", "pull", "fetch", "clone", "install", "publish", "login", "deploy", "api"})
_ROUTINE = ("git add", "git fetch", "git stash", "mkdir", "touch", "chmod", "cp", "mv", "rm")
_REFUSALS = (
    *("not found", "no module named", "missing script", "no rule to make", "no such", "unknown", "unrecognized"),
    *("illegal option", "invalid option", "unexpected argument", "is not a ", "not expected", "not defined", "no task"),
    *("permission denied", "can't open", "cannot find", "could not find", "couldn't find", "does not exist"),
    *("no matches found", "invalid choice", "no_script", "not supported", "unsupported", "ambiguous"),
)


class Failure(NamedTuple):
    step: Step
    command: Command
    problems: tuple[Problem, ...]

    @property
    def problem(self) -> Problem:
        return self.problems[0] if self.problems else Problem("", "", signatures.SUMMARY)

    @property
    def goal(self) -> str:
        return commands.goal(self.command)

    @property
    def obstacle(self) -> str:
        """What stood in the way, where that is beyond any command: CREDENTIALS, NETWORK or ""."""
        if commands.purpose(self.command) in ("test", "lint", "format") or not self.is_of_a_tool:
            return ""
        # The cause may be worded as a warning or as advice, which in a long output could be about anything.
        is_short = self.step.output.count("\n") < _SHORT_OUTPUT_LINES
        said = (self.step.output if is_short else " ".join(problem.line for problem in self.problems)).lower()
        if any(host in said or host in self.command.text for host in _THIS_MACHINE):
            return ""
        return next((name for name, signs in _OBSTACLES.items() if any(sign in said for sign in signs)), "")

    @property
    def never_started(self) -> bool:
        """Whether the command line itself was refused, so that no edit to the code can have been the cure."""
        said = self.problem.line.lower()
        return any(refusal in said for refusal in _REFUSALS) and any(map(self.names, self.command.words))

    @property
    def name(self) -> str:
        """The command as it was typed, without options and operands at its end."""
        return " ".join(rewrites.head(self.command))

    @property
    def is_of_a_tool(self) -> bool:
        """Whether it did work, or asked a tool and got an error that is not about what it asked for."""
        if commands.role(self.command) == "work":
            return True
        of_operand = any(map(self.names, rewrites.operands(self.command)))
        return commands.is_query(self.command) and self.problem.specific and not of_operand

    @property
    def lacks_program(self) -> bool:
        return self.never_started and "command not found" in self.problem.line and self.names(self.command.words[0])

    @property
    def essence(self) -> Command:
        """The command without incidental words. A launcher is kept if it is the program that is missing."""
        plain = rewrites.essence(self.command)
        return (
            plain._replace(words=rewrites.wrapper(self.command, plain) + plain.words) if self.lacks_program else plain
        )

    @property
    def matters(self) -> bool:
        """Whether there is anything to learn. Looking for a file or deleting one that is missing teaches nothing."""
        if self.is_of_a_tool and self.goal.partition(" ")[0] not in ("rm", "rmdir"):
            return True
        return self.never_started and "no such file" not in self.problem.line.lower()

    def names(self, word: str) -> bool:
        """Whether the error line speaks of this word of a command."""
        name = unquote(word).rstrip("/").rpartition("/")[2].partition("=")[0].partition("::")[0]
        said = {part.strip("'.,:;()[]") for part in self.problem.line.replace("=", " ").split()}
        return bool(name) and not said.isdisjoint((name, word, name.lstrip("-") or name))

    def shows(self, signature: str) -> bool:
        return any(problem.signature == signature for problem in self.problems)


@lru_cache(maxsize=64)
def read(step: Step) -> Failure:
    """Return the step's errors, and the command of its line that most likely caused them."""
    problems = signatures.problems(step.output)
    suspects = _suspects(step)
    if len(suspects) == 1:
        return Failure(step, suspects[0], problems)
    weighed = [(_suspicion(Failure(step, command, problems)), command) for command in suspects]
    most = max(weight for weight, _ in weighed)
    likeliest = [command for weight, command in weighed if weight == most]
    # Of those that left a mark on the output the last got furthest; of silent ones the first stopped the rest.
    return Failure(step, likeliest[-1 if most > 0 else 0], problems)


def _suspects(step: Step) -> list[Command]:
    parts = split(step.action)
    if step.exit_code:
        # The status is that of the last list.
        start = max((n + 1 for n, part in enumerate(parts) if part.joint == ";"), default=0)
        parts = parts[start:] if any(commands.role(part) == "work" for part in parts[start:]) else parts
    working = [part for part in parts if commands.role(part) == "work"]
    return working or [part for part in parts if part.words] or [Command(())]


def _suspicion(failure: Failure) -> int:
    """Score how likely it is that this command is the one that failed."""
    names = commands.name_parts(failure.goal)
    telling = set(names[1:] or names)
    in_errors = telling & set(commands.name_parts(" ".join(problem.line for problem in failure.problems)))
    in_output = telling & set(commands.name_parts(failure.step.output))
    reaches_out = bool(failure.obstacle) and bool(telling & _REMOTE_VERBS)
    if reaches_out:
        return 0
    if not failure.obstacle and failure.goal.startswith("git ") and failure.problem.line.startswith("fatal: "):
        # Few other tools word an error so.
        return 3 + 4 * failure.never_started + bool(in_errors)
    unlikely = failure.obstacle or f"{failure.goal} ".startswith(tuple(f"{goal} " for goal in _ROUTINE))
    return 4 * failure.never_started + (-1 if unlikely else 2 * bool(in_errors) + bool(in_output))
