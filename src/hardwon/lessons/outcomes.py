"""Ending a task, whose outcome counts for or against the lessons that it was given."""

from hardwon.model import clock
from hardwon.model.errors import Refused
from hardwon.model.ids import derived_id
from hardwon.model.lessons import Entry
from hardwon.model.records import Trace, TraceOutcome
from hardwon.store import ledger, lessons, traces
from hardwon.store.context import Context

_WORTH = {"success": 100, "partial": 50, "failure": 0}


def close(ctx: Context, trace: Trace, outcome: TraceOutcome, summary: str) -> tuple[Trace, bool]:
    """End a task. Returns its trace, and whether this call ended it."""
    if trace.kind == "conversation":
        raise Refused(f"{trace.id} is a conversation, which has no outcome. Give the tid that mem_start_task returned.")
    with ctx.db.write(project=trace.project):
        trace = traces.require(ctx, trace.id)
        if trace.outcome == outcome:
            return trace, False
        if trace.outcome:
            raise Refused(
                f"The task {trace.id} has already ended in {trace.outcome}. Start a new one for further work."
            )
        trace = traces.save(ctx, trace._replace(outcome=outcome, summary=summary, ended=clock.now()))
        verdict = Entry("outcome", trace.project, _WORTH[outcome], trace.id, id=derived_id("outcome", trace.id))
        briefed = dict.fromkeys(entry.lesson for entry in ledger.in_trace(ctx, trace.id, ["shown"]))
        for lesson in lessons.many(ctx, list(briefed)):
            ledger.append(ctx, lesson, verdict)
    return trace, True
