"""Which learner sees which step. Large learners are imported on need, for a hook that has no server.

Learners return candidate remarks. `delivery` decides which of them are said.
"""

from hardwon.handoff import branches
from hardwon.model.errors import InvalidInput
from hardwon.model.events import Event
from hardwon.model.records import Json, Step, Trace
from hardwon.model.remarks import Remark
from hardwon.store import log
from hardwon.store.context import Context


def after_step(ctx: Context, trace: Trace, event: Event, step: Step) -> list[Remark]:
    """Show a conversation's new step, which may be a prompt or an answer, to the learners that it concerns."""
    if step.outcome == "rejected":
        from hardwon.learn.instructions import preferences

        return preferences.after_refusal(ctx, trace, step)
    branches.record_step(ctx, trace, step)
    if step.kind == "prompt":
        return _after_prompt(ctx, trace, step)
    if step.kind == "answer":
        from hardwon.knowledge import summaries

        summaries.keep(ctx, trace, step)
    elif event.arguments and step.outcome != "failed":
        _after_todo_tool(ctx, trace, step, event.arguments)
    if step.kind != "command":
        return []
    hints, excuses = after_command(ctx, trace, step, event.folder), _after_run(ctx, trace, event, step)
    # A failure with a known fix is better mended than excused.
    return hints if any(hint.fixes for hint in hints) else hints + excuses


def _after_run(ctx: Context, trace: Trace, event: Event, step: Step) -> list[Remark]:
    """Record a conversation's everyday commands, and say which of their failures were there before."""
    from hardwon.learn.commands import learner

    if not (found := learner.record(ctx, trace, step, event.folder, event.milliseconds)):
        return []
    from hardwon.learn.commands import prior_failures

    return prior_failures.after_runs(ctx, trace, step, found, branches.default_checked_out(ctx))


def after_command(ctx: Context, trace: Trace, step: Step, cwd: str = "") -> list[Remark]:
    """Learn from a command that a hook saw, or from any step that an agent reported itself."""
    from hardwon.learn.failures import learner
    from hardwon.parsing import commands, reported_steps

    step = reported_steps.understood(trace, step)
    if step.kind != "command" or step.outcome == "rejected":
        return []
    remarks = learner.after_command(ctx, trace, step, cwd)
    work = commands.work_in(step.action)
    if work and (step.outcome != "passed" or commands.purpose(work[-1]) == "lint"):
        from hardwon.learn.failures import lint_rules

        lint_rules.count(ctx, trace, step)
    if work and step.outcome == "passed" and commands.purpose(work[-1]) in ("test", "build"):
        from hardwon.learn.habits import workflows

        workflows.count(ctx, trace, step)
    return remarks


def at_start(ctx: Context, trace: Trace) -> None:
    from hardwon.learn.instructions import paths

    paths.flag_missing(ctx, trace.project)


def at_stop(ctx: Context, trace: Trace) -> None:
    """Learn from the turn's rejected commands, now that it is known what followed them."""
    from hardwon.store import refusals

    if refusals.rejected_commands(ctx, trace.id, limit=1):
        from hardwon.learn.instructions import vetoes

        vetoes.learn(ctx, trace)


def _after_prompt(ctx: Context, trace: Trace, step: Step) -> list[Remark]:
    from hardwon.handoff import notes
    from hardwon.learn.instructions import preferences

    # A prompt also ends a turn, and may give the reason for a rejection.
    at_stop(ctx, trace)
    remarks = preferences.after_prompt(ctx, trace, step)
    is_statement = any(remark.to == "person" for remark in remarks)
    return remarks if is_statement else remarks + notes.at_prompt(ctx, trace, step, _open_todos)


def _open_todos(ctx: Context, trace: Trace) -> list[str]:
    # Few prompts get a note, and the others are spared this import.
    from hardwon.loops import summary

    return summary.open_todos(ctx, trace)


def _after_todo_tool(ctx: Context, trace: Trace, step: Step, arguments: Json) -> None:
    """Store the client's to-do list, and mirror it into the conversation's loop."""
    from hardwon.handoff import todos

    if todos.update(ctx, trace, step, arguments) and not ctx.remote:
        from hardwon.loops import plan
        from hardwon.store.todos import open_items

        try:
            plan.set_plan(ctx, trace, trace.description, open_items(ctx, trace.id))
        except (InvalidInput, OSError) as error:  # a loop that cannot be written must not cost the step
            log.trouble(ctx.settings.home, "plan", error)


def judged(step: Step) -> Step:
    """Return the step with the outcome that its output shows, which may differ from what the client reported."""
    if step.kind != "command" or step.outcome == "rejected" or (step.outcome == "failed" and step.exit_code is None):
        return step
    if step.outcome == "unknown" and not step.output:
        return step
    from hardwon.parsing.outcomes import judge

    return step._replace(outcome=judge(step.action, step.output, 0 if step.outcome == "passed" else step.exit_code))
