"""Reading what can still be read of a damaged SQLite store into a sound one."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial
from typing import Any, NamedTuple

from hardwon.model.errors import InvalidInput
from hardwon.model.records import GLOBAL, Json, Trace
from hardwon.store import tables
from hardwon.store.sqlite import SqliteDatabase
from hardwon.store.tables import Table

_HEADER_BYTES = 100
_PAGE_SORTS = {b"\x02": "index", b"\x0a": "index", b"\x05": "table", b"\x0d": "table"}
_LAST_ROWID = 2**40
"""No store gets this far, so a table that is unreadable up to here has nothing more."""


class Salvaged(NamedTuple):
    incomplete: list[str]
    """The tables that lost rows."""
    has_all_tokens: bool
    """Whether it is certain that no token was lost."""


def salvage(damaged: str, fresh: SqliteDatabase) -> Salvaged:
    """Fill the empty store `fresh`. `damaged` is a copy, and is changed."""
    templates = [os.path.join(os.path.dirname(damaged), name) for name in ("as-created.db", "as-vacuumed.db")]
    for template in templates:
        fresh.copy_to(template)
    with closing(SqliteDatabase(templates[1])) as vacuumed:
        vacuumed.execute("VACUUM")
    incomplete = _copy_rows(damaged, fresh)
    # The header alone first: where it is all that was lost, the store's own schema knows best where the tables are.
    if not _has_its_schema(damaged):
        _lend_header(templates[0], damaged)
        incomplete = [name for name in _copy_rows(damaged, fresh) if name in incomplete]
    has_all_tokens = "tokens" not in incomplete and _is_intact(damaged, "tokens")
    if not _has_its_schema(damaged):
        page_size = fresh.value("PRAGMA page_size")
        _lend_schema(max(templates, key=partial(_likeness, damaged, page_size)), damaged, page_size)
        incomplete = [name for name in _copy_rows(damaged, fresh) if name in incomplete]
    return Salvaged(incomplete, has_all_tokens)


def _is_intact(path: str, table: str) -> bool:
    with closing(_connect(path)) as connection, suppress(sqlite3.Error, UnicodeError):
        return connection.execute(f"PRAGMA integrity_check({table})").fetchall() == [("ok",)]
    return False


def _likeness(damaged: str, page_size: int, template: str) -> int:
    """Count the pages where the template starts a table or an index and the damaged file has one of the same sort."""
    with closing(_connect(template)) as connection:
        roots = connection.execute("SELECT rootpage, type FROM sqlite_master WHERE rootpage > 0").fetchall()
    alike = 0
    with open(damaged, "rb") as file:
        for page, sort in roots:
            file.seek((page - 1) * page_size)
            alike += _PAGE_SORTS.get(file.read(1)) == sort
    return alike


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
    """None where some are unreadable. They are asked for one by one, so that a bad page costs only its own."""
    if not _is_declared(source, table):
        yield None
        return
    position = 0
    while position < _LAST_ROWID:
        found = _first_from(source, table, position)
        if found is None:
            position = _past_damage(source, table, position)
            yield None
        elif found:
            position = max(position, found[0]) + 1
            try:
                yield table.checked(dict(zip(table.columns, found[1:], strict=False)))
            except InvalidInput:
                yield None
        else:
            return


def _first_from(source: sqlite3.Connection, table: Table, position: int) -> tuple[Any, ...] | None:
    """A rowid and its values; empty at the table's end, and None where it cannot be read."""
    query = f"SELECT rowid, * FROM {table.name} WHERE rowid >= ? ORDER BY rowid LIMIT 1"
    try:
        return source.execute(query, (position,)).fetchone() or ()
    except (sqlite3.Error, UnicodeError):
        return None


def _past_damage(source: sqlite3.Connection, table: Table, position: int) -> int:
    """The next position that can be read. Strides grow, since expired rows leave gaps of any size before a page."""
    start = position
    while position < _LAST_ROWID:
        stride = 1 + (position - start) // 32
        if _first_from(source, table, position + stride) is None:
            position += stride
        elif stride > 1:
            start = position  # It may have leapt over sound rows, so it goes on in short strides.
        else:
            break
    return position + 1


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


def _lend_header(template: str, damaged: str) -> None:
    with open(template, "rb") as sound, open(damaged, "r+b") as file:
        file.write(sound.read(_HEADER_BYTES))
        file.seek(28)
        file.write(bytes(12))  # No page count and no free pages: SQLite then goes by the file's size.


def _lend_schema(template: str, damaged: str, page_size: int) -> None:
    """The pages of the schema are alike in all stores of one format that are as created, or as vacuumed."""
    with open(template, "rb") as sound, open(damaged, "r+b") as file:
        for number, page in enumerate(iter(lambda: sound.read(page_size), b"")):
            if number == 0 or b"CREATE " in page:
                file.seek(number * page_size)
                file.write(page)
    _lend_header(template, damaged)
