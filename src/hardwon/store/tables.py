"""The store as plain tables, for what must carry all of it: archives, backups and repair.

The tables are read off the migrations, so one that is added later is carried without anyone remembering to.
"""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from itertools import islice
from typing import NamedTuple, get_args

from hardwon import kinds
from hardwon.model.errors import InvalidInput
from hardwon.model.lessons import EntryKind, State
from hardwon.model.records import Json
from hardwon.store.database import Database
from hardwon.store.opening import open_sqlite

_INDEX_PREFIX = "search_"
_PAGE = 1_000
_TYPES: dict[str, tuple[type, ...]] = {"TEXT": (str,), "INTEGER": (int,), "BIGINT": (int,)}
_JSON_COLUMNS = {
    ("entities", "metadata"): dict,
    ("entities", "tags"): list,
    ("evidence", "content"): dict,
    ("insights", "subjects"): list,
    ("lessons", "detail"): dict,
    ("lessons", "projects"): list,
}
_CHOICES = {
    ("lessons", "kind"): kinds.names(),
    ("lessons", "state"): get_args(State),
    ("evidence", "kind"): get_args(EntryKind),
}
_NATURAL_ORDERS = {"steps": ("trace", "number"), "wiki_pages": ("project", "section", "version")}
"""For numbered rows: the columns within which the number is unique, then the number."""


class Table(NamedTuple):
    name: str
    columns: dict[str, tuple[type, ...]]
    """Each with the types that its values may have."""
    key: tuple[str, ...]
    parents: dict[str, tuple[str, ...]]
    """The tables that it refers to, each with the columns that hold that table's key."""

    def without(self, names: tuple[str, ...]) -> "Table":
        return self._replace(columns={name: types for name, types in self.columns.items() if name not in names})

    def checked(self, row: Json) -> Json:
        """The row's known columns. Raises InvalidInput for a value that the store could not read back."""
        for column in self.columns:
            if wanted := self._unmet(column, row.get(column)):
                fault = f"not valid: it must be {wanted}" if column in row else "missing"
                raise InvalidInput(f"{self.name}.{column} is {fault}")
        return {column: row.get(column) for column in self.columns}

    def _unmet(self, column: str, value: object) -> str:
        """What the value should be, or "" if it is."""
        types = self.columns[column]
        if type(value) not in types:
            return "text" if str in types else "a number" if float in types else "a whole number"
        if not isinstance(value, str):
            least = 1 if (self.name, column) == ("steps", "number") else -(2**63)
            return "" if not isinstance(value, int) or least <= value < 2**63 else f"from {least} to {2**63 - 1}"
        if shape := _JSON_COLUMNS.get((self.name, column)):
            return "" if isinstance(decoded(value), shape) else f"a JSON {'list' if shape is list else 'object'}"
        if choices := _CHOICES.get((self.name, column)):
            return "" if value in choices else f"one of {', '.join(choices)}"
        return "text without NUL characters" if "\0" in value else ""


@cache
def every() -> dict[str, Table]:
    """Return the tables, each after those that it refers to, and without the search index."""
    with tempfile.TemporaryDirectory() as folder, closing(open_sqlite(os.path.join(folder, "empty.db"))) as db:
        names = db.column("SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY rowid")
        return {name: _described(db, name) for name in names if not name.startswith((_INDEX_PREFIX, "sqlite_"))}


def rows(db: Database, table: Table) -> Iterator[Json]:
    """Yield all rows, read a page at a time. Call it inside a snapshot or a write."""
    order = _NATURAL_ORDERS.get(table.name) or table.key or tuple(table.columns)
    select, sort = f"SELECT {_listed(*table.columns)} FROM {table.name}", f"ORDER BY {_listed(*order)} LIMIT {_PAGE}"
    later = f"WHERE ({_listed(*order)}) > ({', '.join(f':{column}' for column in order)})"
    page = db.run(f"{select} {sort}", {})[0]
    while page:
        found = [dict(zip(table.columns, values, strict=True)) for values in page]
        last = {column: found[-1][column] for column in order}
        yield from found
        page = db.run(f"{select} {later} {sort}", last)[0]


def find(db: Database, table: Table, key: Json) -> Json | None:
    """The row that has these values."""
    matches = " AND ".join(f'"{column}" = :{column}' for column in key)
    found = db.run(f"SELECT {_listed(*table.columns)} FROM {table.name} WHERE {matches} LIMIT 1", key)[0]
    return dict(zip(table.columns, found[0], strict=True)) if found else None


def has_parents(db: Database, table: Table, row: Json) -> bool:
    for name, columns in table.parents.items():
        key = dict(zip(every()[name].key, (row[column] for column in columns), strict=True))
        if None not in key.values() and not find(db, every()[name], key):
            return False
    return True


def count(db: Database, name: str) -> int:
    return int(db.value(f"SELECT count(*) FROM {every()[name].name}"))


def replace(db: Database, table: Table, row: Json) -> bool:
    """Write a row over the one that has its key."""
    return db.insert(table.name, row, replace_on=_listed(*table.key))


def add(db: Database, table: Table, row: Json) -> bool:
    """Insert a row, and return whether it was new. A step or a page whose number is taken gets the next one."""
    if db.insert(table.name, row):
        return True
    if table.name not in _NATURAL_ORDERS:
        return False
    *within, column = _NATURAL_ORDERS[table.name]
    same = " AND ".join(f"{name} = :{name}" for name in within)
    last = db.value(f"SELECT max({column}) FROM {table.name} WHERE {same}", **{name: row[name] for name in within})
    if table.name == "steps":
        db.execute("UPDATE traces SET step_count = :n WHERE id = :id AND step_count < :n", n=last + 1, id=row["trace"])
    return db.insert(table.name, row | {column: last + 1})


def make_self_contained(db: Database) -> None:
    """Fold a SQLite database's write-ahead log into its file, so that the file can be moved alone."""
    db.execute("PRAGMA journal_mode = DELETE")


def replace_all(source: Database, target: Database) -> None:
    """Give `target` the rows of `source` and no others. The index is the caller's to rebuild."""
    with source.snapshot(), target.write(alone=True):
        for table in reversed(every().values()):
            target.execute(f"DELETE FROM {table.name}")
        for table in every().values():
            slots = ", ".join(f":{column}" for column in table.columns)
            remaining = rows(source, table)
            while page := list(islice(remaining, _PAGE)):
                target.execute_many(f"INSERT INTO {table.name} ({_listed(*table.columns)}) VALUES ({slots})", page)


def decoded(text: str) -> object:
    """The list or object that a text column holds as JSON; None if it holds neither."""
    try:
        return json.loads(text) if text.startswith(("[", "{")) else None
    except (ValueError, RecursionError):
        return None


def _described(db: Database, name: str) -> Table:
    columns = db.all('SELECT name, type, "notnull" OR pk, pk FROM pragma_table_info(:name)', name=name)
    references = db.all('SELECT "table", "from" FROM pragma_foreign_key_list(:name) ORDER BY id, seq', name=name)
    return Table(
        name,
        {
            column: _TYPES.get(kind, (int, float)) + (() if required else (type(None),))
            for column, kind, required, _ in columns
        },
        tuple(row[0] for row in sorted(columns, key=lambda row: row[3]) if row[3]),
        {parent: tuple(column for other, column in references if other == parent) for parent, _ in references},
    )


def _listed(*columns: str) -> str:
    return ", ".join(f'"{column}"' for column in columns)
