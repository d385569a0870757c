"""Which branch each run of a conversation's steps was on, since a conversation can move between branches.

The spans are kept in the table `stints`.
"""

from typing import Final, NamedTuple

from hardwon.model.records import Step
from hardwon.store.context import Context

_SELECT: Final = "SELECT trace, project, branch, first_step, last_step, updated, head, mainline FROM stints"
_WRITES_IN_SHELL: Final = (
    "(action LIKE '%cat >%' OR action LIKE '%cat>%' OR action LIKE '%cat%<<%' OR action LIKE '%sed -i%'"
    " OR action LIKE '%perl -pi%' OR action LIKE '%>> %')"
)
HAS_WORK: Final = (
    "EXISTS (SELECT 1 FROM steps WHERE steps.trace = stints.trace AND number BETWEEN first_step AND last_step"
    " AND kind <> 'prompt')"
)
_SUBAGENT_TOOLS = ("Task", "Agent", "task", "collaborationspawn_agent")
_FIRST_STEPS = 300
_LAST_STEPS = 1_200
OUTLINE_STEPS = _FIRST_STEPS + _LAST_STEPS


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


def latest(
    ctx: Context, project: str, branch: str, limit: int, *, but: str = "", before: int = 2**62
) -> list[BranchSpan]:
    """Return a branch's spans, newest first. Those of the trace `but`, and those with only prompts, are left out."""
    rows = ctx.db.all(
        f"{_SELECT} WHERE project = :project AND branch = :branch AND trace <> :but AND updated <= :before"
        f" AND {HAS_WORK} ORDER BY updated DESC, trace LIMIT :limit",
        project=project,
        branch=branch,
        but=but,
        before=before,
        limit=limit,
    )
    return [BranchSpan(*row) for row in rows]


def branches_of(ctx: Context, project: str) -> list[str]:
    """Return the project's branches, the most recently worked on first."""
    sql = "SELECT branch FROM stints WHERE project = :project GROUP BY branch ORDER BY max(updated) DESC, branch"
    return ctx.db.column(sql, project=project)


def last_prompt_number(ctx: Context, trace: str) -> int:
    return ctx.db.value("SELECT max(number) FROM steps WHERE trace = :trace AND kind = 'prompt'", trace=trace) or 0


def of_trace(ctx: Context, trace: str, last_step: int) -> list[BranchSpan]:
    """Return a conversation's spans up to a step, in their order."""
    sql = f"{_SELECT} WHERE trace = :trace AND last_step <= :last ORDER BY last_step DESC LIMIT 50"
    return [BranchSpan(*row) for row in ctx.db.all(sql, trace=trace, last=last_step)][::-1]


def outline(ctx: Context, span: BranchSpan) -> list[Step]:
    """Return what a handoff needs of a conversation up to a span's end, without outputs. A long one loses its middle.

    That is its prompts, answers, files and subagents, and the commands that may have edited or committed.
    """
    steps = []
    for after, last in (
        (0, min(_FIRST_STEPS, span.last_step)),
        (max(_FIRST_STEPS, span.last_step - _LAST_STEPS), span.last_step),
    ):
        rows = ctx.db.all(
            "SELECT action, kind, outcome, path, number FROM steps"
            " WHERE trace = :trace AND number > :after AND number <= :last AND outcome <> 'rejected'"
            " AND (kind IN ('edit', 'read') OR (kind IN ('prompt', 'answer') AND agent = '')"
            " OR (kind = 'other' AND tool IN :delegating)"
            f" OR (kind = 'command' AND (action LIKE '%git %' OR action LIKE '%gh pr%'"
            f" OR action LIKE '%mv %' OR {_WRITES_IN_SHELL})))"
            " ORDER BY number",
            trace=span.trace,
            delegating=_SUBAGENT_TOOLS,
            after=after,
            last=last,
        )
        steps += [Step(span.trace, row[0], row[1], outcome=row[2], path=row[3], number=row[4]) for row in rows]
    return steps


def edits_before(ctx: Context, step: Step, first: int = 0) -> list[str]:
    """Return what a conversation lately edited, from step `first` up to `step`: paths, and shell lines that write."""
    return ctx.db.column(
        "SELECT DISTINCT CASE WHEN path <> '' THEN path ELSE action END FROM steps"
        " WHERE trace = :trace AND number >= :first AND number <= :last AND outcome <> 'rejected'"
        f" AND (kind = 'edit' OR (kind = 'command' AND {_WRITES_IN_SHELL}))",
        trace=step.trace,
        first=max(first, step.number - _LAST_STEPS),
        last=step.number,
    )
