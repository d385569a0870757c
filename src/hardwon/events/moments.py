"""What continuity does at each moment of a conversation. A part is imported only when it has work to do."""

from hardwon.handoff import branch_spans
from hardwon.model.records import Json, Step, Trace
from hardwon.model.remarks import Remark
from hardwon.store.context import Context


def after_step(ctx: Context, trace: Trace, step: Step, arguments: Json | None) -> list[Remark]:
    """For each new step, prompts and answers too. `arguments` is the input of a to-do tool."""
    if step.kind == "prompt":
        return _after_prompt(ctx, trace, step)
    if step.outcome == "rejected":
        from hardwon.learn.instructions import preferences

        preferences.note_candidates(ctx, trace, step, step.output)
        return []
    branch_spans.extend(ctx, trace, step)
    if step.kind == "answer":
        from hardwon.knowledge import summaries

        summaries.keep(ctx, trace, step)
    elif arguments and step.outcome != "failed":
        from hardwon.handoff import todos

        todos.mirror(ctx, trace, step, arguments)
    return []


def at_stop(ctx: Context, trace: Trace) -> None:
    _learn_from_rejections(ctx, trace)


def _after_prompt(ctx: Context, trace: Trace, step: Step) -> list[Remark]:
    from hardwon.handoff import notes
    from hardwon.learn.instructions import preferences

    branch_spans.extend(ctx, trace, step)
    _learn_from_rejections(ctx, trace)
    return preferences.hear(ctx, trace, step) or notes.at_prompt(ctx, trace, step)


def _learn_from_rejections(ctx: Context, trace: Trace) -> None:
    sql = "SELECT 1 FROM steps WHERE trace = :trace AND outcome = 'rejected' AND kind = 'command' LIMIT 1"
    if ctx.db.one(sql, trace=trace.id):
        from hardwon.learn.instructions import vetoes

        vetoes.learn(ctx, trace)
