"""Guards: a command that is known to fail is declined once, with the fix as the reason. Nothing is ever rewritten."""

from hardwon import kinds
from hardwon.delivery import shown
from hardwon.learn.failures import failed_step, fixes, hints, staleness, verification
from hardwon.learn.failures.fixes import StoredFix
from hardwon.model.errors import Refused
from hardwon.model.lessons import Entry, Lesson
from hardwon.model.records import GLOBAL, Step, Trace
from hardwon.model.remarks import Remark
from hardwon.model.text import one_line
from hardwon.parsing import commands
from hardwon.parsing.shell import Command, split
from hardwon.store import failures, ledger, lessons
from hardwon.store.context import Context, Scope

_INSIST = "To run it anyway, send it again."
_NO_STEP = 2**31 - 1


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


def reason_to_decline(ctx: Context, trace: Trace, step: Step) -> Remark | None:
    """Return why a step that is about to run is declined. A guard declines once for each agent of a conversation."""
    if step.kind != "command":
        return None
    # All that object do so at once, or the retry would meet the next of them.
    reasons = [
        reason
        for lesson in lessons.guarded(ctx, (trace.project, GLOBAL))
        if (reason := _reason(ctx, trace, step, lesson)) and shown.first_refusal(ctx, trace, step.agent, lesson.id)
    ]
    # It names no lesson, since they are on record as shown already.
    return Remark(" ".join([*reasons, _INSIST])) if reasons else None


def _reason(ctx: Context, trace: Trace, step: Step, lesson: Lesson) -> str:
    parts = split(step.action)
    if not (fix := fixes.of(lesson)):
        stated = any(_starts_with(part, lesson.trigger.partition(":")[2]) for part in parts)
        return f"Declined once: {one_line(lesson.text, hints.LONGEST - 60)}" if stated else ""
    for n, part in enumerate(parts):
        # A program that is missing is so whatever it is asked to do.
        is_meant = commands.goal(part) == fix.goal or fix.error == f"{''.join(part.words[:1])}: command not found"
        if not is_meant or not _would_fail(ctx, trace, step, fix, parts[: n + 1]):
            continue
        proposal = fix.proposal(failed_step.Failure(step, part, ()))
        if proposal and staleness.may_be_said(ctx, trace, lesson):
            opening = f'Declined once, since it is known to fail with "{one_line(fix.error, 70)}":'
            return hints.hint(ctx, trace, StoredFix(lesson, fix), proposal, opening).text
    return ""


def _would_fail(ctx: Context, trace: Trace, step: Step, fix: fixes.Fix, line: tuple[Command, ...]) -> bool:
    """`line` ends with the command in question."""
    if fix.replaces_joints:
        return any(part.joint == "&&" for part in line)
    if fix.folder:
        return not any(part.words[:1] == ("cd",) for part in line)
    if fix.shape == "instead":
        # By another path, or after a setting such as an activation, it may be another program.
        is_set_up = any(map(commands.sets_up, line))
        return line[-1].words[0] == fix.failing.words[0] and not is_set_up and not fix.rewrite.is_applied(line[-1])
    recent = verification.since_last_edit(failures.before(ctx, trace, step._replace(number=_NO_STEP)))
    done = [*line, *(part for earlier in recent if earlier.kind == "command" for part in split(earlier.action))]
    return not verification.has_been_run(fix, done)


def _starts_with(command: Command, named: str) -> bool:
    wanted = tuple(word for part in split(named)[:1] for word in part.words)
    return bool(wanted) and (command.words[: len(wanted)] == wanted or commands.goal(command) == named)
