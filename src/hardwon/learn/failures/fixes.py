"""Fixes: what got past an error, how to find those for a failure, and how to record one.

A fix is kept as one example with slots for its operands. Its key, text and proposals are derived from that.
"""

import os
from typing import Literal, NamedTuple

from hardwon import kinds
from hardwon.learn.failures import staleness
from hardwon.learn.failures.failed_step import Failure
from hardwon.lessons import evidence
from hardwon.model.ids import derived_id
from hardwon.model.lessons import TRUSTED, Audience, Lesson
from hardwon.model.records import Json, Step, Trace
from hardwon.parsing import commands, rewrites, signatures
from hardwon.parsing.rewrites import Rewrite
from hardwon.parsing.risk import risk
from hardwon.parsing.shell import Command, split
from hardwon.store import fixes as store
from hardwon.store import ledger
from hardwon.store.context import Context

Shape = Literal["instead", "first", "edit"]
SHAPES: tuple[Shape, ...] = ("instead", "first", "edit")
"""The most helpful first."""

BRANCH = "{branch}"
LONGEST_COMMAND = 160
PROJECTS_TO_GENERALISE = 2
_MANIFESTS = {"make": "Makefile"} | dict.fromkeys(("npm", "pnpm", "yarn", "bun"), "package.json")
_SYSTEM_TOOLS = ("brew", "apt", "apt-get", "dnf", "yum", "apk", "choco", "winget", "systemctl", "service", "ssh-add")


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
    def replaces_joints(self) -> bool:
        """Whether the fix is to join the same commands with `;`, for a shell without `&&` such as PowerShell 5."""
        return self.shape == "instead" and self.command == rewrites.with_semicolons(self.failed)

    @property
    def folder(self) -> str:
        """The folder to run the command in, if changing folder is the fix."""
        first = split(self.command)[0].words if self.shape == "instead" and not self.replaces_joints else ()
        return first[1] if len(first) == 2 and first[0] == "cd" else ""

    @property
    def remedy(self) -> str:
        """What the fix does. Two fixes with the same signature and remedy are the same fix."""
        if self.replaces_joints:
            return "instead && => ;"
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
        """Return the fix as the content of a ledger entry."""
        return self._asdict() | {"files": list(self.files), "text": self.text, "trigger": f"command:{self.goal}"}

    def proposal(self, failure: Failure) -> str | None:
        """Return the command for this failure, with its operands filled in, or None if the fix does not fit."""
        if self.replaces_joints:
            # After `;` a command runs even if the one before it failed, so a risky line is not proposed.
            line = rewrites.with_semicolons(failure.step.action)
            return self._short(line, "") if line and not risk(line) else None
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
        """Whether another program did the job without the operands, and so may not understand any."""
        dropped = commands.SLOT in self.failing.words and commands.SLOT not in self.working.words
        return dropped and commands.goal(self.working) != self.goal

    def _short(self, command: str, output: str) -> str:
        command = command.replace(BRANCH, branch_in(output) or BRANCH)
        return command if len(command) <= LONGEST_COMMAND and "\n" not in command else self.command


class StoredFix(NamedTuple):
    lesson: Lesson
    fix: Fix


def of(lesson: Lesson) -> Fix | None:
    """Return the lesson's fix, or None if it has none, as when it was imported with only its words."""
    detail = kinds.FIX.detail(lesson)
    if not kinds.FIX.includes(lesson) or detail.shape not in SHAPES:
        return None
    fix = Fix(detail.shape, detail.error, detail.failed, detail.command, detail.files, detail.exact)
    return fix if fix.failing.words and (fix.files if fix.shape == "edit" else fix.working.words) else None


def names_any(output: str, paths: tuple[str, ...]) -> bool:
    return any(path.rpartition("/")[2] in output for path in paths)


def error_id(signature: str) -> str:
    return derived_id("error", signature)


def exact_id(command: Command) -> str:
    return derived_id(rewrites.essence(command).text)


def branch_in(output: str) -> str:
    """Return the branch that git's message is about."""
    name = "".join(output.partition("The current branch ")[2].split()[:1])
    return name if all(char.isalnum() or char in "/._-" for char in name) else ""


def _last(line: str) -> Command:
    parts = split(line)
    return parts[-1] if parts else Command(())


def _tool(command: Command) -> str:
    return commands.goal(command).partition(" ")[0]


def parsed(found: list[Lesson]) -> list[StoredFix]:
    """Pair each lesson with its fix, leaving out those that have none."""
    return [StoredFix(lesson, fix) for lesson in found if (fix := of(lesson))]


def for_signatures(ctx: Context, wanted: list[str]) -> list[StoredFix]:
    """Return the fixes for these errors, in every project and state. Older signatures are worked out again."""
    found = parsed(store.for_errors(ctx, list(map(error_id, wanted)), signatures.VERSION))
    return [known for known in found if known.fix.signature in wanted and ctx.sees(known.lesson.project)]


def to_run_first(ctx: Context, project: str, goal: str) -> list[StoredFix]:
    """Return the project's active fixes that prepare for a goal, the best first."""
    found = (known for known in parsed(store.for_goals(ctx, project, [goal])) if known.fix.shape == "first")
    return sorted(found, key=rank, reverse=True)


def for_failure(ctx: Context, project: str, failure: Failure) -> list[StoredFix]:
    """Return the active fixes for any of the failure's errors that apply in `project`, the best first."""
    found = []
    matching = for_signatures(ctx, [problem.signature for problem in failure.problems])
    for problem in failure.problems:
        every = [known for known in matching if known.fix.signature == problem.signature]
        # An error that says little means the same only when the same command gives it.
        every = [known for known in every if problem.specific or known.fix.goal == failure.goal]
        found += _applying(sorted(every, key=rank, reverse=True), project)
    return found


def rank(known: StoredFix) -> tuple[bool, int, int, int, int]:
    """Sort key, greatest for the best fix: commands before edits, then the best proven."""
    lesson, fix = known
    return fix.shape != "edit", lesson.confidence, lesson.score, -SHAPES.index(fix.shape), lesson.last_seen


def record(ctx: Context, trace: Trace, fix: Fix, failure: Failure, step: Step, steps_taken: int) -> Lesson | None:
    """Store a fix that was seen to work. One that is stored already keeps its example, which may be approved."""
    same = (known for known in for_signatures(ctx, [fix.signature]) if known.fix.remedy == fix.remedy)
    known = next((known for known in same if known.lesson.project == trace.project), None)
    verified = evidence.entry("verified", trace, step)._replace(value=steps_taken)
    if known:
        return ledger.append(ctx, known.lesson, verified._replace(content=known.fix.content() | TRUSTED))
    content = fix.content() | {"audience": _audience(fix, failure), "needs": _needs(ctx, trace, fix)}
    content["located"] = names_any(failure.step.output, fix.files)
    entries = [evidence.entry("observed", trace, failure.step), verified._replace(content=content)]
    if reason := risk(fix.command, fix.failed):
        entries.append(evidence.entry("held", trace, step)._replace(note=f"it {reason}"))
    return ledger.record(ctx, kinds.FIX.identity(fix.key, trace.project), *entries)


def _applying(found: list[StoredFix], project: str) -> list[StoredFix]:
    """Return the project's own active fixes, then those that worked in enough others and are untried here."""
    own = [known for known in found if known.lesson.project == project]
    tried = {known.fix.remedy for known in own}
    elsewhere: dict[str, list[StoredFix]] = {}
    for known in found:
        if known.fix.remedy not in tried and known.fix.shape != "edit" and known.lesson.is_usable:
            elsewhere.setdefault(known.fix.remedy, []).append(known)
    borrowed = [same[0] for same in elsewhere.values() if len(same) >= PROJECTS_TO_GENERALISE]
    return [known for known in own if known.lesson.state == "active"] + borrowed


def _audience(fix: Fix, failure: Failure) -> Audience:
    words = [word.rpartition("=")[2] for part in split(fix.command) for word in (*part.env, *part.words)]
    local = any(os.path.isabs(word) or word.startswith("~") for word in (*words, *fix.files))
    installs = any(word in _SYSTEM_TOOLS or word in ("-g", "--global") for word in words)
    return "machine" if local or installs or failure.obstacle else kinds.FIX.audience


def _needs(ctx: Context, trace: Trace, fix: Fix) -> list[str]:
    """Return the project's files that a fix depends on; `file#name` for a task that a file defines."""
    wanted = [*fix.files, *(need for part in split(fix.command) for need in _needed_by(part))]
    wanted = [need for need in wanted if need and need[0] not in "/~$" and ".." not in need]
    if root := staleness.root_of(ctx, trace):
        # What is not found now lies somewhere that will not be searched later either.
        return [need for need in wanted if staleness.exists(root, need)]
    return wanted if trace.folder else []


def _needed_by(command: Command) -> list[str]:
    tool, _, task = commands.goal(command).partition(" ")
    defined = task and (tool == "make" or (tool in _MANIFESTS and "run" in command.words))
    sourced = command.words[1] if len(command.words) > 1 and command.words[0] in ("source", ".") else ""
    return [f"{_MANIFESTS[tool]}#{task}" if defined else "", commands.script_of(command), sourced]
