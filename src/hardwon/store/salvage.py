"""Reading what can still be read of a damaged SQLite store into a sound one."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress

from hardwon.model.errors import InvalidInput
from hardwon.model.records import GLOBAL, Json, Trace
from hardwon.store import tables
from hardwon.store.sqlite import SqliteDatabase
from hardwon.store.tables import Table

_PATIENCE_ROWS = 10_000
"""After so many unreadable rows on end, the rest of a table is taken for lost."""


def salvage(damaged: str, fresh: SqliteDatabase) -> list[str]:
    """Fill the empty store `fresh`, and return the tables that lost rows. `damaged` is a copy, and is changed."""
    template = os.path.join(os.path.dirname(damaged), "template.db")
    fresh.copy_to(template)
    incomplete = _copy_rows(damaged, fresh)
    if not _has_its_schema(damaged):
        _lend_schema(template, damaged, fresh.value("PRAGMA page_size"))
        incomplete = [name for name in _copy_rows(damaged, fresh) if name in incomplete]
    return incomplete


def _copy_rows(damaged: str, fresh: SqliteDatabase) -> list[str]:
    incomplete = {}
    with closing(_connect(damaged)) as source, fresh.write():
        for table in tables.every().values():
            for row in _rows(source, table):
                if row and table.name == "steps":
                    _make_room_for(fresh, row)
                if row and tables.has_parents(fresh, table, row):
                    fresh.insert(table.name, row)
                else:
                    incomplete[table.name] = True
    return list(incomplete)


def _make_room_for(fresh: SqliteDatabase, step: Json) -> None:
    """One bad page of traces would otherwise take thousands of sound steps with it."""
    stand_in = Trace(step["trace"], "conversation", GLOBAL, "Steps saved from a damaged store", step["time"])
    fresh.insert("traces", stand_in._replace(updated=step["time"])._asdict())
    fresh.execute(
        "UPDATE traces SET step_count = :n WHERE id = :id AND step_count < :n", n=step["number"], id=step["trace"]
    )


def _rows(source: sqlite3.Connection, table: Table) -> Iterator[Json | None]:
    """None for each that is unreadable. They are asked for one by one, so that a bad page costs only its own."""
    if not _is_declared(source, table):
        yield None
        return
    query = f"SELECT rowid, * FROM {table.name} WHERE rowid >= ? ORDER BY rowid LIMIT 1"
    position, failures = 0, 0
    while failures < _PATIENCE_ROWS:
        try:
            found = source.execute(query, (position,)).fetchone()
            if not found:
                return
            row = table.checked(dict(zip(table.columns, found[1:], strict=False)))
        except (sqlite3.Error, InvalidInput, UnicodeError, OverflowError):
            position, failures = position + 1, failures + 1
            yield None
        else:
            position, failures = max(position, found[0]) + 1, 0
            yield row


def _connect(path: str) -> sqlite3.Connection:
    connection = sqlite3.connect(path)
    # With this, SQLite reads on in a file that is shorter than its header says.
    with suppress(sqlite3.Error):
        connection.execute("PRAGMA writable_schema = ON")
    return connection


def _has_its_schema(path: str) -> bool:
    with closing(_connect(path)) as connection:
        return all(_is_declared(connection, table) for table in tables.every().values())


def _is_declared(source: sqlite3.Connection, table: Table) -> bool:
    try:
        return len(source.execute(f"SELECT * FROM {table.name} LIMIT 0").description) == len(table.columns)
    except (sqlite3.Error, UnicodeError):
        return False


def _lend_schema(template: str, damaged: str, page_size: int) -> None:
    """The header and the pages of the schema are alike in all stores that were created in one format."""
    with open(template, "rb") as sound, open(damaged, "r+b") as file:
        for number, page in enumerate(iter(lambda: sound.read(page_size), b"")):
            if number == 0 or b"CREATE " in page:
                file.seek(number * page_size)
                file.write(page)
        file.seek(28)
        file.write(bytes(12))  # No page count and no free pages: SQLite then goes by the file's size.
