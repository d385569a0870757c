"""Traces and their steps."""

from typing import Final, LiteralString

from hardwon.model import clock, limits
from hardwon.model.errors import NotFound
from hardwon.model.ids import new_id
from hardwon.model.records import Place, Step, Trace, TraceKind
from hardwon.store import documents, gate, projects
from hardwon.store.context import IN_SCOPE, Context, Scope, in_scope

COLUMNS: Final = (
    "traces.id, traces.kind, traces.project, description, started, conversation, client, folder, branch, commit_hash,"
    " traces.outcome, summary, ended, updated, step_count"
)
_STEP_COLUMNS: Final = (
    "steps.trace, action, steps.kind, tool, output, steps.outcome, exit_code, path, agent, steps.id, number, steps.time"
)
_STEP_COUNT: Final = "SELECT step_count, EXISTS (SELECT 1 FROM steps WHERE id = :step) FROM traces WHERE id = :id"


def start(ctx: Context, kind: TraceKind, project: str, description: str, conversation: str = "") -> Trace:
    """A new trace, with the caller's branch and commit if the caller is in that project."""
    here = ctx.place if ctx.place and projects.find(ctx, ctx.place) == project else Place("")
    trace = Trace(new_id(), kind, project, description, clock.now(), conversation or ctx.conversation)
    return save(ctx, trace._replace(folder=here.folder, branch=here.branch, commit_hash=here.commit))


def save(ctx: Context, trace: Trace) -> Trace:
    """Create or update a trace, and return it as stored. Its step count is `add_step`'s to change."""
    trace = trace._replace(
        description=gate.clean(trace.description, limits.PROSE),
        summary=gate.clean(trace.summary, limits.PROSE),
        conversation=gate.clean(trace.conversation, limits.NAME),
        client=gate.clean(trace.client, limits.NAME),
        folder=gate.clean(trace.folder, limits.ACTION),
        branch=gate.clean(trace.branch, limits.NAME),
        commit_hash=gate.clean(trace.commit_hash, limits.NAME),
    )
    with ctx.db.write(project=trace.project):
        before = get(ctx, trace.id)
        times = (trace.started, trace.ended, trace.updated, before.updated if before else 0)
        trace = trace._replace(updated=max(times), step_count=before.step_count if before else 0)
        ctx.db.insert("traces", trace._asdict(), replace_on="id")
        documents.trace_changed(ctx, trace, before)
    return trace


def get(ctx: Context, trace_id: str) -> Trace | None:
    row = ctx.db.one(f"SELECT {COLUMNS} FROM traces WHERE id = :id", id=trace_id)
    return Trace(*row) if row and ctx.sees(row[2]) else None


def many(ctx: Context, ids: list[str]) -> list[Trace]:
    rows = ctx.db.all(f"SELECT {COLUMNS} FROM traces WHERE id IN :ids", ids=ids)
    return [Trace(*row) for row in rows if ctx.sees(row[2])]


def require(ctx: Context, trace_id: str, argument: str = "tid") -> Trace:
    if trace := get(ctx, trace_id.strip()):
        return trace
    raise NotFound(f"{argument}: no task has the id {trace_id!r}. Give the tid that mem_start_task returned.")


def latest(ctx: Context, scope: Scope, limit: int, offset: int = 0) -> list[Trace]:
    """Most recently active first."""
    rows = ctx.db.all(
        f"SELECT {COLUMNS} FROM traces WHERE {IN_SCOPE} ORDER BY updated DESC, id LIMIT :limit OFFSET :offset",
        limit=limit,
        offset=offset,
        **in_scope(ctx.narrow(scope)),
    )
    return [Trace(*row) for row in rows]


def last_ended(ctx: Context, limit: int) -> list[Trace]:
    """Return the tasks that ended most recently, less those of no project."""
    sql = f"SELECT {COLUMNS} FROM traces WHERE outcome <> '' AND project <> '' ORDER BY ended DESC LIMIT :limit"
    return [Trace(*row) for row in ctx.db.all(sql, limit=limit)]


def set_conversation(ctx: Context, trace_id: str, conversation: str) -> None:
    """Note the conversation that a task was started in, unless that is known."""
    sql = "UPDATE traces SET conversation = :conversation WHERE id = :id AND conversation = ''"
    ctx.db.execute(sql, conversation=conversation, id=trace_id)


def expect_step(ctx: Context, trace_id: str, step_id: str) -> None:
    """Announce that the first thing this write changes is to add this step, so that its reads can go together."""
    ctx.db.read_ahead(_STEP_COUNT, id=trace_id, step=step_id)
    documents.expect_step(ctx, trace_id, step_id)


def add_step(ctx: Context, trace: Trace, step: Step) -> Step | None:
    """Append a step and return it as stored; None if one with its id is there already."""
    step = step._replace(
        trace=trace.id,
        action=gate.clean(step.action, limits.ACTION),
        output=gate.clean(step.output, limits.LOOP_OUTPUT if trace.kind == "loop" else limits.OUTPUT),
        tool=gate.clean(step.tool, limits.NAME),
        path=gate.clean(step.path, limits.ACTION),
        agent=gate.clean(step.agent, limits.NAME),
        id=step.id or new_id(),
        time=step.time or clock.now(),
    )
    with ctx.db.write(project=trace.project):
        last, is_stored = ctx.db.one(_STEP_COUNT, id=trace.id, step=step.id) or (None, False)
        if last is None:
            raise NotFound(f"The task {trace.id} has been forgotten.")
        if is_stored:
            return None
        step = step._replace(number=last + 1)
        ctx.db.add("steps", step._asdict())
        ctx.db.send(
            "UPDATE traces SET step_count = :number, updated = CASE WHEN updated < :time THEN :time ELSE updated END"
            " WHERE id = :id",
            number=step.number,
            time=step.time,
            id=trace.id,
        )
        documents.step_added(ctx, trace, step)
    return step


def steps_where(ctx: Context, clauses: LiteralString, /, **parameters: object) -> list[Step]:
    """`clauses` is the SQL that follows WHERE."""
    return [Step(*row) for row in ctx.db.all(f"SELECT {_STEP_COLUMNS} FROM steps WHERE {clauses}", **parameters)]


def get_step(ctx: Context, step_id: str) -> Step | None:
    return next((step for step in steps_where(ctx, "id = :id", id=step_id) if get(ctx, step.trace)), None)


def steps_with_ids(ctx: Context, step_ids: list[str]) -> dict[str, Step]:
    """Return those of these steps that are stored, by id."""
    return {step.id: step for step in steps_where(ctx, "id IN :ids", ids=step_ids)}


def steps(ctx: Context, trace_id: str, *, after: int = 0, limit: int = 2**31) -> list[Step]:
    """Oldest first, from the one after number `after`."""
    clauses = "trace = :trace AND number > :after ORDER BY number LIMIT :limit"
    return steps_where(ctx, clauses, trace=trace_id, after=after, limit=limit)


def last_steps(ctx: Context, trace_id: str, limit: int) -> list[Step]:
    """The newest `limit` steps, oldest first."""
    return steps_where(ctx, "trace = :trace ORDER BY number DESC LIMIT :limit", trace=trace_id, limit=limit)[::-1]


def files(ctx: Context, trace_id: str, limit: int) -> list[str]:
    """Return the files that a trace touched: those that it edited first, and the latest first."""
    return ctx.db.column(
        "SELECT path FROM steps WHERE trace = :trace AND path <> '' AND outcome IN ('passed', 'unknown') GROUP BY path"
        " ORDER BY max(CASE kind WHEN 'edit' THEN 1 ELSE 0 END) DESC, max(number) DESC LIMIT :limit",
        trace=trace_id,
        limit=limit,
    )
