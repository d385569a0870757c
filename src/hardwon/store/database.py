"""The seam between queries and a database: plain SQL with `:named` parameters.

A list or tuple as a parameter stands for `(a, b, …)`, so `id IN :ids` works (but not `NOT IN` an empty one).
Rows are tuples. Driver errors leave as `StoreError`s.
"""

import json
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, LiteralString

from hardwon.model.errors import SchemaMismatch, StoreOutdated

Row = tuple[Any, ...]

SCHEMA_VERSION = 2
TURN_SECONDS, PAUSE_SECONDS = 0.05, 0.01
"""Long work holds the write lock for one turn at a time, with a pause in which others can take it."""


class Database:
    """One connection, used by one thread at a time. A subclass supplies connecting and locking."""

    dialect: str
    _begin_snapshot: LiteralString = "BEGIN"
    before_commit: Callable[[], None] | None = None
    """Called before each commit. If it raises, the write is undone."""
    _depth = 0
    _began = 0.0

    def execute(self, sql: LiteralString, /, **parameters: object) -> int:
        """Returns the number of rows changed."""
        return self.run(*_expanded(sql, parameters))[1]

    def all(self, sql: LiteralString, /, **parameters: object) -> list[Row]:
        return self.run(*_expanded(sql, parameters))[0]

    def one(self, sql: LiteralString, /, **parameters: object) -> Row | None:
        rows = self.all(sql, **parameters)
        return rows[0] if rows else None

    def value(self, sql: LiteralString, /, **parameters: object) -> Any:
        """The first column of the first row, or None."""
        row = self.one(sql, **parameters)
        return row[0] if row else None

    def column(self, sql: LiteralString, /, **parameters: object) -> list[Any]:
        return [row[0] for row in self.all(sql, **parameters)]

    def insert(self, table: LiteralString, values: Mapping[str, object], *, replace_on: LiteralString = "") -> bool:
        """Add a row, lists and dicts as JSON. One that is there already is kept, or updated given its key columns."""
        values = {name: to_json(value) if isinstance(value, list | dict) else value for name, value in values.items()}
        conflict = "DO NOTHING"
        if replace_on:
            conflict = f"({replace_on}) DO UPDATE SET " + ", ".join(f'"{n}" = excluded."{n}"' for n in values)
        columns, slots = ", ".join(f'"{name}"' for name in values), ", ".join(f":{name}" for name in values)
        return self.run(f"INSERT INTO {table} ({columns}) VALUES ({slots}) ON CONFLICT {conflict}", values)[1] > 0

    @contextmanager
    def write(self, *, migrating: bool = False) -> Iterator[None]:
        """All or nothing, and one writer at a time. Nested, a failure undoes only the inner part."""
        savepoint = f"nested_{self._depth}" if self._depth else ""
        if savepoint:
            self.run(f"SAVEPOINT {savepoint}", {})
        else:
            self.begin()
            self._began = time.monotonic()
        self._depth += 1
        try:
            if not savepoint and not migrating:
                require_current(self.schema_version())
            yield
            if savepoint:
                self.run(f"RELEASE SAVEPOINT {savepoint}", {})
            else:
                self.commit()
        except BaseException:
            # A full disk or a lost connection has ended the transaction already.
            if self.in_transaction():
                self.run(f"ROLLBACK TO SAVEPOINT {savepoint}" if savepoint else "ROLLBACK", {})
            raise
        finally:
            self._depth -= 1

    def give_way(self) -> None:
        """In a long write that need not be all or nothing: once its turn is over, commit and let others write.

        Does nothing inside a nested write, whose caller counts on all or nothing.
        """
        if self._depth == 1 and time.monotonic() - self._began > TURN_SECONDS:
            self.commit()
            time.sleep(PAUSE_SECONDS)
            self.begin()
            self._began = time.monotonic()
            require_current(self.schema_version())

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Several reads that see one state, without holding up writers."""
        if self.in_transaction():
            yield
            return
        self.execute(self._begin_snapshot)
        try:
            yield
        finally:
            if self.in_transaction():
                self.execute("END")

    def define(self, statement: str) -> None:
        """One statement of a migration."""
        self.run(statement, {})

    def is_usable(self) -> bool:
        """Whether a connection that has lain idle can be lent again."""
        return not self.in_transaction()

    def run(self, sql: str, parameters: Mapping[str, object]) -> tuple[list[Row], int]:
        """One statement: its rows, and how many it changed."""
        raise NotImplementedError

    def execute_many(self, sql: LiteralString, rows: Iterable[Mapping[str, object]]) -> None:
        raise NotImplementedError

    def begin(self) -> None:
        """Start a transaction that holds the write lock."""
        raise NotImplementedError

    def commit(self) -> None:
        if self.before_commit:
            self.before_commit()
        self.run("COMMIT", {})

    def in_transaction(self) -> bool:
        raise NotImplementedError

    def schema_version(self) -> int:
        """0 for an empty database."""
        raise NotImplementedError

    def set_schema_version(self, version: int) -> None:
        raise NotImplementedError

    def scrub(self) -> None:
        """Leave no copy on disk of what was just deleted. Called outside a transaction."""
        raise NotImplementedError

    def close(self) -> None:
        raise NotImplementedError


def require_current(version: int) -> None:
    if version > SCHEMA_VERSION:
        raise SchemaMismatch(
            f"The store has format {version}, newer than this hardwon's {SCHEMA_VERSION}, and was left untouched. "
            "Restart this process if hardwon was just upgraded; otherwise upgrade hardwon."
        )
    if version < SCHEMA_VERSION:
        raise StoreOutdated(f"The store has the older format {version}. Run `hardwon status` to upgrade it.")


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _expanded(sql: str, parameters: dict[str, object]) -> tuple[str, dict[str, object]]:
    for name, value in list(parameters.items()):
        if isinstance(value, list | tuple):
            items = {f"{name}_{n}": item for n, item in enumerate(value)}
            sql = re.sub(rf":{name}\b", "(" + (", ".join(f":{item}" for item in items) or "NULL") + ")", sql)
            del parameters[name]
            parameters.update(items)
    return sql, parameters
