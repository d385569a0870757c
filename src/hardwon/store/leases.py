"""Leases: one process at a time does a chore, and a process that dies holds nobody up for long."""

from collections.abc import Iterator
from contextlib import contextmanager

from hardwon.model import clock
from hardwon.model.ids import new_id
from hardwon.store.context import Context


def is_due(ctx: Context, name: str, every: float) -> bool:
    """Whether the chore was last finished at least `every` ms ago, or at a time that the clock has not reached."""
    finished = ctx.db.value("SELECT finished FROM leases WHERE name = :name", name=name)
    return not finished or not 0 <= clock.now() - finished < every


@contextmanager
def lease(ctx: Context, name: str, *, every: float = 0, length: int = 2 * clock.MINUTE) -> Iterator[bool]:
    """Yields whether the chore is due and this process may do it."""
    holder = new_id()
    if not (is_due(ctx, name, every) and _take(ctx, name, holder, every, length)):
        yield False
        return
    finished = 0
    try:
        yield True
        finished = clock.now()
    finally:
        with ctx.db.write():
            ctx.db.execute(
                "UPDATE leases SET expires = 0, finished = :finished WHERE name = :name AND holder = :holder",
                finished=finished,
                name=name,
                holder=holder,
            )


def _take(ctx: Context, name: str, holder: str, every: float, length: int) -> bool:
    with ctx.db.write():
        now = clock.now()
        expires = ctx.db.value("SELECT expires FROM leases WHERE name = :name", name=name) or 0
        # A lease that reaches further than its length was taken before the clock stepped back.
        if now < expires <= now + length or not is_due(ctx, name, every):
            return False
        row = {"name": name, "holder": holder, "expires": now + length, "finished": 0}
        return ctx.db.insert("leases", row, replace_on="name")
