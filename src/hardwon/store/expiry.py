"""Captured steps are kept for `retention_days`, and those that a lesson's evidence cites for as long as it does.

The passages of prompts and commands go when steps do. The others stay, unless the person has set `retention_days`.
"""

import time
from typing import Final, LiteralString

from hardwon.model import clock
from hardwon.store.context import Context
from hardwon.store.search import index

_BATCH = 100
_RAW = ("prompt", "command")
_LASTING = ("answer", "note", "plan", "report", "edit")
_CAPTURED_LONG_AGO: Final = (
    "traces.kind = 'conversation'"
    " AND NOT EXISTS (SELECT 1 FROM readings WHERE readings.trace = traces.id AND readings.time >= :cutoff)"
)
_EXPIRED: dict[LiteralString, LiteralString] = {
    "passages": "SELECT passages.id FROM (SELECT id FROM projects UNION SELECT '') projects"
    " CROSS JOIN passages JOIN traces ON traces.id = passages.trace"
    " WHERE passages.project = projects.id AND passages.kind IN :kinds AND passages.time < :cutoff"
    f" AND {_CAPTURED_LONG_AGO} LIMIT :batch",
    "told": "SELECT id FROM told WHERE time < :cutoff LIMIT :batch",
    "steps": "SELECT steps.id FROM steps JOIN traces ON traces.id = steps.trace"
    f" WHERE steps.time < :cutoff AND {_CAPTURED_LONG_AGO}"
    " AND (:all_expire = 1 OR NOT EXISTS (SELECT 1 FROM passage_backlog WHERE trace = traces.id))"
    " AND NOT EXISTS (SELECT 1 FROM evidence WHERE evidence.step = steps.id AND evidence.step <> '') LIMIT :batch",
    "traces": f"SELECT id FROM traces WHERE updated < :cutoff AND {_CAPTURED_LONG_AGO}"
    " AND NOT EXISTS (SELECT 1 FROM steps WHERE steps.trace = traces.id)"
    " AND NOT EXISTS (SELECT 1 FROM passages WHERE passages.trace = traces.id)"
    " AND NOT EXISTS (SELECT 1 FROM evidence WHERE evidence.trace = traces.id)"
    " AND NOT EXISTS (SELECT 1 FROM edges WHERE source = traces.id OR target = traces.id) LIMIT :batch",
}


def expire(ctx: Context, seconds: float = 2.0) -> int:
    """Delete for about this long, and return how many steps and emptied conversations went."""
    if not ctx.settings.retention_days:
        return 0
    cutoff, deadline = clock.now() - ctx.settings.retention_days * clock.DAY, time.monotonic() + seconds
    all_expire = ctx.settings.retention_is_set
    given = {"cutoff": cutoff, "all_expire": int(all_expire), "kinds": _RAW + _LASTING * all_expire}
    deleted = 0
    for table, query in _EXPIRED.items():
        while time.monotonic() < deadline and ctx.db.one(query, batch=1, **given):
            with ctx.db.write(alone=True):
                # Asked again under the lock: evidence may have come to cite one meanwhile.
                ids = ctx.db.column(query, batch=_BATCH, **given)
                index.drop(ctx, ids)
                ctx.db.execute(f"DELETE FROM {table} WHERE id IN :ids", ids=ids)
                deleted += len(ids) if table in ("steps", "traces") else 0
    return deleted
