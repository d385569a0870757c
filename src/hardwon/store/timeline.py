"""Finding passages by time, by turn and by file, and keeping track of which are still to be made."""

from collections.abc import Sequence

from hardwon.model.passages import Passage, PassageKind
from hardwon.model.records import Trace
from hardwon.store import passages, traces
from hardwon.store.context import Context, Scope

_FILE_ROWS = 400


def between(
    ctx: Context, scope: Scope, kinds: Sequence[PassageKind], times: range, branch: str, limit: int
) -> list[Passage]:
    """Return the first parts of the texts of that period, newest first. With a `branch`, only those on it."""
    return passages.where(
        ctx,
        "project IN :projects AND kind IN :kinds AND time >= :start AND time < :end AND id = whole"
        " AND :branch IN ('', branch) ORDER BY time DESC, number DESC LIMIT :limit",
        projects=_projects(ctx, scope),
        kinds=list(kinds),
        start=times.start,
        end=times.stop,
        branch=branch,
        limit=limit,
    )


def of_turns(ctx: Context, turns: Sequence[str], kinds: Sequence[PassageKind]) -> list[Passage]:
    """Return the first parts of these turns' texts, in order."""
    clauses = "turn IN :turns AND kind IN :kinds AND id = whole ORDER BY time, number"
    return passages.where(ctx, clauses, turns=list(turns), kinds=list(kinds)) if turns else []


def of_trace(ctx: Context, trace: str, kinds: Sequence[PassageKind]) -> list[Passage]:
    """Return the first parts of a conversation's texts, in order."""
    clauses = "trace = :trace AND kind IN :kinds AND id = whole ORDER BY time, number"
    return passages.where(ctx, clauses, trace=trace, kinds=list(kinds))


def known_files(ctx: Context, scope: Scope, names: Sequence[str]) -> dict[str, bool]:
    """Return the paths with these last parts that the history holds, and for each whether it was last deleted."""
    rows = ctx.db.all(
        "SELECT path, max(time), max(CASE change WHEN 'deleted' THEN time ELSE -1 END)"
        " FROM passage_files CROSS JOIN passages WHERE name IN :names AND id = passage AND project IN :projects"
        " GROUP BY path ORDER BY max(time) DESC, path LIMIT :limit",
        names=list(names),
        projects=_projects(ctx, scope),
        limit=_FILE_ROWS,
    )
    return {path: last == deleted for path, last, deleted in rows}


def files_under(ctx: Context, scope: Scope, folder: str) -> list[str]:
    """Return the paths in a folder that were changed, the latest first."""
    return ctx.db.column(
        "SELECT path FROM passage_files CROSS JOIN passages WHERE substr(path, 1, length(:folder)) = :folder"
        " AND id = passage AND change <> 'read' AND project IN :projects"
        " GROUP BY path ORDER BY max(time) DESC, path LIMIT :limit",
        folder=f"{folder}/",
        projects=_projects(ctx, scope),
        limit=_FILE_ROWS,
    )


def changes_to(ctx: Context, scope: Scope, paths: Sequence[str], times: range, limit: int) -> list[Passage]:
    """Return the edits and commits that changed these files, newest first."""
    ids = ctx.db.column(
        "SELECT id FROM passage_files CROSS JOIN passages WHERE name IN :names AND path IN :paths AND id = passage"
        " AND change <> 'read' AND project IN :projects AND time >= :start AND time < :end"
        " ORDER BY time DESC, id LIMIT :limit",
        names=[passages.name_of(path) for path in paths],
        paths=list(paths),
        projects=_projects(ctx, scope),
        start=times.start,
        end=times.stop,
        limit=limit,
    )
    return sorted(passages.many(ctx, ids).values(), key=lambda passage: -passage.time)


def goals(ctx: Context, scope: Scope) -> dict[str, int]:
    """Return the commands' goals, each with the number of conversations that had it."""
    sql = "SELECT goal, count(DISTINCT trace) FROM passages WHERE project IN :projects AND goal <> '' GROUP BY goal"
    return dict(ctx.db.all(sql, projects=_projects(ctx, scope)))


def runs_of(ctx: Context, scope: Scope, goal: str, limit: int) -> list[Passage]:
    """Return the latest commands with this goal."""
    clauses = "project IN :projects AND goal = :goal AND goal <> '' ORDER BY time DESC LIMIT :limit"
    return passages.where(ctx, clauses, projects=_projects(ctx, scope), goal=goal, limit=limit)


def commits_read(ctx: Context, project: str) -> dict[str, tuple[str, str]]:
    """Return each stored commit's `ref`, with its passage's id and the git folder that it was read from."""
    sql = "SELECT ref, id, folder FROM passages WHERE project = :project AND kind = 'commit' AND id = whole"
    return {ref: (passage, folder) for ref, passage, folder in ctx.db.all(sql, project=project)}


def drop_commits(ctx: Context, ids: Sequence[str]) -> None:
    passages.delete(ctx, "turn IN :ids", ids=list(ids))


def commit_named(ctx: Context, prefix: str) -> Passage | None:
    """Return the commit whose hash begins with these hex digits."""
    clauses = "project IN :projects AND kind = 'commit' AND ref LIKE :prefix AND id = whole LIMIT 1"
    return next(iter(passages.where(ctx, clauses, projects=_projects(ctx, None), prefix=f"{prefix}%")), None)


def has_tasks(ctx: Context, scope: Scope) -> bool:
    """Whether agents have reported tasks or loops here, which have no passages."""
    sql = "SELECT 1 FROM traces WHERE project IN :projects AND kind <> 'conversation' LIMIT 1"
    return ctx.db.one(sql, projects=_projects(ctx, scope)) is not None


def next_in_backlog(ctx: Context) -> Trace | None:
    sql = "SELECT trace FROM passage_backlog CROSS JOIN traces WHERE id = trace ORDER BY updated DESC LIMIT 1"
    return traces.get(ctx, ctx.db.value(sql) or "")


def take_from_backlog(ctx: Context, trace: str) -> bool:
    return ctx.db.execute("DELETE FROM passage_backlog WHERE trace = :trace", trace=trace) > 0


def branches_by_first_step(ctx: Context, trace: str) -> dict[int, str]:
    return dict(ctx.db.all("SELECT first_step, branch FROM stints WHERE trace = :trace", trace=trace))


def _projects(ctx: Context, scope: Scope) -> list[str]:
    """Listed even for all, since the indexes begin with the project."""
    scope = ctx.narrow(scope)
    return ["", *ctx.db.column("SELECT id FROM projects")] if scope is None else list(scope)
