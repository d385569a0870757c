"""Named numbers that the store keeps about itself. They are changed inside a write."""

from hardwon.store.context import Context

REVISION = "revision"
"""Rises with every change that a sync may ask for. Writers take turns, so revisions become visible in order."""
VECTOR = "vector"
IDENTITY = "store"
"""A random number, by which those who sync with this store know it."""


def get(ctx: Context, name: str) -> int:
    """0 for one that was never set."""
    return int(ctx.db.value("SELECT value FROM counters WHERE name = :name", name=name) or 0)


def put(ctx: Context, name: str, value: int) -> None:
    ctx.db.insert("counters", {"name": name, "value": value}, replace_on="name")


def advance(ctx: Context, name: str) -> int:
    """Add one, and return the new value."""
    sql = "INSERT INTO counters VALUES (:name, 1) ON CONFLICT (name) DO UPDATE SET value = counters.value + 1"
    ctx.db.execute(sql, name=name)
    return get(ctx, name)
