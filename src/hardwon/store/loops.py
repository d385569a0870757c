"""The rows of loops, and of every entry that a loop ever had. `hardwon.loops` keeps the Markdown files."""

from typing import Final, NamedTuple

from hardwon.store.context import IN_SCOPE, Context, Scope, in_scope
from hardwon.store.database import Row

_LOOPS: Final = "SELECT session_id, trace, file, markdown, imported FROM loops JOIN traces ON traces.id = loops.trace"
_ENTRIES: Final = "SELECT number, time, markdown FROM loop_entries WHERE trace = :trace"
_EVERY_KIND: Final = "kind IN ('step', 'blocker', 'answer', 'summary')"
"""Always true, but it lets the key's later columns be used."""


class Loop(NamedTuple):
    session_id: str
    trace: str
    file: str
    """The name of its Markdown file, or "" if the text is in `markdown`."""
    markdown: str = ""
    imported: str = ""
    """A digest of the text that was last imported."""


class StoredEntry(NamedTuple):
    number: int
    time: int
    markdown: str


def find(ctx: Context, session_id: str) -> Loop | None:
    """Return the loop with this id, even one that the caller may not see: ids are unique across projects."""
    return _loop(ctx.db.one(f"{_LOOPS} WHERE session_id = :session_id", session_id=session_id))


def of_trace(ctx: Context, trace_id: str) -> Loop | None:
    return _loop(ctx.db.one(f"{_LOOPS} WHERE trace = :trace", trace=trace_id))


def latest(ctx: Context, scope: Scope) -> list[Loop]:
    """Return the loops in `scope`, most recently active first."""
    sql = f"{_LOOPS} WHERE {IN_SCOPE} ORDER BY updated DESC, session_id"
    return [Loop(*row) for row in ctx.db.all(sql, **in_scope(ctx.narrow(scope)))]


def open_in_conversation(ctx: Context, conversation: str) -> Loop | None:
    """Return the latest unfinished loop that the agent started in this conversation."""
    row = ctx.db.one(
        f"{_LOOPS} WHERE conversation = :conversation AND conversation <> '' AND kind = 'loop' AND outcome = ''"
        " ORDER BY updated DESC LIMIT 1",
        conversation=conversation,
    )
    return _loop(row)


def open_on_branch(ctx: Context, project: str, branch: str, *, since: int, limit: int) -> list[Loop]:
    """Return the branch's unfinished loops that were active after `since`, the latest first."""
    rows = ctx.db.all(
        f"{_LOOPS} WHERE kind = 'loop' AND outcome = '' AND project = :project AND branch = :branch"
        " AND updated > :since ORDER BY updated DESC, session_id LIMIT :limit",
        project=project,
        branch=branch,
        since=since,
        limit=limit,
    )
    return [Loop(*row) for row in rows]


def with_files(ctx: Context, *, trace_id: str = "", project: str = "") -> list[Loop]:
    """Return the loops of this trace or this project that have a file."""
    sql = f"{_LOOPS} WHERE file <> '' AND (trace = :trace OR (project = :project AND project <> ''))"
    return [Loop(*row) for row in ctx.db.all(sql, trace=trace_id, project=project)]


def file_names(ctx: Context, *, except_of: str = "") -> list[str]:
    return ctx.db.column("SELECT file FROM loops WHERE session_id <> :session_id", session_id=except_of)


def save(ctx: Context, loop: Loop) -> Loop:
    ctx.db.insert("loops", loop._asdict(), replace_on="session_id")
    return loop


def set_markdown(ctx: Context, trace_id: str, markdown: str) -> None:
    with ctx.db.write(trace=trace_id):
        ctx.db.send("UPDATE loops SET markdown = :text WHERE trace = :trace", text=markdown, trace=trace_id)


def detach_files(ctx: Context) -> None:
    """Drop the file name of each loop whose row holds its text, as the rows of a backup do."""
    with ctx.db.write():
        ctx.db.execute("UPDATE loops SET file = '' WHERE markdown <> ''")


def delete(ctx: Context, trace_id: str) -> None:
    ctx.db.execute("DELETE FROM loops WHERE trace = :trace", trace=trace_id)


def add_entry(
    ctx: Context, trace_id: str, step_id: str, kind: str, entry: StoredEntry, *, attempt: str, failed: bool
) -> None:
    """Store an entry unless it is there already. Steps that try the same action have the same `attempt`."""
    row = {"trace": trace_id, "step": step_id, "kind": kind, "attempt": attempt, "failed": int(failed)}
    ctx.db.insert("loop_entries", row | entry._asdict())


def has_entry(ctx: Context, trace_id: str, kind: str, markdown: str) -> bool:
    sql = f"{_ENTRIES} AND kind = :kind AND markdown = :markdown"
    return bool(ctx.db.one(sql, trace=trace_id, kind=kind, markdown=markdown))


def entry_at(ctx: Context, trace_id: str, kind: str, number: int, near: int = 0) -> StoredEntry | None:
    """Return the entry of this kind and number; of several, the one whose time is closest to `near`."""
    sql = f"{_ENTRIES} AND kind = :kind AND number = :number ORDER BY abs(time - :time)"
    row = ctx.db.one(sql, trace=trace_id, kind=kind, number=number, time=near)
    return StoredEntry(*row) if row else None


def entry_of_step(ctx: Context, trace_id: str, step_id: str) -> StoredEntry | None:
    row = ctx.db.one(f"{_ENTRIES} AND step = :step", trace=trace_id, step=step_id)
    return StoredEntry(*row) if row else None


def entries_since(ctx: Context, trace_id: str, number: int) -> list[StoredEntry]:
    """Return the entries from that step on, oldest first."""
    sql = f"{_ENTRIES} AND {_EVERY_KIND} AND number >= :number ORDER BY number, time"
    return [StoredEntry(*row) for row in ctx.db.all(sql, trace=trace_id, number=number)]


def failures(ctx: Context, trace_id: str, limit: int) -> list[StoredEntry]:
    """Return the latest failed steps, oldest first."""
    rows = ctx.db.all(f"{_ENTRIES} AND failed = 1 ORDER BY number DESC LIMIT :limit", trace=trace_id, limit=limit)
    return [StoredEntry(*row) for row in reversed(rows)]


def failures_of(ctx: Context, trace_id: str, attempt: str, *, after: int, limit: int) -> list[StoredEntry]:
    """Return the latest failures of one action, oldest first."""
    sql = f"{_ENTRIES} AND attempt = :attempt AND failed = 1 AND number > :after ORDER BY number DESC LIMIT :limit"
    rows = ctx.db.all(sql, trace=trace_id, attempt=attempt, after=after, limit=limit)
    return [StoredEntry(*row) for row in reversed(rows)]


def last_pass(ctx: Context, trace_id: str, attempt: str) -> int:
    """Return the number of the step at which this action last passed, or 0."""
    sql = "SELECT max(number) FROM loop_entries WHERE trace = :trace AND attempt = :attempt AND failed = 0"
    return int(ctx.db.value(sql, trace=trace_id, attempt=attempt) or 0)


def last_blocker(ctx: Context, trace_id: str) -> int:
    """Return the number of the step that the last blocker followed, or 0."""
    sql = "SELECT max(number) FROM loop_entries WHERE trace = :trace AND kind = 'blocker'"
    return int(ctx.db.value(sql, trace=trace_id) or 0)


def _loop(row: Row | None) -> Loop | None:
    return Loop(*row) if row else None
