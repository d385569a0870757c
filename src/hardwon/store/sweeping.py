"""Reading and rewriting every text in the store, whichever table holds it, for `doctor --redact`."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from hardwon import kinds
from hardwon.model.errors import StoreError
from hardwon.model.records import Json
from hardwon.store import forgetting, ledger, lessons, reindex, tables
from hardwon.store.context import Context
from hardwon.store.database import to_json

_FIRST = ("lessons", "evidence", "steps")
"""A search that is cut short has at least seen what is repeated to agents."""


class Change(NamedTuple):
    table: str
    row: Json
    new: dict[str, str]
    """The columns that change, with their new texts."""

    @property
    def lesson(self) -> str:
        """The id of the lesson whose words these are, or ""."""
        return str(self.row[{"lessons": "id", "evidence": "lesson"}[self.table]]) if self.table in _FIRST[:2] else ""

    @property
    def ends_lesson(self) -> bool:
        """Whether the secret is the very thing that a mined lesson advises, so that nothing useful is left of it."""
        return self.table == "lessons" and "key" in self.new and kinds.BY_NAME[self.row["kind"]].is_mined


def rows(ctx: Context) -> Iterator[tuple[str, Json]]:
    """Yield every row with its table's name. The search index is left out, since it is derived."""
    for name in dict.fromkeys([*_FIRST, *tables.every()]):
        yield from ((name, row) for row in tables.rows(ctx.db, tables.every()[name]))


def changed(
    table: str, row: Json, of_text: Callable[[str], str], of_json: Callable[[object], object]
) -> dict[str, str]:
    """Return the columns of a row that these functions change. A column of JSON stays valid."""
    new = {}
    for column, text in row.items():
        if isinstance(text, str) and text:
            inner = None if table == "steps" else tables.decoded(text)
            if inner is None:
                new[column] = of_text(text)
            elif (cleaned := of_json(inner)) != inner:
                new[column] = to_json(cleaned)
    return {column: text for column, text in new.items() if text != row[column]}


def rewrite(ctx: Context, changes: list[Change]) -> None:
    """Make the changes, then leave no trace of the old texts in the index, in freed pages or in the log."""
    with ctx.db.write(alone=True):
        for change in changes:
            if change.ends_lesson or not _update(ctx, change):
                _remove(ctx, change)
        for lesson_id in {change.lesson for change in changes}:
            if lesson := lessons.stored(ctx, lesson_id):
                ledger.refold(ctx, lesson)
        reindex.rebuild(ctx)
    forgetting.scrub(ctx)


def servers_with(ctx: Context, lesson_ids: list[str]) -> list[str]:
    """Return the team servers that these lessons were sent to or came from."""
    sql = (
        "SELECT target FROM sync_links JOIN shared_evidence shared ON shared.project = coalesce(sync_links.project, '')"
        " WHERE lesson = :id AND target <> 'git' AND (shared.position <= sent OR shared.received = 1)"
    )
    return sorted({target for lesson_id in lesson_ids for target in ctx.db.column(sql, id=lesson_id)})


def migration_tables(ctx: Context) -> list[str]:
    """Return the copies that PostgreSQL keeps of its tables from before an upgrade."""
    sql = "SELECT tablename FROM pg_tables WHERE schemaname = current_schema() AND tablename ~ '^format_[0-9]+_'"
    return [] if ctx.db.dialect == "sqlite" else ctx.db.column(sql)


def folders(ctx: Context) -> list[str]:
    """Return the projects' folders in which agents have worked."""
    return ctx.db.column("SELECT DISTINCT folder FROM traces WHERE folder <> ''")


def _update(ctx: Context, change: Change) -> bool:
    """Return False if the row would become the twin of another. A row that has changed since it was read stays."""
    new = dict(change.new)
    if change.table == "lessons" and "key" in new:
        new["identity"] = kinds.BY_NAME[change.row["kind"]].identity(new["key"], change.row["project"]).id
    assignments = ", ".join(f'"{column}" = :new_{column}' for column in new)
    parameters = change.row | {f"new_{column}": text for column, text in new.items()}
    try:
        with ctx.db.write():
            ctx.db.run(f"UPDATE {change.table} SET {assignments} WHERE {_same_row(change)}", parameters)
    except StoreError as error:
        # Each driver has its own class of this name.
        if not any(kind.__name__ == "IntegrityError" for kind in type(error.__cause__).__mro__):
            raise
        return False
    return True


def _remove(ctx: Context, change: Change) -> None:
    if change.table != "lessons":
        ctx.db.run(f"DELETE FROM {change.table} WHERE {_same_row(change)}", change.row)
    elif lesson := lessons.stored(ctx, change.lesson):
        forgetting.forget(ctx, lesson)


def _same_row(change: Change) -> str:
    return " AND ".join(f'"{column}" = :{column}' for column in (*tables.every()[change.table].key, *change.new))
