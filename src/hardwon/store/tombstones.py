"""What was forgotten, and when: all that is left of it, so that no import or miner brings it back."""

from hardwon.store import counters
from hardwon.store.context import Context


def forgotten_at(ctx: Context, *ids: str) -> int:
    """When any of these ids was last forgotten; 0 for never."""
    return int(ctx.db.value("SELECT max(time) FROM tombstones WHERE id IN :ids", ids=ids) or 0)


def leave(ctx: Context, record_id: str, time: int) -> bool:
    """Returns whether this is news."""
    if time <= forgotten_at(ctx, record_id):
        return False
    revision = counters.advance(ctx, counters.REVISION)
    return ctx.db.insert("tombstones", {"id": record_id, "time": time, "revision": revision}, replace_on="id")
