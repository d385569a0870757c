"""Finding records by the start of an id."""

import re

from hardwon.store.context import Context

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


def completions(ctx: Context, start: str) -> list[str]:
    """Return the ids, the names of loops and the hashes of commits that begin with `start`, lessons first."""
    queries = [f"SELECT id FROM {table} WHERE substr(id, 1, :size) = :start" for table in _TABLES]
    queries.append("SELECT session_id FROM loops WHERE substr(session_id, 1, :size) = :start")
    if re.fullmatch("[0-9a-f]+", start):
        queries.append(
            "SELECT id FROM passages WHERE kind = 'commit' AND id = whole AND substr(ref, 1, :size) = :start"
        )
    return [found for sql in queries for found in ctx.db.column(f"{sql} LIMIT {_MOST}", start=start, size=len(start))]
