"""What a person typed, as prompts or on refusing a call. What one agent tells another is left out."""

from hardwon.model.records import Step
from hardwon.store import traces
from hardwon.store.context import Context


def typed_live(ctx: Context, conversations: list[str], limit: int) -> list[Step]:
    """Return these conversations' refusals, and their prompts that a hook saw, newest first."""
    return traces.steps_where(
        ctx,
        "trace IN :traces AND ((outcome = 'rejected' AND output <> '') OR (kind = 'prompt' AND agent = ''"
        " AND NOT EXISTS (SELECT 1 FROM sightings WHERE step = steps.id AND hook_stamp = '')))"
        " ORDER BY time DESC LIMIT :limit",
        traces=conversations,
        limit=limit,
    )


def in_project(ctx: Context, project: str, conversations: int) -> list[Step]:
    """Return the prompts and refusals of a project's latest conversations, newest first."""
    return traces.steps_where(
        ctx,
        "trace IN (SELECT id FROM traces WHERE project = :project AND kind = 'conversation'"
        " ORDER BY updated DESC LIMIT :most)"
        " AND ((kind = 'prompt' AND agent = '') OR (outcome = 'rejected' AND output <> '')) ORDER BY time DESC",
        project=project,
        most=conversations,
    )


def short_ones_elsewhere(ctx: Context, project: str, trace: str, conversations: int) -> list[tuple[str, str]]:
    """Return the trace and the text of the short prompts in a project's other recent conversations."""
    return ctx.db.all(
        "SELECT trace, action FROM steps WHERE kind = 'prompt' AND agent = '' AND length(action) < 600 AND trace IN"
        " (SELECT id FROM traces WHERE project = :project AND id <> :trace ORDER BY updated DESC LIMIT :most)",
        project=project,
        trace=trace,
        most=conversations,
    )


def step_before(ctx: Context, step: Step) -> Step | None:
    """Return the step of the same conversation that came last before this one."""
    clauses = "trace = :trace AND number < :number AND number >= :number - 8 ORDER BY time DESC, number DESC LIMIT 1"
    return next(iter(traces.steps_where(ctx, clauses, trace=step.trace, number=step.number)), None)
