"""Recording the runs of everyday commands: which job each does, where it ran, and how it ended."""

import posixpath
import re

from hardwon.learn.commands import task_files, verdicts
from hardwon.model import clock
from hardwon.model.records import Job, Step, Trace
from hardwon.parsing import commands, effects, jobs, reports, risk
from hardwon.parsing.outcomes import ends, plain
from hardwon.parsing.shell import Command, split, unquote
from hardwon.store import gate, runs, shells
from hardwon.store.checkouts import Checkouts, is_absolute
from hardwon.store.context import Context
from hardwon.store.runs import Run

_MOST_PER_LINE = 8
_ADVICE_CHARS = 200
_NOT_PORTABLE = r"[`\n]|\$(?!\{?(?:HOME|PATH|PWD)\b)[\w({]|\[REDACTED|/tmp\b|worktrees/|/(?:Users|home)/|\.\./\.\./\.\."


def record(ctx: Context, trace: Trace, step: Step, folder: str, milliseconds: int = 0) -> list[Run]:
    """Store and return the runs in a command step. `folder` is the shell's, and `milliseconds` the whole line's."""
    parts = split(step.action)
    candidates = [n for n, part in enumerate(parts) if jobs.may_have_job(part)][:_MOST_PER_LINE]
    if not candidates or not trace.project or not ctx.place:
        return []
    output = plain(ends(step.output))
    start = shells.start_of(ctx, trace, step, folder)
    folders = list(shells.of_each(ctx, parts, start.folder))
    is_alone = len(commands.work_in(step.action)) == 1
    named = {n: _job(ctx, trace, parts[n], folders[n], output if len(candidates) == 1 else "") for n in candidates}
    if not (found := {n: job for n, job in named.items() if job}):
        return []
    checkouts, recorded = Checkouts(ctx, trace.project, ctx.place.folder), []
    for n, outcome in verdicts.of_line(step, output, parts, found).items():
        # A recording may name no folder at all.
        if not (place := checkouts.split(folders[n]) if ctx.place.folder else ("", folders[n].strip("."))):
            continue
        setting = [_portable(part, checkouts, place[1]).text for part in parts[:n] if commands.sets_up(part)]
        command = _portable(parts[n], checkouts, place[1])
        scope = jobs.scope_of(command, found[n])
        advice = " && ".join([*setting, command._replace(words=scope.general).text])
        is_fit = start.is_sure and _is_fit(advice, scope, " && ".join([*setting, command.text]), output)
        run = Run(
            *(step.id, n, trace.id, step.number, trace.project, step.time, place[0], found[n], place[1]),
            package=scope.package,
            tool=jobs.tool_of(command),
            command=checkouts.without_roots(command.text),
            advice=advice if is_fit else "",
            selection="\n".join(scope.selection),
            outcome=outcome,
            milliseconds=min(max(milliseconds, 0) or reports.milliseconds(output), clock.DAY) if is_alone else 0,
            needs="" if ctx.remote else task_files.need_of(command, *place),
        )
        runs.add(ctx, run)
        recorded.append(run)
    return recorded


def _job(ctx: Context, trace: Trace, command: Command, folder: str, output: str) -> Job | None:
    """Return a command's job. A clear name decides; otherwise the project's task files, then the output, then habit."""
    if len(tasks := jobs.each_task(command)) > 1 and (job := jobs.combined(filter(None, map(jobs.by_name, tasks)))):
        return job
    named = jobs.by_name(command)
    if named and not jobs.is_vague(command):
        # As with `zig build test`.
        is_test = named == "build" and "test" in command.words and reports.job_shown(output) == "test"
        return "test" if is_test else named
    defined: set[Job] = set()
    if not ctx.remote and (jobs.task_of(command) or commands.script_of(command)):
        defined = task_files.jobs_of(command, folder)
    shown = reports.job_shown(output)
    earlier = [] if defined else runs.of_tool(ctx, trace.project, jobs.tool_of(command), 10)
    # One run's output may show only a part of what a task does.
    if named and any(run.job == "checks" for run in earlier):
        return "checks"
    done = defined or jobs.by_script(reports.echoed_script(output))
    if job := jobs.combined([*done, "test"] if shown == "test" else done):
        return "checks" if job == "test" and named and not defined else job
    general = " ".join(jobs.scope_of(command, "test").general)
    return next((run.job for run in earlier if run.advice.endswith((general, command.text))), named or shown)


def _portable(command: Command, checkouts: Checkouts, folder: str) -> Command:
    """Return the command without a time limit, and with the project's paths relative to the folder that it runs in."""

    def relative(word: str) -> str:
        name, equals, path = word.rpartition("=")
        if not is_absolute(unquote(path)) or not (found := checkouts.split(unquote(path))):
            return word
        inside = posixpath.relpath(f"/{found[1]}", f"/{folder}")
        return name + equals + path.replace(unquote(path), inside)

    words = command.words
    if words[0] == "time":
        words = words[1:]
    elif words[0] in ("timeout", "gtimeout") and words[2:] and words[1][0].isdecimal():
        words = words[2:]
    return Command(tuple(map(relative, words)) or command.words, tuple(map(relative, command.env)))


def _is_fit(advice: str, scope: jobs.Scope, line: str, output: str) -> bool:
    """Whether a command may be recommended: it is short and harmless, and works in any checkout."""
    reaches_out = any(is_absolute(word) for word in (*scope.general[1:], *scope.selection))
    if len(advice) > _ADVICE_CHARS or reaches_out or re.search(_NOT_PORTABLE, advice):
        return False
    if gate.strict(advice) != advice:
        return False
    # A program whose name says nothing may have shown by its output what it does.
    danger = risk.risk(line)
    return not danger or (danger == effects.UNKNOWN and reports.job_shown(output) is not None)
