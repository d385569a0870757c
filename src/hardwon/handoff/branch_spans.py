"""Which branch each run of a conversation's steps was on, since a conversation can move between branches."""

from typing import Final, NamedTuple

from hardwon.handoff import branches
from hardwon.model import limits
from hardwon.model.records import Step, Trace
from hardwon.store import gate, projects
from hardwon.store.context import Context

_SELECT: Final = "SELECT trace, project, branch, first_step, last_step, updated, head, mainline FROM stints"


class Stint(NamedTuple):
    trace: str
    project: str
    branch: str
    first_step: int
    last_step: int
    updated: int
    head: str
    mainline: str


def extend(ctx: Context, trace: Trace, step: Step) -> None:
    """Count a new step to the branch that is checked out. One that arrives late says nothing of where work stands."""
    row = ctx.db.one(f"{_SELECT} WHERE trace = :trace ORDER BY last_step DESC LIMIT 1", trace=trace.id)
    last = Stint(*row) if row else None
    if not ctx.place or not trace.project or (last and step.time < last.updated):
        return
    if ctx.place.folder != trace.folder and projects.find(ctx, ctx.place) != trace.project:
        return  # an errand in another repository
    # During a rebase no branch is checked out, yet the work is still that branch's.
    branch = gate.clean(ctx.place.branch, limits.NAME) or (last.branch if last else "")
    head = gate.clean(ctx.place.commit, limits.NAME)
    if last and last.branch == branch:
        ctx.db.execute(
            "UPDATE stints SET last_step = :step, updated = :time, head = :head"
            " WHERE trace = :trace AND last_step = :last",
            step=step.number,
            time=step.time,
            head=head,
            trace=trace.id,
            last=last.last_step,
        )
        return
    first = step.number
    if last and last.head == head and step.kind == "command":
        # The agent has branched off where it stood, so this turn's edits have come along.
        sql = "SELECT max(number) FROM steps WHERE trace = :trace AND kind = 'prompt'"
        first = max(ctx.db.value(sql, trace=trace.id) or 0, last.first_step)
    mainline = "" if ctx.remote else branches.mainline(ctx.place.git_dir)
    stint = Stint(trace.id, trace.project, branch, first, step.number, step.time, head, mainline)
    ctx.db.insert("stints", stint._asdict())


def latest(ctx: Context, project: str, branch: str, limit: int, *, but: str = "") -> list[Stint]:
    """Newest first, without those of the trace `but`, and those in which nothing followed the request."""
    rows = ctx.db.all(
        f"{_SELECT} WHERE project = :project AND branch = :branch AND trace <> :but AND EXISTS"
        " (SELECT 1 FROM steps WHERE steps.trace = stints.trace AND number BETWEEN first_step AND last_step"
        " AND kind <> 'prompt') ORDER BY updated DESC, trace LIMIT :limit",
        project=project,
        branch=branch,
        but=but,
        limit=limit,
    )
    return [Stint(*row) for row in rows]


def branches_of(ctx: Context, project: str) -> list[str]:
    """Most recently worked on first."""
    sql = "SELECT branch FROM stints WHERE project = :project GROUP BY branch ORDER BY max(updated) DESC, branch"
    return ctx.db.column(sql, project=project)
