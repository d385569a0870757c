"""Guards: checks that come from a fix. A command that is known to fail is declined once, with the fix as reason."""

from hardwon import kinds
from hardwon.learn.failures import fixes, hints, prediction
from hardwon.model.errors import Refused
from hardwon.model.lessons import Entry, Lesson
from hardwon.model.records import Step, Trace
from hardwon.model.text import one_line
from hardwon.parsing import commands, rewrites
from hardwon.parsing.shell import Command, split
from hardwon.store import ledger, lessons
from hardwon.store.context import Context, Scope


def candidates(ctx: Context, scope: Scope) -> list[Lesson]:
    """Those with a guard first."""
    return sorted(filter(can_guard, lessons.select(ctx, scope)), key=lambda lesson: not lesson.guard)


def switch(ctx: Context, lesson: Lesson, on: bool) -> Lesson:
    if on and lesson.state != "active":
        raise Refused(f"{lesson.id} is {lesson.state}, so it cannot guard anything. See `hardwon review`.")
    if on and not can_guard(lesson):
        raise Refused(f"{lesson.id} names no command to decline. `hardwon guard` lists the lessons that do.")
    if bool(lesson.guard) == on:
        return lesson
    return ledger.append(ctx, lesson, Entry("edited", lesson.project, content={"guard": int(on)}))


def can_guard(lesson: Lesson) -> bool:
    return lesson.trigger.startswith("command:") and kinds.FIX.detail(lesson).shape != "edit"


def command_of(lesson: Lesson) -> str:
    """Return how the guarded command begins, as it was typed. A trigger leaves out words such as `run`."""
    fix = fixes.of(lesson)
    return (fix and " ".join(rewrites.head(fix.failing))) or lesson.trigger.partition(":")[2]


def objection(ctx: Context, trace: Trace, step: Step, lesson: Lesson) -> str:
    """Return why a guarded lesson objects to a command that is about to run, or ""."""
    if fixes.of(lesson):
        return prediction.objection(ctx, trace, step, lesson)
    stated = any(_starts_with(part, lesson.trigger.partition(":")[2]) for part in split(step.action))
    return f"Declined once: {one_line(lesson.text, hints.LONGEST - 60)}" if stated else ""


def _starts_with(command: Command, named: str) -> bool:
    wanted = tuple(word for part in split(named)[:1] for word in part.words)
    return bool(wanted) and (command.words[: len(wanted)] == wanted or commands.goal(command) == named)
