"""What a loop's failures teach: when a try is a repeat, what has been tried, and what at last worked."""

from collections.abc import Sequence

from hardwon.habits import wording
from hardwon.learn import commands, risk, signatures
from hardwon.learn.steps import after_step
from hardwon.loops import journal
from hardwon.loops.entries import Entry
from hardwon.model import lessons as model
from hardwon.model.ids import derived_id
from hardwon.model.lessons import Lesson, LessonKind, normalise
from hardwon.model.records import Step, Trace
from hardwon.model.text import one_line
from hardwon.recall import relevant, stated
from hardwon.store import ledger
from hardwon.store.context import Context

TRIES_ALLOWED = 2

_TRIES_COMPARED = 50
_TRIES_LISTED = 6
_LOOKS_BEFORE_A_FIX = 5
_STATED: tuple[LessonKind, ...] = ("correction", "pattern", "anti", "habit")
_ADVICE: tuple[LessonKind, ...] = (*_STATED, "fix", "dead_end")
_LESSONS = 3


def error_of(step: Entry) -> str:
    return one_line(signatures.error_line(step.result) or step.result, 160)


def same_failures(ctx: Context, trace: Trace, step: Entry) -> list[Entry]:
    """Earlier steps in which this action failed this way, since it last passed or the person was last asked."""
    after = max(journal.last_pass(ctx, trace, step), journal.last_blocker(ctx, trace))
    earlier = journal.failures_of(ctx, trace, step, after=after, limit=_TRIES_COMPARED)
    return [other for other in earlier if _signature(other) == _signature(step)]


def count_strategy(step: Entry, earlier: Sequence[Entry]) -> int:
    return sum(normalise(other.strategy) == normalise(step.strategy) for other in earlier)


def unresolved(ctx: Context, trace: Trace) -> list[Entry]:
    """The latest failures whose action has not passed since, oldest first."""
    failures = journal.failures(ctx, trace, _TRIES_COMPARED)
    return [step for step in failures if journal.last_pass(ctx, trace, step) < step.number]


def tried(failures: Sequence[Entry]) -> list[str]:
    return [
        f"- Step {step.number}: {one_line(step.text, 120)} → {error_of(step)}; strategy: {one_line(step.strategy, 160)}"
        for step in failures[-_TRIES_LISTED:]
    ]


def learn_from(ctx: Context, trace: Trace, step: Entry, recorded: Step) -> list[str]:
    """Draw what lessons a new step holds, and return the advice that memory has on its error."""
    hints = [f"- {remark.text}" for remark in after_step(ctx, trace, recorded) if remark.to == "agent"]
    if not step.failed:
        _note_correction(ctx, trace, step)
        return hints
    found = _lessons_on_error(ctx, trace, step, _STATED)
    for lesson in found:
        shown = model.Entry("shown", trace.project, trace=trace.id, step=recorded.id, note="step")
        ledger.append(ctx, lesson, shown._replace(id=derived_id("shown", trace.id)))
    return hints + [_advice(lesson) for lesson in found]


def suggestions(ctx: Context, trace: Trace, failures: Sequence[Entry]) -> list[str]:
    """Advice on the latest errors, then on their actions, then on the objective."""
    latest = failures[::-1][:_LESSONS]
    found = [lesson for step in latest for lesson in _lessons_on_error(ctx, trace, step, _ADVICE)]
    for topic in (*(step.text for step in latest), trace.description):
        found += relevant.lessons_for(ctx, topic, trace.project, _ADVICE, [])[:_LESSONS]
    return list(dict.fromkeys(map(_advice, found)))[: 2 * _LESSONS]


def _lessons_on_error(ctx: Context, trace: Trace, step: Entry, kinds: Sequence[LessonKind]) -> list[Lesson]:
    """A lesson that names its error fits only that one, however many words another shares with it."""
    shown = {problem.signature for problem in signatures.problems(step.result)}
    return [
        lesson
        for lesson in relevant.lessons_for(ctx, error_of(step), trace.project, kinds, [])
        if not lesson.trigger.startswith("error:")
        or signatures.signature_of_line(lesson.trigger.removeprefix("error:")) in shown
    ][:_LESSONS]


def _advice(lesson: Lesson) -> str:
    return f"- {one_line(wording.as_instruction(lesson), 700)} [{lesson.id}]"


def _note_correction(ctx: Context, trace: Trace, passed: Entry) -> None:
    """A failure, its strategy and the step that then passed are a correction. Looking around is not yet the fix."""
    recent = journal.steps_since(ctx, trace, passed.number - _LOOKS_BEFORE_A_FIX - 1)
    failure = next((step for step in reversed(recent) if step.failed), None)
    if not failure or not failure.strategy:
        return
    fixes = (step for step in recent if step.number > failure.number and (_is_look(failure) or not _is_look(step)))
    if next(fixes, None) != passed:
        return
    fix = f"{one_line(failure.strategy, 500)} (then passed: {one_line(passed.text, 200)})"
    cause = signatures.error_line(failure.result)
    identity, content = stated.correction(trace.project, one_line(failure.text, 200), fix, cause)
    content |= {"trigger": f"error:{cause}"} if cause else {}
    seen = model.Entry("observed", trace.project, trace=trace.id, origin="mined", content=content)
    evidence = [seen._replace(id=derived_id("healed", trace.id, identity.id))]
    if danger := risk.risk(passed.text) or risk.risk(failure.strategy):
        evidence.append(
            seen._replace(kind="held", id=derived_id("held", identity.id), note=f"it {danger}", content=None)
        )
    ledger.record(ctx, identity, *evidence)


def _signature(step: Entry) -> str:
    return signatures.signature(step.result) or signatures.signature_of_line(step.result)


def _is_look(step: Entry) -> bool:
    return not commands.work_in(step.text)
