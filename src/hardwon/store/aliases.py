"""Other ids for a record. An alias always points at the record itself, never at another alias."""

from hardwon.model import clock
from hardwon.store.context import Context


def resolve(ctx: Context, record_id: str) -> str:
    return str(ctx.db.value("SELECT target FROM aliases WHERE id = :id", id=record_id) or record_id)


def add(ctx: Context, alias: str, target: str, name: str = "") -> None:
    target = resolve(ctx, target)
    if alias != target:
        ctx.db.execute("UPDATE aliases SET target = :target WHERE target = :alias", target=target, alias=alias)
        ctx.db.insert("aliases", {"id": alias, "target": target, "name": name, "created": clock.now()}, replace_on="id")


def of(ctx: Context, target: str) -> list[str]:
    return ctx.db.column("SELECT id FROM aliases WHERE target = :target ORDER BY id", target=target)


def old_keys(ctx: Context, target: str) -> list[str]:
    """Return the other keys that a habit has gone by."""
    sql = "SELECT DISTINCT name FROM aliases WHERE target = :target AND name <> '' ORDER BY name"
    return ctx.db.column(sql, target=target)


def orphans(ctx: Context) -> list[str]:
    """Return the ids of old keys whose habit is gone."""
    return ctx.db.column(
        "SELECT id FROM aliases WHERE name <> '' AND NOT EXISTS (SELECT 1 FROM lessons WHERE lessons.id = target)"
    )


def drop(ctx: Context, ids: list[str]) -> None:
    with ctx.db.write():
        ctx.db.execute_many("DELETE FROM aliases WHERE id = :id", ({"id": alias} for alias in ids))
