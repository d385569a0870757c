"""Changing the keys (remotes, folders and names) by which projects are known, as imports and syncs must."""

from collections.abc import Sequence

from hardwon import kinds
from hardwon.store import ledger, lessons, tables
from hardwon.store.context import Context


def projects_with(ctx: Context, keys: Sequence[str]) -> list[str]:
    return ctx.db.column("SELECT DISTINCT project FROM project_keys WHERE key IN :keys", keys=list(keys))


def add(ctx: Context, project: str, key: str) -> None:
    with ctx.db.write():
        ctx.db.insert("project_keys", {"key": key, "project": project})


def dissolve(ctx: Context, old: str, *, into: str) -> None:
    """Give a project's habits to another and drop its keys. The project is deleted if nothing else belongs to it."""
    named = kinds.names(lambda kind: kind.is_named_by_key)
    for habit in lessons.select(ctx, (old,), kinds=named, states=("active", "held", "retired")):
        sql = "UPDATE evidence SET project = :new WHERE lesson = :id AND project = :old"
        ctx.db.execute(sql, new=into, id=habit.id, old=old)
        ledger.refold(ctx, habit)
    ctx.db.execute("DELETE FROM project_keys WHERE project = :old", old=old)
    owners = (table for table in tables.every().values() if "project" in table.columns)
    if not any(tables.find(ctx.db, table, {"project": old}) for table in owners):
        ctx.db.execute("DELETE FROM projects WHERE id = :old", old=old)
