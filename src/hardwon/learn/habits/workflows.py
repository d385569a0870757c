"""Sequences of a project's own tasks, such as generate, migrate, test, counted as `seq:` habits.

That an agent does a thing is no reason to tell it to, so each is held until leaving it out is seen to fail.
"""

from hardwon.kinds import habit_keys
from hardwon.lessons import evidence, safety
from hardwon.model.lessons import Identity
from hardwon.model.records import Step, Trace
from hardwon.parsing import commands, injection, rewrites
from hardwon.parsing.shell import Command, split
from hardwon.store import failures, ledger, lessons
from hardwon.store.context import Context

_LOOK_BACK = 8
_LONGEST = 4
_TASK_RUNNERS = ("make", "just", "task", "rake", "mise", "gradle", "gradlew", "invoke", "manage.py", "rails", "artisan")


def count(ctx: Context, trace: Trace, step: Step) -> None:
    """At a test or build that passed: the tasks that led up to it, back to the last edit, failure or test."""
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
    identity = Identity("habit", "seq:" + "->".join(names))
    entries = [evidence.entry("observed", trace, step)]
    if not lessons.find(ctx, identity):
        entries = [
            entries[0]._replace(content={"text": "It is this project's routine", "source": "mined"}),
            evidence.entry("held", trace, step, "leaving a step out has not been seen to fail"),
        ]
    ledger.record(ctx, identity, *entries)
    _release(ctx, trace, step)


def _since_last_edit(recent: list[Step]) -> list[Command]:
    """Newest first."""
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


def _release(ctx: Context, trace: Trace, step: Step) -> None:
    """Approve the held sequences in which one step is known to fail without an earlier one."""
    from hardwon.learn.failures import catalogue

    held = lessons.select(ctx, (trace.project,), kinds=("habit",), states=("held",))
    for habit in (habit for habit in held if habit.detail.get("source") == "mined"):
        goals = [commands.goal(part) for name in habit_keys.parse(habit.key).parts for part in split(name)]
        known = catalogue.to_run_first(ctx, trace.project, goals)
        needed = any(
            commands.goal(fix.working) in goals[: goals.index(fix.goal)] for _, fix in known if fix.goal in goals
        )
        if needed and not safety.risk_of(habit):
            ledger.append(ctx, habit, evidence.entry("approved", trace, step, "leaving a step out was seen to fail"))
