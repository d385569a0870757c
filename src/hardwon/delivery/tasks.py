"""What the tools say in passing: hints after a reported step, and a loop's advice."""

from collections.abc import Sequence

from hardwon import kinds
from hardwon.delivery import shown
from hardwon.lessons import relevant
from hardwon.loops.entries import Entry
from hardwon.loops.retries import error_of
from hardwon.model.lessons import Lesson
from hardwon.model.records import Step, Trace
from hardwon.model.remarks import Remark
from hardwon.model.text import one_line
from hardwon.parsing import signatures
from hardwon.store import gate
from hardwon.store.context import Context

_PER_TOPIC = 3
_ADVICE_CHARS = 700


def hints(ctx: Context, trace: Trace, step: Step, offered: list[Remark]) -> list[str]:
    """Return what the learners `offered` after a step, less the lessons that this trace has been given."""
    return [
        gate.strict(remark.text)
        for remark in offered
        if remark.to == "agent" and (not remark.lesson or shown.first_hint(ctx, trace, step, remark.lesson))
    ]


def advice_on_failure(ctx: Context, trace: Trace, failed: Entry, recorded: Step) -> list[str]:
    """Return the stated lessons on the error of a loop's step, as a list's lines."""
    found = _on_error(ctx, trace, failed, kinds.in_section("rules"))
    shown.in_task(ctx, trace, [lesson.id for lesson in found], recorded)
    return list(map(_advice, found))


def advice_when_stuck(ctx: Context, trace: Trace, failures: Sequence[Entry]) -> list[str]:
    """Return lessons on a loop's latest errors, then on their actions, then on its objective."""
    wanted = kinds.names(lambda kind: kind.section in ("rules", "traps", "dead ends"))
    latest = failures[::-1][:_PER_TOPIC]
    found = [lesson for step in latest for lesson in _on_error(ctx, trace, step, wanted)]
    for topic in (*(step.text for step in latest), trace.description):
        found += relevant.lessons_for(ctx, topic, trace.project, wanted, [], scored=False)[:_PER_TOPIC]
    return list(dict.fromkeys(map(_advice, found)))[: 2 * _PER_TOPIC]


def _on_error(ctx: Context, trace: Trace, step: Entry, wanted: Sequence[str]) -> list[Lesson]:
    """A lesson that names its error fits only that one, however many words another shares with it."""
    errors = {problem.signature for problem in signatures.problems(step.result)}
    return [
        lesson
        for lesson in relevant.lessons_for(ctx, error_of(step), trace.project, wanted, [], scored=False)
        if not lesson.trigger.startswith("error:")
        or signatures.signature_of_line(lesson.trigger.removeprefix("error:")) in errors
    ][:_PER_TOPIC]


def _advice(lesson: Lesson) -> str:
    return f"- {one_line(gate.strict(kinds.instruction(lesson)), _ADVICE_CHARS)} [{lesson.id}]"
