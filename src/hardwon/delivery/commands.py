"""The commands that work in a project, as the briefing, a tool's result and `ask` tell them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from hardwon import kinds
from hardwon.exchange.rules.stated import loaded_texts
from hardwon.learn.commands import working
from hardwon.learn.commands.working import WorkingCommand
from hardwon.model import clock
from hardwon.model.records import GLOBAL, Job, Json
from hardwon.model.remarks import Remark
from hardwon.store import checks, lessons, runs
from hardwon.store.context import Context, around
from hardwon.store.runs import Run

if TYPE_CHECKING:
    from hardwon.knowledge.ask.quotes import Quote

HEADING = "Commands that work here (usual time, last passed)"
_LABELS = {
    "test": "All tests",
    "checks": "All checks",
    "lint": "Lint",
    "types": "Types",
    "format": "Format",
    "build": "Build",
    "setup": "Set-up",
    "run": "Run the program",
}
_NEW_CHECKOUT = "Set-up, not yet seen in this checkout"
_WARNS_FOR = 14 * clock.DAY


def for_briefing(ctx: Context, project: str, client: str, folder: str) -> list[Remark]:
    """Return the commands that the client's rule files do not give, and a notice for any there that keeps failing."""
    root = ctx.place.folder if ctx.place else ""
    known = working.of_project(ctx, project, folder.removeprefix(root).replace("\\", "/").strip("/"))
    if not known.working and not known.failing:
        return []
    rules = "" if ctx.remote else "\n".join(loaded_texts(ctx, client))
    is_new = bool(root) and not runs.has_passed_in(ctx, project, root.replace("\\", "/"))
    allowed = _allowed(ctx, project, known.working)
    news = [one for one in allowed if not _states(rules, one.command.partition(" <")[0], narrow="<" in one.command)]
    if is_new:
        news = [one for one in allowed if one.job == "setup"] + [one for one in news if one.job != "setup"]
    lines: dict[str, list[str]] = {}
    for one in news:
        lines.setdefault(_NEW_CHECKOUT if is_new and one.job == "setup" else label(one), []).append(described(one))
    told = [Remark(f"{name}: {'; '.join(each)}", heading=HEADING, key=name) for name, each in lines.items()]
    stale = [run for run in known.failing if clock.now() - run.time < _WARNS_FOR and _states(rules, run.tool)]
    return told + [_notice(run, known.working) for run in stale]


def as_data(ctx: Context, project: str) -> list[Json]:
    """Return a project's commands for a tool's result or a report."""
    return [
        {
            "purpose": label(one).lower(),
            "command": one.command,
            "folders": [folder or "." for folder in one.folders],
            **({"seconds": round(one.milliseconds / 1000, 1)} if one.milliseconds else {}),
            "last_passed": clock.iso(one.last_passed)[:10],
        }
        for one in _allowed(ctx, project, working.of_project(ctx, project).working)
    ]


def as_quotes(ctx: Context, project: str, jobs: Sequence[Job]) -> "list[Quote]":
    """Return the briefing's commands for these jobs, each as a quote of its last pass."""
    from hardwon.knowledge.ask.quotes import Quote

    known = _allowed(ctx, project, working.of_project(ctx, project).working) if jobs else []
    return [
        Quote(one.step, one.last_passed, "the agent ran", one.command, project)._replace(
            remark=f"{label(one).lower()}; passed in {_places(one)}"
        )
        for job in jobs
        for one in known
        if one.job == job
    ]


def label(one: WorkingCommand) -> str:
    if one.job == "test" and one.is_narrow:
        return "One test" if "<" in one.command else "Usual tests"
    return _LABELS[one.job]


def described(one: WorkingCommand) -> str:
    """Return a command with its folders, unless it runs only at the root, its usual time and its date."""
    seconds = max(1, round(one.milliseconds / 1000))
    took = "" if not one.milliseconds else f"{seconds} s, " if seconds < 120 else f"{round(seconds / 60)} min, "
    return (
        f"`{one.command}`{f' in {_places(one)}' if any(one.folders) else ''} ({took}{clock.iso(one.last_passed)[:10]})"
    )


def _places(one: WorkingCommand) -> str:
    *others, last = (f"{folder}/" if folder else "the root" for folder in one.folders)
    return f"{', '.join(others)} and {last}" if others else last


def _notice(failing: Run, known: list[WorkingCommand]) -> Remark:
    instead = next((f" `{one.command}` works." for one in known if one.job == failing.job), "")
    text = f"Your rule files name `{failing.tool}`, which keeps failing (last on {clock.iso(failing.time)[:10]})."
    return Remark(text + instead, to="person")


def _allowed(ctx: Context, project: str, known: list[WorkingCommand]) -> list[WorkingCommand]:
    """Leave out the commands that the person has refused, or that a check of theirs forbids."""
    if not known:
        return []
    forbidden = [veto.key for veto in lessons.select(ctx, around(project), kinds=(kinds.VETO.name,))]
    for lesson, check in checks.enforced(ctx, "never_run"):
        forbidden += check.never_run if lesson.project in (project, GLOBAL) and not check.on_branch else ()
    return [one for one in known if not any(_runs(one.command, pattern) for pattern in forbidden)]


def _runs(command: str, pattern: str) -> bool:
    # Most patterns are about another program, and the hook is spared the parser.
    if not any(word in command for word in pattern.split()[:1]):
        return False
    from hardwon.parsing import command_patterns, shell

    return any(
        command_patterns.matches(pattern, part)
        for part in shell.simple_commands(command.replace("<", "").replace(">", ""))
    )


def _states(rules: str, command: str, *, narrow: bool = False) -> bool:
    """Whether rule files give this command: not as part of a longer one, and with an operand only if `narrow`."""
    if command not in rules:
        return False
    from hardwon.parsing.launchers import program_index

    for line in rules.splitlines():
        for span in line.split("`") if command in line else ():
            before, found, after = span.partition(command)
            if not found or before[-1:].strip() or after[:1].strip(" \t.,;)"):
                continue
            words = before.split()[-3:]
            is_launched = any(program_index([*words[n:], "x"]) == len(words) - n for n in range(len(words)))
            operands = [word for word in after.partition("#")[0].split() if any(mark in word[:-1] for mark in "/<.:")]
            if not is_launched and bool(operands) == narrow:
                return True
    return False
