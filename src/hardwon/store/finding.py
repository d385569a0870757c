"""Finding records by any id that they go by, or by the start of one."""

import re

from hardwon.model.events import trace_id
from hardwon.store import ledger, loops, records, timeline, traces
from hardwon.store.context import Context
from hardwon.store.records import Record

_TABLES = (
    "lessons",
    "traces",
    "steps",
    "passages",
    "entities",
    "observations",
    "edges",
    "wiki_pages",
    "insights",
    "watches",
    "projects",
    "tokens",
    "aliases",
)
_MOST = 50


def by_any_id(ctx: Context, reference: str) -> Record | None:
    """Also by a habit's key, a commit's hash, a client's or a loop's id of a session, or an id of evidence."""
    if record := records.find(ctx, reference) or traces.get(ctx, trace_id(reference)):
        return record
    if loop := loops.find(ctx, reference):
        return traces.get(ctx, loop.trace)
    if re.fullmatch("[0-9a-f]{7,64}", reference) and (commit := timeline.commit_named(ctx, reference)):
        return commit
    return records.find(ctx, ledger.lesson_of_entry(ctx, reference))


def completions(ctx: Context, start: str) -> list[str]:
    """Return the ids, the names of loops and the hashes of commits that begin with `start`, lessons first."""
    queries = [f"SELECT id FROM {table} WHERE substr(id, 1, length(:start)) = :start" for table in _TABLES]
    queries.append("SELECT session_id FROM loops WHERE substr(session_id, 1, length(:start)) = :start")
    if re.fullmatch("[0-9a-f]+", start):
        queries.append(
            "SELECT id FROM passages WHERE kind = 'commit' AND id = whole AND substr(ref, 1, length(:start)) = :start"
        )
    return [found for sql in queries for found in ctx.db.column(f"{sql} LIMIT {_MOST}", start=start)]
