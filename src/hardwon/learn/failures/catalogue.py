"""The fixes in the store: finding those for an error, and entering one that was seen to work."""

import os
from typing import NamedTuple

from hardwon.learn.failures import fixes, staleness
from hardwon.learn.failures.failed_step import Failure
from hardwon.learn.failures.fixes import Fix
from hardwon.lessons import evidence
from hardwon.model.lessons import Audience, Identity, Lesson
from hardwon.model.records import Step, Trace
from hardwon.parsing import commands, signatures
from hardwon.parsing.risk import risk
from hardwon.parsing.shell import Command, split
from hardwon.store import ledger, lessons
from hardwon.store.context import Context

PROJECTS_TO_TRAVEL = 2
_MANIFESTS = {"make": "Makefile"} | dict.fromkeys(("npm", "pnpm", "yarn", "bun"), "package.json")
_SYSTEM_TOOLS = ("brew", "apt", "apt-get", "dnf", "yum", "apk", "choco", "winget", "systemctl", "service", "ssh-add")


class Known(NamedTuple):
    lesson: Lesson
    fix: Fix


def parsed(found: list[Lesson]) -> list[Known]:
    return [Known(lesson, fix) for lesson in found if (fix := fixes.of(lesson))]


def for_signatures(ctx: Context, wanted: list[str]) -> list[Known]:
    """In every project and state. Those signed under another version are signed again from their line."""
    select = f"SELECT {lessons.COLUMNS} FROM lessons WHERE kind = 'fix' AND"
    rows = ctx.db.all(
        f"{select} substr(key, 1, 12) IN :errors UNION {select} substr(key, 14, 2) < :version"
        f" UNION {select} substr(key, 14, 2) > :version",
        errors=list(map(fixes.error_id, wanted)),
        version=f"{signatures.VERSION:02}",
    )
    found = parsed([lessons.from_row(row) for row in rows])
    return [known for known in found if known.fix.signature in wanted and ctx.sees(known.lesson.project)]


def to_run_first(ctx: Context, project: str, goals: list[str]) -> list[Known]:
    """The project's active fixes that prepare for one of these goals, the best first."""
    rows = ctx.db.all(
        f"SELECT {lessons.COLUMNS} FROM lessons"
        " WHERE trigger IN :triggers AND project = :project AND kind = 'fix' AND state = 'active'",
        triggers=[f"command:{goal}" for goal in goals],
        project=project,
    )
    found = (known for known in parsed([lessons.from_row(row) for row in rows]) if known.fix.shape == "first")
    return sorted(found, key=merit, reverse=True)


def for_failure(ctx: Context, project: str, failure: Failure) -> list[Known]:
    """The active fixes for any of its errors that apply in `project`, the best first."""
    found = []
    matching = for_signatures(ctx, [problem.signature for problem in failure.problems])
    for problem in failure.problems:
        every = [known for known in matching if known.fix.signature == problem.signature]
        # An error that says little means the same only when the same command gives it.
        every = [known for known in every if problem.specific or known.fix.goal == failure.goal]
        found += _applying(sorted(every, key=merit, reverse=True), project)
    return found


def merit(known: Known) -> tuple[bool, int, int, int, int]:
    lesson, fix = known
    return fix.shape != "edit", lesson.confidence, lesson.score, -fixes.SHAPES.index(fix.shape), lesson.last_seen


def enter(ctx: Context, trace: Trace, fix: Fix, failure: Failure, step: Step, steps_taken: int) -> Lesson | None:
    """A fix that is known keeps the example that it has, which a person may have approved."""
    same = (known for known in for_signatures(ctx, [fix.signature]) if known.fix.remedy == fix.remedy)
    known = next((known for known in same if known.lesson.project == trace.project), None)
    verified = evidence.entry("verified", trace, step)._replace(value=steps_taken)
    if known:
        return ledger.append(ctx, known.lesson, verified._replace(content=known.fix.content() | staleness.TRUSTED))
    content = fix.content() | {"audience": _audience(fix, failure), "needs": _needs(ctx, trace, fix)}
    content["located"] = fixes.names_any(failure.step.output, fix.files)
    entries = [evidence.entry("observed", trace, failure.step), verified._replace(content=content)]
    if reason := risk(fix.command):
        entries.append(evidence.entry("held", trace, step)._replace(note=f"it {reason}"))
    return ledger.record(ctx, Identity("fix", fix.key, trace.project), *entries)


def _applying(found: list[Known], project: str) -> list[Known]:
    """The project's own first, then one of each that has worked in enough others and was not given up here."""
    own = [known for known in found if known.lesson.project == project]
    tried = {known.fix.remedy for known in own}
    abroad: dict[str, list[Known]] = {}
    for known in found:
        if known.fix.remedy not in tried and known.fix.shape != "edit" and known.lesson.is_usable:
            abroad.setdefault(known.fix.remedy, []).append(known)
    travelled = [same[0] for same in abroad.values() if len(same) >= PROJECTS_TO_TRAVEL]
    return [known for known in own if known.lesson.state == "active"] + travelled


def _audience(fix: Fix, failure: Failure) -> Audience:
    words = [word.rpartition("=")[2] for part in split(fix.command) for word in (*part.env, *part.words)]
    local = any(os.path.isabs(word) or word.startswith("~") for word in (*words, *fix.files))
    installs = any(word in _SYSTEM_TOOLS or word in ("-g", "--global") for word in words)
    return "machine" if local or installs or failure.obstacle else "team"


def _needs(ctx: Context, trace: Trace, fix: Fix) -> list[str]:
    """The project's files that a fix depends on; `file#name` for a task that a file defines."""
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
