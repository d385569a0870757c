"""What was forgotten, and when: all that is left of it, so that no import or miner brings it back."""

from hardwon.model.ids import derived_id
from hardwon.store import counters
from hardwon.store.context import Context


def forgotten_at(ctx: Context, *ids: str) -> int:
    """When any of these ids was last forgotten; 0 for never."""
    return int(ctx.db.value("SELECT max(time) FROM tombstones WHERE id IN :ids", ids=ids) or 0)


def is_the_persons(ctx: Context, record_id: str) -> bool:
    """Whether it was the person who last had this forgotten."""
    return forgotten_at(ctx, _persons_mark(record_id)) >= forgotten_at(ctx, record_id) > 0


def mark_as_the_persons(ctx: Context, record_id: str) -> None:
    """The mark is a second tombstone, so that archives and backups carry it with the first."""
    leave(ctx, _persons_mark(record_id), forgotten_at(ctx, record_id))


def _persons_mark(record_id: str) -> str:
    return derived_id("forgotten by the person", record_id)


def leave(ctx: Context, record_id: str, time: int) -> bool:
    """Returns whether this is news."""
    if time <= forgotten_at(ctx, record_id):
        return False
    revision = counters.advance(ctx, counters.REVISION)
    return ctx.db.insert("tombstones", {"id": record_id, "time": time, "revision": revision}, replace_on="id")
