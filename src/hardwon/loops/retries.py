"""A loop's failures: when a try is a repeat, what has been tried, and the corrections that they teach."""

from collections.abc import Sequence

from hardwon.loops import corrections, journal
from hardwon.loops.entries import Entry
from hardwon.model.lessons import normalise
from hardwon.model.records import Trace
from hardwon.model.text import one_line
from hardwon.parsing import signatures
from hardwon.store.context import Context

TRIES_ALLOWED = 2

_TRIES_COMPARED = 50
_TRIES_LISTED = 6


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


def learn_from(ctx: Context, trace: Trace, step: Entry, earlier: Sequence[Entry]) -> None:
    """Keep or withdraw the correction that a new step shows. `earlier` are its `same_failures`."""
    if not step.failed:
        corrections.note(ctx, trace, step)
    elif earlier:
        corrections.withdraw(ctx, trace, earlier[-1])


def _signature(step: Entry) -> str:
    return signatures.signature(step.result) or signatures.signature_of_line(step.result)
