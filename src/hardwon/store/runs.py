"""The runs of a project's everyday commands, and the failures that they showed before anything was edited.

Both are read from stored steps, so their text has passed the gate, and they go when their step does.
"""

from collections.abc import Sequence
from typing import Final, Literal, LiteralString, NamedTuple

from hardwon.model.records import Job
from hardwon.store.context import Context

RunOutcome = Literal["passed", "failed", "broken", "unknown"]
"""`failed` found something wrong with the code. `broken` did not get that far, so the command may be at fault."""

_COLUMNS: Final = (
    "runs.step, runs.position, trace, number, runs.project, time, checkout, job, folder, package, tool, command,"
    " advice, selection, outcome, milliseconds, needs"
)


class Run(NamedTuple):
    step: str
    position: int
    """Its place among the commands of the step's line."""
    trace: str
    number: int
    project: str
    time: int
    checkout: str
    """The root of the clone or worktree."""
    job: Job
    folder: str
    """Where it ran, from the root."""
    package: str
    tool: str
    """How the command begins, such as `uv run pytest`."""
    command: str
    advice: str
    """The command with slots for its selection, or "" if it is not fit to recommend."""
    selection: str
    """The files and tests that it was narrowed to, one a line."""
    outcome: RunOutcome
    milliseconds: int
    needs: str
    """The script, `package.json#task` or folder that it was seen to depend on, from the root; or nothing."""

    @property
    def runner(self) -> str:
        """The `pytest` of `uv run pytest` and of `.venv/bin/pytest`, or the `test` of `npm run test`."""
        return self.tool.rpartition(" ")[2].rpartition("/")[2]

    def covers(self, other: "Run") -> bool:
        """Whether this run checks all that the other did, as far as their words show."""
        if self.job == "checks" and other.job != "format":
            is_alike = True
        else:
            is_alike = self.job == other.job and self.runner == other.runner
        own, others = self.selection.splitlines(), other.selection.splitlines()
        # A bare name picks among the tests of the paths beside it, so running those paths whole covers it.
        if own and not any(map(_is_name, own)):
            others = [name for name in others if not _is_name(name)]
        has_same_names = all(any(_is_below(other, name) for other in others) for name in own if _is_name(name))
        is_included = (
            bool(others) and has_same_names and all(any(_is_below(name, one) for one in own) for name in others)
        )
        holds_place = (not self.folder or _is_below(other.folder, self.folder)) and self.package in ("", other.package)
        return is_alike and holds_place and (not own or is_included)


def _is_name(selected: str) -> bool:
    return "/" not in selected and "." not in selected


def _is_below(name: str, parent: str) -> bool:
    parent = parent.removesuffix("...").rstrip("/")
    return name == parent or name.startswith((f"{parent}/", f"{parent}:"))


def add(ctx: Context, run: Run) -> None:
    ctx.db.insert("command_runs", run._asdict())


def any_in(ctx: Context, project: str) -> bool:
    return ctx.db.one("SELECT 1 FROM command_runs WHERE project = :project LIMIT 1", project=project) is not None


def latest(ctx: Context, project: str, job: str, limit: int, *, narrow: bool = False) -> list[Run]:
    """Return the newest runs of a job: those with a selection, or those without."""
    selection: LiteralString = "selection <> ''" if narrow else "selection = ''"
    clauses = f"project = :project AND job = :job AND {selection} ORDER BY time DESC, number DESC LIMIT :limit"
    return _where(ctx, clauses, project=project, job=job, limit=limit)


def of_trace(ctx: Context, trace: str, last_step: int, limit: int) -> list[Run]:
    """Return a conversation's newest runs up to a step, oldest first."""
    clauses = "trace = :trace AND number <= :last ORDER BY number DESC, position DESC LIMIT :limit"
    return _where(ctx, clauses, trace=trace, last=last_step, limit=limit)[::-1]


def of_tool(ctx: Context, project: str, tool: str, limit: int) -> list[Run]:
    """Return the newest runs whose command begins this way."""
    clauses = "project = :project AND tool = :tool ORDER BY time DESC LIMIT :limit"
    return _where(ctx, clauses, project=project, tool=tool, limit=limit)


def recommended(ctx: Context, project: str, job: str, tools: Sequence[str], *, narrow: bool) -> list[Run]:
    """Return the passes of these tools that may be recommended, newest first."""
    clauses = "project = :project AND job = :job AND tool IN :tools AND outcome = 'passed' AND advice <> ''"
    found = _where(ctx, f"{clauses} ORDER BY time DESC, number DESC", project=project, job=job, tools=tools)
    return [run for run in found if bool(run.selection) == narrow]


def drop_advice(ctx: Context, run: Run) -> None:
    sql = "UPDATE command_runs SET advice = '' WHERE step = :step AND position = :position"
    ctx.db.execute(sql, step=run.step, position=run.position)


def has_passed_in(ctx: Context, project: str, checkout: str) -> bool:
    """Whether any of the project's everyday commands has passed in this clone or worktree."""
    sql = "SELECT 1 FROM command_runs WHERE checkout = :root AND project = :id AND outcome = 'passed' LIMIT 1"
    return ctx.db.one(sql, root=checkout, id=project) is not None


def unread_traces(ctx: Context, limit: int) -> list[str]:
    """Return conversations from before runs were kept, the latest first."""
    sql = "SELECT trace FROM unread_commands JOIN traces ON traces.id = trace ORDER BY updated DESC LIMIT :limit"
    return ctx.db.column(sql, limit=limit)


def mark_read(ctx: Context, trace: str) -> None:
    ctx.db.execute("DELETE FROM unread_commands WHERE trace = :trace", trace=trace)


class PriorFailure(NamedTuple):
    name: str
    branch: str
    run: Run


def prior_failures(ctx: Context, project: str, since: int) -> list[PriorFailure]:
    rows = ctx.db.all(
        f"SELECT name, branch, {_COLUMNS} FROM prior_failures prior"
        " JOIN command_runs runs ON runs.step = prior.step AND runs.position = prior.position"
        " WHERE prior.project = :project AND time > :since ORDER BY name",
        project=project,
        since=since,
    )
    return [PriorFailure(row[0], row[1], Run(*row[2:])) for row in rows]


def add_prior_failure(ctx: Context, failure: PriorFailure) -> None:
    run = failure.run
    row = {"project": run.project, "name": failure.name, "step": run.step, "position": run.position}
    ctx.db.insert("prior_failures", row | {"branch": failure.branch}, replace_on="project, name")


def drop_prior_failures(ctx: Context, project: str, names: Sequence[str]) -> None:
    ctx.db.execute(
        "DELETE FROM prior_failures WHERE project = :project AND name IN :names", project=project, names=names
    )


def _where(ctx: Context, clauses: LiteralString, /, **parameters: object) -> list[Run]:
    return [Run(*row) for row in ctx.db.all(f"SELECT {_COLUMNS} FROM command_runs runs WHERE {clauses}", **parameters)]
