"""A failure, its strategy and the step that then passed, kept as a correction of the loop's project."""

from collections.abc import Sequence

from hardwon.lessons import statements
from hardwon.loops import journal
from hardwon.loops.entries import Entry
from hardwon.model import lessons as model
from hardwon.model.ids import derived_id
from hardwon.model.records import Trace
from hardwon.model.text import one_line
from hardwon.parsing import advice, commands, signatures
from hardwon.store import ledger, lessons
from hardwon.store.context import Context

_LOOKS_BEFORE_A_FIX = 5


def note(ctx: Context, trace: Trace, passed: Entry) -> None:
    """Record the correction that this step completes, if it does."""
    recent = journal.steps_since(ctx, trace, passed.number - _LOOKS_BEFORE_A_FIX - 1)
    failure = next((step for step in reversed(recent) if step.failed), None)
    if not failure or not failure.strategy or _remedy(failure, recent) != passed:
        return
    identity, content = _statement(trace, failure, passed)
    seen = model.Entry("observed", trace.project, trace=trace.id, origin="mined")
    evidence = [seen._replace(id=derived_id("healed", trace.id, identity.id), content=content)]
    if danger := advice.risk_of_step(passed.text, failure.text) or advice.risk_in(failure.strategy):
        evidence.append(seen._replace(kind="held", id=derived_id("held", identity.id), note=f"it {danger}"))
    ledger.record(ctx, identity, *evidence)


def withdraw(ctx: Context, trace: Trace, failure: Entry) -> None:
    """This failure has come back, so the step that passed after it was no cure. Other loops' evidence stands."""
    remedy = _remedy(failure, journal.steps_since(ctx, trace, failure.number))
    if remedy and (lesson := lessons.find(ctx, _statement(trace, failure, remedy).identity)):
        verdict = model.Entry("refuted", trace.project, trace=trace.id, origin="mined", note="the failure came back")
        kinds: list[model.EntryKind] = ["refuted"] if lesson.confidence > 1 else ["refuted", "retired"]
        ledger.append(ctx, lesson, *(verdict._replace(kind=kind, id=derived_id(kind, trace.id)) for kind in kinds))


def _remedy(failure: Entry, steps: Sequence[Entry]) -> Entry | None:
    """The step that passed next. Looking around is not yet the fix, unless it was a look that failed."""
    later = [step for step in steps if step.number > failure.number]
    for step in later[: _LOOKS_BEFORE_A_FIX + 1]:
        if step.failed:
            break
        if commands.work_in(step.text) or not commands.work_in(failure.text):
            return step
    return None


def _statement(trace: Trace, failure: Entry, remedy: Entry) -> statements.Statement:
    fix = f"{one_line(failure.strategy, 500)} (then passed: {one_line(remedy.text, 200)})"
    cause = signatures.error_line(failure.result)
    statement = statements.correction(trace.project, one_line(failure.text, 200), fix, cause)
    return statement._replace(content=statement.content | ({"trigger": f"error:{cause}"} if cause else {}))
