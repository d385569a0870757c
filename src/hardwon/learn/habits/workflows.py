"""Sequences of a project's own tasks, such as generate, migrate, test, counted as `seq:` habits.

That an agent does a thing is no reason to tell it to, so each is held until leaving it out is seen to fail.
"""

from hardwon import kinds
from hardwon.kinds import habit_keys
from hardwon.lessons import evidence, safety
from hardwon.model.records import Step, Trace
from hardwon.parsing import commands, injection, rewrites
from hardwon.parsing.shell import Command, split
from hardwon.store import failures, fixes, ledger, lessons
from hardwon.store.context import Context

_LOOK_BACK = 8
_LONGEST = 4
_TASK_RUNNERS = ("make", "just", "task", "rake", "mise", "gradle", "gradlew", "invoke", "manage.py", "rails", "artisan")


def count(ctx: Context, trace: Trace, step: Step) -> None:
    """At a test or build that passed, count the tasks that led up to it since the last edit, failure or test."""
    *ahead, last = commands.work_in(step.action)
    recent = failures.before(ctx, trace, step, _LOOK_BACK)
    tasks: list[Command] = []
    for command in [*reversed(ahead), *_since_last_edit(recent)]:
        if commands.purpose(command) == "test" or commands.goal(command) == commands.goal(last):
            break
        if _is_own_task(command):
            tasks.insert(0, command)
    names = list(dict.fromkeys(" ".join(rewrites.head(command)) for command in (*tasks, last)))[-_LONGEST:]
    if len(names) < 2:
        return
    if any(injection.dictates(earlier.output, names[:-1]) for earlier in recent):
        return
    identity = kinds.HABIT.identity("seq:" + "->".join(names))
    entries = [evidence.entry("observed", trace, step)]
    if not lessons.find(ctx, identity):
        entries = [
            entries[0]._replace(content={"text": "Agents were seen to do so here", "source": "mined"}),
            evidence.entry("held", trace, step, "nothing shows yet that every step is needed"),
        ]
    ledger.record(ctx, identity, *entries)
    _approve_needed(ctx, trace, step)


def _since_last_edit(recent: list[Step]) -> list[Command]:
    """Return the commands that ran since the last edit or failure, newest first."""
    found: list[Command] = []
    for earlier in reversed(recent):
        if earlier.kind == "edit" or (earlier.kind == "command" and earlier.outcome == "failed"):
            break
        if earlier.kind == "command" and earlier.outcome != "rejected":
            found += reversed(commands.work_in(earlier.action))
    return found


def _is_own_task(command: Command) -> bool:
    tool, _, task = commands.goal(command).partition(" ")
    if commands.purpose(command) not in ("", "build") or tool == "git":
        return False
    defined = task and (tool in _TASK_RUNNERS or (command.words[1:2] == ("run",) and not task.startswith("run")))
    script = commands.script_of(command)
    return bool(
        defined or ("/" in script and script[0] != "/") or commands.PREPARING.intersection(commands.name_parts(task))
    )


def _approve_needed(ctx: Context, trace: Trace, step: Step) -> None:
    """Approve the held sequences in which one step is known to fail without an earlier one."""
    held = lessons.select(ctx, (trace.project,), kinds=(kinds.HABIT.name,), states=("held",))
    for habit in (habit for habit in held if kinds.annotations(habit).source == "mined"):
        goals = [commands.goal(part) for name in habit_keys.parse(habit.key).parts for part in split(name)]
        known = map(kinds.FIX.detail, fixes.for_goals(ctx, trace.project, goals))
        if any(_requires_earlier_step(fix, goals) for fix in known) and not safety.risk_of(habit):
            ledger.append(ctx, habit, evidence.entry("approved", trace, step, "a run failed when a step was left out"))


def _requires_earlier_step(fix: kinds.FixDetail, goals: list[str]) -> bool:
    """Whether the fix for one of these goals is to run first a goal that is listed before it."""
    failing, first = split(fix.failed), split(fix.command)
    if fix.shape != "first" or not failing or not first or (goal := commands.goal(failing[-1])) not in goals:
        return False
    return commands.goal(first[-1]) in goals[: goals.index(goal)]
