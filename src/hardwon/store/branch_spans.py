"""Which branch each run of a conversation's steps was on, since a conversation can move between branches.

The spans are kept in the table `stints`.
"""

from typing import Final, NamedTuple

from hardwon.model.records import Step, StepKind
from hardwon.store import traces
from hardwon.store.context import Context

_SELECT: Final = "SELECT trace, project, branch, first_step, last_step, updated, head, mainline FROM stints"
# A conversation may have been on the branch more than once, and the request may be from before it came there.
_ON_BRANCH: Final = (
    "trace = :trace AND number <= :last AND (kind = 'prompt' OR EXISTS (SELECT 1 FROM stints"
    " WHERE stints.trace = steps.trace AND branch = :branch AND number BETWEEN first_step AND last_step))"
)


class BranchSpan(NamedTuple):
    trace: str
    project: str
    branch: str
    first_step: int
    last_step: int
    updated: int
    head: str
    """The commit that was checked out at its last step."""
    mainline: str
    """The commits of the default branch when it began."""


def add(ctx: Context, span: BranchSpan) -> None:
    ctx.db.insert("stints", span._asdict())


def extend(ctx: Context, span: BranchSpan, step: Step, head: str) -> None:
    ctx.db.execute(
        "UPDATE stints SET last_step = :step, updated = :time, head = :head WHERE trace = :trace AND last_step = :last",
        step=step.number,
        time=step.time,
        head=head,
        trace=span.trace,
        last=span.last_step,
    )


def last_of_trace(ctx: Context, trace: str) -> BranchSpan | None:
    row = ctx.db.one(f"{_SELECT} WHERE trace = :trace ORDER BY last_step DESC LIMIT 1", trace=trace)
    return BranchSpan(*row) if row else None


def latest(ctx: Context, project: str, branch: str, limit: int, *, but: str = "") -> list[BranchSpan]:
    """Return a branch's spans, newest first. Those of the trace `but`, and those with only prompts, are left out."""
    rows = ctx.db.all(
        f"{_SELECT} WHERE project = :project AND branch = :branch AND trace <> :but AND EXISTS"
        " (SELECT 1 FROM steps WHERE steps.trace = stints.trace AND number BETWEEN first_step AND last_step"
        " AND kind <> 'prompt') ORDER BY updated DESC, trace LIMIT :limit",
        project=project,
        branch=branch,
        but=but,
        limit=limit,
    )
    return [BranchSpan(*row) for row in rows]


def branches_of(ctx: Context, project: str) -> list[str]:
    """Return the project's branches, the most recently worked on first."""
    sql = "SELECT branch FROM stints WHERE project = :project GROUP BY branch ORDER BY max(updated) DESC, branch"
    return ctx.db.column(sql, project=project)


def last_prompt_number(ctx: Context, trace: str) -> int:
    return ctx.db.value("SELECT max(number) FROM steps WHERE trace = :trace AND kind = 'prompt'", trace=trace) or 0


def last_steps(ctx: Context, span: BranchSpan, kinds: tuple[StepKind, ...], limit: int) -> list[Step]:
    """Return the conversation's steps on the span's branch, newest first. Of a subagent's, only commands count."""
    return traces.steps_where(
        ctx,
        f"{_ON_BRANCH} AND kind IN :kinds AND (agent = '' OR kind = 'command') ORDER BY number DESC LIMIT :limit",
        trace=span.trace,
        branch=span.branch,
        last=span.last_step,
        kinds=kinds,
        limit=limit,
    )


def edited_files(ctx: Context, span: BranchSpan) -> list[str]:
    """Return the files that the conversation's tools edited on the span's branch, the latest first."""
    return ctx.db.column(
        f"SELECT path FROM steps WHERE {_ON_BRANCH} AND kind = 'edit' AND path <> ''"
        " AND outcome IN ('passed', 'unknown') GROUP BY path ORDER BY max(number) DESC",
        trace=span.trace,
        branch=span.branch,
        last=span.last_step,
    )
