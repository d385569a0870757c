"""The failures on record, and the steps around them. A failure pairs only with steps of its own agent."""

from hardwon.model.records import Step, Trace
from hardwon.parsing import reported_steps
from hardwon.store import traces
from hardwon.store.context import Context

WINDOW = 30
"""After this many of its agent's steps, a failure is taken to have been abandoned."""

_MOST_OPEN = 8
_SHARED_WITH = 4
"""Room in a trace's numbering for the steps of subagents that run at the same time."""


def add(ctx: Context, trace: Trace, step: Step, *, error: str, goal: str, obstacle: str) -> None:
    place = {"step": step.id, "trace": trace.id, "project": trace.project, "agent": step.agent, "number": step.number}
    ctx.db.insert(
        "failures", place | {"time": step.time, "error": error, "goal": goal, "obstacle": obstacle, "recovery": 0}
    )


def still_open(ctx: Context, step: Step) -> dict[int, str]:
    """The failures before this step that its agent has not got past: each one's number and goal."""
    rows = ctx.db.all(
        "SELECT number, goal FROM failures WHERE trace = :trace AND number < :number AND number >= :oldest"
        " AND agent = :agent AND recovery = 0 ORDER BY number DESC LIMIT :most",
        trace=step.trace,
        number=step.number,
        oldest=step.number - _SHARED_WITH * WINDOW,
        agent=step.agent,
        most=_MOST_OPEN,
    )
    return dict(rows)


def close(ctx: Context, failed: Step, steps_taken: int) -> None:
    ctx.db.execute("UPDATE failures SET recovery = :steps WHERE step = :step", steps=steps_taken, step=failed.id)


def before(ctx: Context, trace: Trace, step: Step, limit: int = WINDOW) -> list[Step]:
    """What the same agent did last, oldest first."""
    newest_first = traces.steps_where(
        ctx,
        "trace = :trace AND number < :number AND agent = :agent"
        " AND kind NOT IN ('prompt', 'answer') ORDER BY number DESC LIMIT :limit",
        trace=trace.id,
        number=step.number,
        agent=step.agent,
        limit=limit,
    )
    return [reported_steps.understood(trace, earlier) for earlier in reversed(newest_first)]


def in_a_row(ctx: Context, step: Step) -> list[int]:
    """The numbers of the failures, ending with this step's, that its goal has had with one error and no success."""
    rows = ctx.db.all(
        "SELECT number, error, recovery FROM failures WHERE trace = :trace AND agent = :agent AND number <= :number"
        " AND goal = (SELECT goal FROM failures WHERE step = :step) ORDER BY number DESC LIMIT :most",
        trace=step.trace,
        agent=step.agent,
        number=step.number,
        step=step.id,
        most=_MOST_OPEN,
    )
    numbers: list[int] = []
    for number, error, recovery in rows:
        if recovery or error != rows[0][1]:
            break
        numbers.insert(0, number)
    return numbers
