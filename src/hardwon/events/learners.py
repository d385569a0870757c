"""Which subject is asked at which moment. Each is imported only when its moment comes."""

from hardwon.delivery import budget, selection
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


def before_step(ctx: Context, trace: Trace, step: Step) -> Remark | None:
    """Why the call should be declined, if it should."""
    from hardwon.delivery import guards

    return guards.verdict(ctx, trace, step)


def after_step(ctx: Context, trace: Trace, event: Event, step: Step) -> list[Remark]:
    """Learn from a step that is new."""
    remarks = moments.after_step(ctx, trace, step, event.arguments)
    if step.kind != "command":
        return remarks
    from hardwon.learn.failures import learner

    return learner.after_step(ctx, trace, step) + remarks


def at_stop(ctx: Context, trace: Trace) -> None:
    moments.at_stop(ctx, trace)


def advice(ctx: Context, trace: Trace, event: Event, new: list[Step]) -> list[Remark]:
    """What is worth working out only when someone may hear it."""
    if event.moment in ("start", "resume", "compaction"):
        return budget.fit(_sections(ctx, trace, event), ctx.settings.briefing_chars)
    if event.moment == "prompt" and new:
        return selection.relevant(ctx, trace, event)
    return []


def _sections(ctx: Context, trace: Trace, event: Event) -> list[list[Remark]]:
    from hardwon.learn.failures.traps import sections
    from hardwon.loops import summary

    branch = event.place.branch if event.place else ""
    asked_for = moments.at_start(ctx, trace, compacted=event.moment == "compaction")
    return [
        selection.standing_rules(ctx, trace, event.client),
        [] if ctx.remote else summary.reminders(ctx, trace.project, branch),
        *selection.without_stated(ctx, event.client, [asked_for, *sections(ctx, trace)]),
    ]
