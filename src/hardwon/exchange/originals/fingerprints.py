"""Telling which project one of instinct's fingerprints stands for. How it makes them is not documented."""

from hardwon.model import limits
from hardwon.model.errors import InvalidInput
from hardwon.store import gate, ledger, lessons, projects, tables
from hardwon.store.context import Context


def assign(ctx: Context, fingerprint: str, name: str) -> None:
    """Make `fingerprint` a name of the project, which also gets the habits that were imported under it before."""
    key = f"name:{gate.clean(fingerprint.strip(), limits.NAME)}"
    with ctx.db.write():
        project = projects.for_write(ctx, name)
        if not project:
            raise InvalidInput(f"--map: {name!r} is no project. Give a project's name or folder.")
        earlier = projects.find_named(ctx, fingerprint)
        if earlier and earlier != project:
            if projects.keys_of(ctx, earlier) != [key]:
                raise InvalidInput(f"--map: {fingerprint!r} already stands for another project.")
            _move_habits(ctx, earlier, project)
        ctx.db.insert("project_keys", {"key": key, "project": project})


def _move_habits(ctx: Context, old: str, new: str) -> None:
    habits = lessons.select(ctx, (old,), kinds=("habit",), states=("active", "held", "retired"))
    for habit in habits:
        ctx.db.execute(
            "UPDATE evidence SET project = :new WHERE lesson = :id AND project = :old", new=new, id=habit.id, old=old
        )
        ledger.refold(ctx, habit)
    ctx.db.execute("DELETE FROM project_keys WHERE project = :old", old=old)
    owners = (table for table in tables.every().values() if "project" in table.columns)
    if not any(tables.find(ctx.db, table, {"project": old}) for table in owners):
        ctx.db.execute("DELETE FROM projects WHERE id = :old", old=old)
