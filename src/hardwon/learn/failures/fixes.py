"""Fixes: what got past an error, how to find those for a failure, and how to record one.

A fix is kept as one example with slots for its operands. Its key, text and proposals are derived from that.
"""

import os
import re
from typing import Literal, NamedTuple

from hardwon import kinds
from hardwon.learn.failures import staleness
from hardwon.learn.failures.failed_step import Failure
from hardwon.lessons import evidence
from hardwon.model.ids import derived_id
from hardwon.model.lessons import TRUSTED, Audience, Lesson
from hardwon.model.records import Json, Step, Trace
from hardwon.parsing import commands, folders, reported_steps, rewrites, signatures
from hardwon.parsing.folders import ROOT
from hardwon.parsing.rewrites import Rewrite
from hardwon.parsing.risk import risk, risk_of_fix
from hardwon.parsing.shell import Command, split
from hardwon.parsing.signatures import Problem
from hardwon.store import fixes as store
from hardwon.store import ledger
from hardwon.store.context import Context

Shape = Literal["instead", "first", "edit"]
SHAPES: tuple[Shape, ...] = ("instead", "first", "edit")
"""The most helpful first. An `edit` points to files; only the first release made those."""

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
    mark: str = ""
    """The id of the error's signature, or "" if that is of another version."""

    def is_for(self, problem: Problem, failure: Failure) -> bool:
        if not self.mark:
            return signatures.reads_as(self.error, problem)
        return self.mark in (error_id(problem.signature), error_id(failure.slotted(problem).signature))

    def at(self, root: str) -> "Fix":
        """Return the fix for one checkout."""
        if not root or ROOT not in self.command:
            return self
        import shlex

        return self._replace(command=self.command.replace(ROOT, shlex.quote(root)))

    @property
    def goes_to_root(self) -> bool:
        """Whether the fix is for a shell that was left in a subfolder."""
        return self.shape == "instead" and ROOT in self.command.split()

    @property
    def is_general(self) -> bool:
        """Whether it is about a tool, and names no script, task, file or folder that only its project has."""
        if self.shape == "edit":
            return False
        parts = split(self.command)
        is_own = any(any(need[:1] not in "/~" for need in _needed_by(part)) or _is_task(part) for part in parts)
        # Which launcher or environment finds a program differs from project to project.
        if self.shape == "instead" and (self.rewrite.old_start or self.rewrite.new_start):
            is_respelt = commands.program(self.working.words[0]) in self.failed
            is_own = is_own or not (is_respelt and self.error.endswith("command not found"))
        return not is_own and self.folder in ("", ROOT)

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
        return f"{self.mark}:{signatures.VERSION:02}:{self.remedy}"

    @property
    def text(self) -> str:
        if self.goes_to_root:
            return f'In a subfolder, `{self.failed}` fails with "{self.error}": run `{self.command}` instead.'
        if self.shape == "instead":
            return f'`{self.failed}` fails with "{self.error}": run `{self.command}` instead.'
        return f'If `{self.failed}` fails with "{self.error}", {self.advice(self.command)}.'

    def advice(self, command: str) -> str:
        if self.shape == "edit":
            return "look at " + " and ".join(self.files) + ", where an edit fixed it before"
        # The proposal for a setting includes the retry.
        has_retry = commands.role(self.working) == "setting" and command != self.command
        is_whole = has_retry or (self.shape == "instead" and _last(command).words[:1] != ("cd",))
        return f"run `{command}`" + (" instead" if is_whole else ", then retry")

    def content(self) -> Json:
        """Return the fix as the content of a ledger entry."""
        fields = {name: value for name, value in self._asdict().items() if name != "mark"}
        return fields | {"files": list(self.files), "text": self.text, "trigger": f"command:{self.goal}"}

    def proposal(self, failure: Failure) -> str | None:
        """Return the command for this failure, with its operands filled in, or None if the fix does not fit."""
        if self.replaces_joints:
            # After `;` a command runs even if the one before it failed, so a risky line is not proposed.
            line = rewrites.with_semicolons(failure.step.action)
            return self._short(line, "") if line and not risk(line) else None
        if self.shape == "instead":
            rewritten = (self._rewritten(each.command, failure.step.output) for each in failure.readings)
            return next(filter(None, rewritten), None)
        if self.shape == "edit":
            return ""
        given = failure.named_operands or rewrites.operands(failure.command)
        filled = [rewrites.fill(part, given).text for part in split(self.command)]
        if commands.role(self.working) == "setting":
            # Each of an agent's commands may get a new shell.
            filled.append(failure.command.text)
        return self._short(" && ".join(filled), failure.step.output)

    def _rewritten(self, command: Command, output: str) -> str | None:
        rewrite = self.rewrite
        of_any_command = rewrite.old_start or (rewrite.env and not rewrite.added and not rewrite.new_start)
        if not command.words or (not of_any_command and _program(command) != _program(self.failing)):
            return None
        result = rewrite.apply(command) if rewrite.changes_anything else command
        if result and self._takes_no_operands:
            result = self.working
        if not result or not self.folder:
            return result and self._short(result.text, output)
        line = f"cd {self.folder} && {result.text}"
        return line if _fits(line) else f"cd {self.folder}"

    @property
    def _takes_no_operands(self) -> bool:
        """Whether another program did the job without the operands, and so may not understand any."""
        dropped = commands.SLOT in self.failing.words and commands.SLOT not in self.working.words
        return dropped and commands.goal(self.working) != self.goal

    def _short(self, command: str, output: str) -> str:
        command = command.replace(BRANCH, branch_in(output) or BRANCH)
        return command if _fits(command) else self.command


class StoredFix(NamedTuple):
    lesson: Lesson
    fix: Fix


def new(shape: Shape, problem: Problem, failed: str, command: str) -> Fix:
    return Fix(shape, problem.line, failed, command, mark=error_id(problem.signature))


def template_of(failure: Failure) -> str:
    """Return the failed command with a slot for its operands, or only its name if that is long."""
    command = rewrites.essence(failure.command)
    slotted = set() if failure.step.tool == reported_steps.PROSE else set(rewrites.operands(command))
    text = rewrites.template(command, slotted).text
    is_plain = all(folders.is_portable(word, "") for word in text.split()) and "\n" not in text
    return text if is_plain and len(text) <= LONGEST_COMMAND // 2 else " ".join(rewrites.head(command))


def of(lesson: Lesson) -> Fix | None:
    """Return the lesson's fix, or None if it has none, as when it was imported with only its words."""
    detail = kinds.FIX.detail(lesson)
    if not kinds.FIX.includes(lesson) or detail.shape not in SHAPES:
        return None
    mark = lesson.key[:12] if lesson.key[13:15] == f"{signatures.VERSION:02}" else ""
    fix = Fix(detail.shape, detail.error, detail.failed, detail.command, detail.files, detail.exact, mark)
    return fix if fix.failing.words and (fix.files if fix.shape == "edit" else fix.working.words) else None


def error_id(signature: str) -> str:
    return derived_id("error", signature)


def exact_id(command: Command) -> str:
    return derived_id(rewrites.essence(command).text)


def branch_in(output: str) -> str:
    """Return the branch that git's message is about."""
    found = re.search(r"(?:The current branch|\[rejected\]) +([\w/.-]+)\s", output)
    return found[1] if found else ""


def _fits(command: str) -> bool:
    return len(command) <= LONGEST_COMMAND and "\n" not in command


def _last(line: str) -> Command:
    parts = split(line)
    return parts[-1] if parts else Command(())


def _program(command: Command) -> str:
    return rewrites.which(command.words[0])


def _is_task(command: Command) -> bool:
    tool, _, task = commands.goal(command).partition(" ")
    return tool in _MANIFESTS and bool(task) and commands.purpose(command) != "install"


def parsed(found: list[Lesson]) -> list[StoredFix]:
    """Pair each lesson with its fix, leaving out those that have none."""
    return [StoredFix(lesson, fix) for lesson in found if (fix := of(lesson))]


def for_failure(ctx: Context, project: str, failure: Failure) -> list[tuple[Problem, StoredFix]]:
    """Return the active fixes for the failure's specific errors that apply in `project`, the best first."""
    problems = [problem for problem in failure.problems if problem.specific]
    stored = _for_problems(ctx, failure, problems) if problems else []
    found: list[tuple[Problem, StoredFix]] = []
    for problem in problems:
        matching = sorted((known for known in stored if known.fix.is_for(problem, failure)), key=rank, reverse=True)
        found += [(problem, known) for known in _applying(matching, project, failure)]
    return found


def rank(known: StoredFix) -> tuple[bool, int, int, int, int]:
    """Sort key, greatest for the best fix: commands before edits, then the best proven."""
    lesson, fix = known
    return fix.shape != "edit", lesson.confidence, lesson.score, -SHAPES.index(fix.shape), lesson.last_seen


def record(ctx: Context, trace: Trace, fix: Fix, failure: Failure, step: Step, steps_taken: int) -> Lesson | None:
    """Store a fix that was seen to work. One that is stored already keeps its example, which may be approved."""
    verified = evidence.entry("verified", trace, step)._replace(value=steps_taken)
    for lesson, known in _for_problems(ctx, failure, [failure.problem]):
        if lesson.project == trace.project and known.remedy == fix.remedy and known.is_for(failure.problem, failure):
            return ledger.append(ctx, lesson, verified._replace(content=known.content() | TRUSTED))
    content = fix.content() | {"audience": _audience(fix, failure), "needs": _needs(ctx, trace, fix)}
    entries = [evidence.entry("observed", trace, failure.step), verified._replace(content=content)]
    if reason := risk_of_fix(fix.shape, fix.command, fix.failed):
        entries.append(evidence.entry("held", trace, step)._replace(note=f"it {reason}"))
    return ledger.record(ctx, kinds.FIX.identity(fix.key, trace.project), *entries)


def _for_problems(ctx: Context, failure: Failure, problems: list[Problem]) -> list[StoredFix]:
    """Return the fixes that may be for these errors, in every project and state."""
    ids = {error_id(each.signature) for problem in problems for each in (problem, failure.slotted(problem))}
    found = parsed(store.for_errors(ctx, sorted(ids), signatures.VERSION))
    return [known for known in found if ctx.sees(known.lesson.project)]


def _applying(found: list[StoredFix], project: str, failure: Failure) -> list[StoredFix]:
    """Return the project's own active fixes, then the general ones that held in enough others and are untried here."""
    own = [known for known in found if known.lesson.project == project]
    tried = {known.fix.remedy for known in own}
    elsewhere: dict[str, dict[str, StoredFix]] = {}
    for known in found:
        is_same_tool = failure.command.words and _program(known.fix.failing) == _program(failure.command)
        if known.fix.remedy not in tried and known.lesson.is_usable and known.fix.is_general and is_same_tool:
            elsewhere.setdefault(known.fix.remedy, {}).setdefault(known.lesson.project, known)
    borrowed = [next(iter(same.values())) for same in elsewhere.values() if len(same) >= PROJECTS_TO_GENERALISE]
    return [known for known in own if known.lesson.state == "active"] + borrowed


def _audience(fix: Fix, failure: Failure) -> Audience:
    words = [word.rpartition("=")[2] for part in split(fix.command) for word in (*part.env, *part.words)]
    local = any(os.path.isabs(word) or word.startswith("~") for word in words)
    installs = any(word in _SYSTEM_TOOLS or word in ("-g", "--global") for word in words)
    return "machine" if local or installs or failure.obstacle else kinds.FIX.audience


def _needs(ctx: Context, trace: Trace, fix: Fix) -> list[str]:
    """Return the project's files that a fix depends on; `file#name` for a task that a file defines."""
    wanted = [need for part in split(fix.command) for need in _needed_by(part)]
    wanted = [need for need in wanted if need and need[0] not in "/~${" and ".." not in need]
    if root := staleness.root_of(ctx, trace):
        # What is not found now lies somewhere that will not be searched later either.
        return [need for need in wanted if staleness.exists(root, need)]
    return wanted if trace.folder else []


def _needed_by(command: Command) -> list[str]:
    tool, _, task = commands.goal(command).partition(" ")
    defined = task and (tool == "make" or (tool in _MANIFESTS and "run" in command.words))
    sourced = command.words[1] if len(command.words) > 1 and command.words[0] in ("source", ".") else ""
    return [f"{_MANIFESTS[tool]}#{task}" if defined else "", commands.script_of(command), sourced]
