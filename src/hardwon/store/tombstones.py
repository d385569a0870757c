"""What was forgotten, and when: all that is left of it, so that no import or miner brings it back."""

from hardwon.store.context import Context


def next_revision(ctx: Context) -> int:
    """Writers take turns, so revisions become visible in order."""
    return int(
        ctx.db.value(
            "INSERT INTO counters (name, value) VALUES ('revision', 1)"
            " ON CONFLICT (name) DO UPDATE SET value = counters.value + 1 RETURNING value"
        )
    )


def forgotten_at(ctx: Context, *ids: str) -> int:
    """When any of these ids was last forgotten; 0 for never."""
    return int(ctx.db.value("SELECT max(time) FROM tombstones WHERE id IN :ids", ids=ids) or 0)


def leave(ctx: Context, record_id: str, time: int) -> bool:
    """Returns whether this is news."""
    if time <= forgotten_at(ctx, record_id):
        return False
    return ctx.db.insert("tombstones", {"id": record_id, "time": time, "revision": next_revision(ctx)}, replace_on="id")
