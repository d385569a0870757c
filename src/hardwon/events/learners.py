"""Which subject is asked at which moment. Each is imported only when its moment comes."""

from hardwon.events import moments
from hardwon.model.events import Event
from hardwon.model.records import Step, Trace
from hardwon.model.remarks import Remark
from hardwon.store.context import Context


def judged(step: Step) -> Step:
    """The step with the outcome that its output shows, where that differs from what the client reported."""
    if step.kind != "command" or step.outcome == "rejected" or (step.outcome == "failed" and step.exit_code is None):
        return step
    if step.outcome == "unknown" and not step.output:
        return step
    from hardwon.parsing.outcomes import judge

    return step._replace(outcome=judge(step.action, step.output, 0 if step.outcome == "passed" else step.exit_code))


def after_step(ctx: Context, trace: Trace, event: Event, step: Step) -> list[Remark]:
    """Learn from a step that is new."""
    remarks = moments.after_step(ctx, trace, step, event.arguments)
    return after_command(ctx, trace, step) + remarks if step.kind == "command" else remarks


def after_command(ctx: Context, trace: Trace, step: Step) -> list[Remark]:
    """Learn from a command that a hook saw, or from any step that an agent reported itself."""
    from hardwon.learn.failures import learner

    return learner.after_step(ctx, trace, step)


def at_stop(ctx: Context, trace: Trace) -> None:
    moments.at_stop(ctx, trace)
