"""What a loop's failures teach: when a try is a repeat, what has been tried, and what memory advises."""

from collections.abc import Sequence

from hardwon import kinds
from hardwon.learn.failures.learner import after_step
from hardwon.lessons import relevant
from hardwon.loops import corrections, journal
from hardwon.loops.entries import Entry
from hardwon.model import lessons as model
from hardwon.model.ids import derived_id
from hardwon.model.lessons import Lesson, normalise
from hardwon.model.records import Step, Trace
from hardwon.model.text import one_line
from hardwon.parsing import signatures
from hardwon.store import ledger
from hardwon.store.context import Context

TRIES_ALLOWED = 2

_TRIES_COMPARED = 50
_TRIES_LISTED = 6
_STATED: tuple[str, ...] = ("correction", "pattern", "anti", "habit")
_ADVICE: tuple[str, ...] = (*_STATED, "fix", "dead_end")
_LESSONS = 3


def error_of(step: Entry) -> str:
    return one_line(signatures.error_line(step.result) or step.result, 160)


def same_failures(ctx: Context, trace: Trace, step: Entry) -> list[Entry]:
    """Earlier steps in which this action failed this way, since it last passed or the person was last asked."""
    after = max(journal.last_pass(ctx, trace, step), journal.last_blocker(ctx, trace))
    earlier = journal.failures_of(ctx, trace, step, after=after, limit=_TRIES_COMPARED)
    signature = _signature(step)
    return [other for other in earlier if _signature(other) == signature]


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


def learn_from(ctx: Context, trace: Trace, step: Entry, recorded: Step, earlier: Sequence[Entry]) -> list[str]:
    """Draw what lessons a new step holds, and return the advice on its error. `earlier` are its `same_failures`."""
    hints = [f"- {remark.text}" for remark in after_step(ctx, trace, recorded) if remark.to == "agent"]
    if not step.failed:
        corrections.note(ctx, trace, step)
        return hints
    if earlier:
        corrections.withdraw(ctx, trace, earlier[-1])
    found = _lessons_on_error(ctx, trace, step, _STATED)
    shown = model.Entry("shown", trace.project, trace=trace.id, step=recorded.id, note="step")
    ledger.note_shown(ctx, [lesson.id for lesson in found], shown._replace(id=derived_id("shown", trace.id)))
    return hints + [_advice(lesson) for lesson in found]


def suggestions(ctx: Context, trace: Trace, failures: Sequence[Entry]) -> list[str]:
    """Advice on the latest errors, then on their actions, then on the objective."""
    latest = failures[::-1][:_LESSONS]
    found = [lesson for step in latest for lesson in _lessons_on_error(ctx, trace, step, _ADVICE)]
    for topic in (*(step.text for step in latest), trace.description):
        found += relevant.lessons_for(ctx, topic, trace.project, _ADVICE, [], scored=False)[:_LESSONS]
    return list(dict.fromkeys(map(_advice, found)))[: 2 * _LESSONS]


def _lessons_on_error(ctx: Context, trace: Trace, step: Entry, kinds: Sequence[str]) -> list[Lesson]:
    """A lesson that names its error fits only that one, however many words another shares with it."""
    shown = {problem.signature for problem in signatures.problems(step.result)}
    return [
        lesson
        for lesson in relevant.lessons_for(ctx, error_of(step), trace.project, kinds, [], scored=False)
        if not lesson.trigger.startswith("error:")
        or signatures.signature_of_line(lesson.trigger.removeprefix("error:")) in shown
    ][:_LESSONS]


def _advice(lesson: Lesson) -> str:
    return f"- {one_line(kinds.instruction(lesson), 700)} [{lesson.id}]"


def _signature(step: Entry) -> str:
    return signatures.signature(step.result) or signatures.signature_of_line(step.result)
