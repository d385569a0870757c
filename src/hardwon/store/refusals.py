"""The calls that a person refused, and the steps around them.

A rejection is recorded after the steps that followed it, so these queries order steps by time and not by number.
"""

from typing import NamedTuple

from hardwon.model.records import Step
from hardwon.store import traces
from hardwon.store.context import Context


class Refusal(NamedTuple):
    step: str
    trace: str
    time: int
    words: str
    """What the person said on refusing."""


def save(ctx: Context, project: str, command: str, refusal: Refusal) -> None:
    row = {"step": refusal.step, "project": project, "command": command, "words": refusal.words}
    ctx.db.insert("refusals", row, replace_on="step")


def remove(ctx: Context, refusal: Refusal) -> bool:
    """Delete a refusal, and return whether it had been saved."""
    return ctx.db.execute("DELETE FROM refusals WHERE step = :step", step=refusal.step) > 0


def of_command(ctx: Context, project: str, command: str) -> list[Refusal]:
    """Return the saved refusals of a command, oldest first."""
    rows = ctx.db.all(
        "SELECT step, trace, time, words FROM refusals JOIN steps ON steps.id = step"
        " WHERE project = :project AND command = :command ORDER BY time",
        project=project,
        command=command,
    )
    return [Refusal(*row) for row in rows]


def rejected_commands(ctx: Context, trace: str, limit: int) -> list[Step]:
    """Return the trace's last rejected commands, oldest first."""
    clauses = "trace = :trace AND outcome = 'rejected' AND kind = 'command' ORDER BY time DESC LIMIT :limit"
    return traces.steps_where(ctx, clauses, trace=trace, limit=limit)[::-1]


def prompts_and_rejections(ctx: Context, trace: str, limit: int) -> list[Step]:
    """Return the steps that may hold the person's own words, newest first."""
    return traces.steps_where(
        ctx,
        "trace = :trace AND (kind = 'prompt' OR outcome = 'rejected') ORDER BY time DESC, number DESC LIMIT :limit",
        trace=trace,
        limit=limit,
    )


def steps_after(ctx: Context, rejected: Step, limit: int) -> list[Step]:
    """Return the next prompts, and the next commands that the same agent or the main one ran."""
    return traces.steps_where(
        ctx,
        "trace = :trace AND time >= :time AND (time > :time OR number > :number) AND agent IN ('', :agent)"
        " AND kind IN ('prompt', 'command') AND outcome <> 'rejected' ORDER BY time, number LIMIT :limit",
        trace=rejected.trace,
        time=rejected.time,
        number=rejected.number,
        agent=rejected.agent,
        limit=limit,
    )


def lines_run_after(ctx: Context, rejected: Step) -> list[str]:
    """Return every command line that ran later in the same trace."""
    return ctx.db.column(
        "SELECT action FROM steps WHERE trace = :trace AND time > :time AND kind = 'command' AND outcome <> 'rejected'",
        trace=rejected.trace,
        time=rejected.time,
    )
