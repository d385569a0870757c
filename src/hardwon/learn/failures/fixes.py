"""A fix: what got past an error. It is kept as an example with slots, from which all the rest is derived."""

from typing import Literal, NamedTuple

from hardwon.learn.failures.failed_step import Failure
from hardwon.model.ids import derived_id
from hardwon.model.lessons import Lesson
from hardwon.model.records import Json
from hardwon.parsing import commands, rewrites, signatures
from hardwon.parsing.rewrites import Rewrite
from hardwon.parsing.shell import Command, split

Shape = Literal["instead", "first", "edit"]
SHAPES: tuple[Shape, ...] = ("instead", "first", "edit")
"""The most helpful first."""

BRANCH = "{branch}"
LONGEST_COMMAND = 160


class Fix(NamedTuple):
    shape: Shape
    error: str
    """The error's line."""
    failed: str
    """The command that failed, as a template."""
    command: str = ""
    """What to run instead or first, as a template."""
    files: tuple[str, ...] = ()
    """What was edited."""
    exact: str = ""
    """Where the error may come of the operands and not of the command: a hash of the whole that failed."""

    @property
    def signature(self) -> str:
        return signatures.signature_of_line(self.error)

    @property
    def failing(self) -> Command:
        return _last(self.failed)

    @property
    def working(self) -> Command:
        return _last(self.command)

    @property
    def goal(self) -> str:
        return commands.goal(self.failing)

    @property
    def rewrite(self) -> Rewrite:
        return rewrites.between(self.failing, self.working)

    @property
    def folder(self) -> str:
        """Where to run it instead, if that is the cure."""
        first = split(self.command)[0].words if self.shape == "instead" else ()
        return first[1] if len(first) == 2 and first[0] == "cd" else ""

    @property
    def remedy(self) -> str:
        """With the signature, what makes two fixes the same."""
        if self.shape == "instead":
            return f"instead {self.folder} {self.rewrite.name}"
        words = [word for word in self.command.split() if word != "-p"]
        slot = words.index(commands.SLOT) if commands.SLOT in words else len(words)
        return f"{self.shape} {' '.join(words[:slot] or self.files)}"

    @property
    def key(self) -> str:
        return f"{error_id(self.signature)}:{signatures.VERSION:02}:{self.remedy}"

    @property
    def text(self) -> str:
        if self.shape == "instead":
            return f'`{self.failed}` fails with "{self.error}": run `{self.command}` instead.'
        return f'If `{self.failed}` fails with "{self.error}", {self.advice(self.command)}.'

    def advice(self, command: str) -> str:
        if self.shape == "edit":
            return "look at " + " and ".join(self.files) + ", where an edit cured it before"
        # The proposal for a setting includes the retry.
        has_retry = commands.role(self.working) == "setting" and command != self.command
        return f"run `{command}`" + (" instead" if self.shape == "instead" or has_retry else ", then retry")

    def content(self) -> Json:
        """As a ledger's entry states it."""
        return self._asdict() | {"files": list(self.files), "text": self.text, "trigger": f"command:{self.goal}"}

    def proposal(self, failure: Failure) -> str | None:
        """The command for this failure, with its operands filled in. None where the fix does not fit it."""
        if self.shape == "instead":
            return self.rewritten(failure.command, failure.step.output)
        if self.shape == "edit":
            return ""
        filled = [rewrites.fill(part, rewrites.operands(failure.command)).text for part in split(self.command)]
        if commands.role(self.working) == "setting":
            # Each of an agent's commands may get a new shell.
            filled.append(failure.command.text)
        return self._short(" && ".join(filled), failure.step.output)

    def rewritten(self, command: Command, output: str = "") -> str | None:
        rewrite = self.rewrite
        of_any_command = rewrite.old_start or (rewrite.env and not rewrite.added and not rewrite.new_start)
        if not of_any_command and _tool(command) != _tool(self.failing):
            return None
        result = rewrite.apply(command) if rewrite.changes_anything else command
        if result and self._takes_no_operands:
            result = self.working
        return result and self._short(f"cd {self.folder} && {result.text}" if self.folder else result.text, output)

    @property
    def _takes_no_operands(self) -> bool:
        """Another program did the job without them, and may not understand any."""
        dropped = commands.SLOT in self.failing.words and commands.SLOT not in self.working.words
        return dropped and commands.goal(self.working) != self.goal

    def _short(self, command: str, output: str) -> str:
        command = command.replace(BRANCH, branch_in(output) or BRANCH)
        return command if len(command) <= LONGEST_COMMAND and "\n" not in command else self.command


def of(lesson: Lesson) -> Fix | None:
    """None for a lesson that the miner did not make, such as one imported with only its words."""
    detail = lesson.detail
    texts = [detail.get(name, "") for name in ("error", "failed", "command", "exact")]
    files = detail.get("files", [])
    if lesson.kind != "fix" or detail.get("shape") not in SHAPES or not isinstance(files, list):
        return None
    if not all(isinstance(text, str) for text in texts + files):
        return None
    fix = Fix(detail["shape"], texts[0], texts[1], texts[2], tuple(files), texts[3])
    return fix if fix.failing.words and (fix.files if fix.shape == "edit" else fix.working.words) else None


def names_any(output: str, paths: tuple[str, ...]) -> bool:
    return any(path.rpartition("/")[2] in output for path in paths)


def error_id(signature: str) -> str:
    return derived_id("error", signature)


def exact_id(command: Command) -> str:
    return derived_id(rewrites.essence(command).text)


def branch_in(output: str) -> str:
    """The branch that git's message is about."""
    name = "".join(output.partition("The current branch ")[2].split()[:1])
    return name if all(char.isalnum() or char in "/._-" for char in name) else ""


def _last(line: str) -> Command:
    parts = split(line)
    return parts[-1] if parts else Command(())


def _tool(command: Command) -> str:
    return commands.goal(command).partition(" ")[0]
