"""Captured steps are kept for `retention_days`, and those that a lesson's evidence cites for as long as it does."""

import time
from typing import Final, LiteralString

from hardwon.model import clock
from hardwon.store.context import Context
from hardwon.store.search import index

_BATCH = 100
_CAPTURED_LONG_AGO: Final = (
    "traces.kind = 'conversation'"
    " AND NOT EXISTS (SELECT 1 FROM readings WHERE readings.trace = traces.id AND readings.time >= :cutoff)"
)
_EXPIRED: dict[LiteralString, LiteralString] = {
    "steps": "SELECT steps.id FROM steps JOIN traces ON traces.id = steps.trace"
    f" WHERE steps.time < :cutoff AND {_CAPTURED_LONG_AGO}"
    " AND NOT EXISTS (SELECT 1 FROM evidence WHERE evidence.step = steps.id AND evidence.step <> '') LIMIT :batch",
    "traces": f"SELECT id FROM traces WHERE updated < :cutoff AND {_CAPTURED_LONG_AGO}"
    " AND NOT EXISTS (SELECT 1 FROM steps WHERE steps.trace = traces.id)"
    " AND NOT EXISTS (SELECT 1 FROM evidence WHERE evidence.trace = traces.id)"
    " AND NOT EXISTS (SELECT 1 FROM edges WHERE source = traces.id OR target = traces.id) LIMIT :batch",
}


def expire(ctx: Context, seconds: float = 2.0) -> int:
    """Delete for about this long, and return how many steps and emptied conversations went."""
    if not ctx.settings.retention_days:
        return 0
    cutoff, deadline = clock.now() - ctx.settings.retention_days * clock.DAY, time.monotonic() + seconds
    deleted = 0
    for table, query in _EXPIRED.items():
        while time.monotonic() < deadline and ctx.db.one(query, cutoff=cutoff, batch=1):
            with ctx.db.write():
                # Asked again under the lock: evidence may have come to cite one meanwhile.
                ids = ctx.db.column(query, cutoff=cutoff, batch=_BATCH)
                index.drop(ctx, ids)
                deleted += ctx.db.execute(f"DELETE FROM {table} WHERE id IN :ids", ids=ids)
    return deleted
