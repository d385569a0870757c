"""The seam between queries and a database: plain SQL with `:named` parameters.

A list or tuple as a parameter stands for `(a, b, …)`, so `id IN :ids` works (but not `NOT IN` an empty one).
Rows are tuples. Driver errors leave as `StoreError`s.
"""

import json
import re
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, LiteralString, NamedTuple, TypeVar

from hardwon.model.errors import SchemaMismatch, StoreOutdated

Row = tuple[Any, ...]
T = TypeVar("T")

SCHEMA_VERSION = 2
TURN_SECONDS, PAUSE_SECONDS = 0.05, 0.01
"""Long work holds the write lock for one turn at a time, with a pause in which others can take it."""
_NAME_GOES_ON = re.compile(r"\w")


class Locks(NamedTuple):
    """What a write must keep others from. See `Database.write`."""

    project: str | None = None
    trace: str | None = None
    alone: bool = False


class Database:
    """One connection, used by one thread at a time. A subclass supplies connecting and locking."""

    dialect: str
    _begin_snapshot: LiteralString = "BEGIN"
    before_commit: Callable[[], None] | None = None
    """Called before each commit. If it raises, the write is undone."""
    _depth = 0
    _savepoints = 0
    _began = 0.0
    _locks = Locks()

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

    def send(self, sql: LiteralString, /, **parameters: object) -> None:
        """Execute a statement whose result is not needed. Inside a write it may travel, and fail, with a later one."""
        self.defer(*_expanded(sql, parameters))

    def read_ahead(self, sql: LiteralString, /, **parameters: object) -> None:
        """Announce a query that this write will make before it changes the answer, to save a round trip."""

    def insert(self, table: LiteralString, values: Mapping[str, object], *, replace_on: LiteralString = "") -> bool:
        """Add a row, lists and dicts as JSON. One that is there already is kept, or updated given its key columns."""
        sql, values = _insertion(table, values)
        if not replace_on:
            return self.run(f"{sql} ON CONFLICT DO NOTHING", values)[1] > 0
        changes = ", ".join(f'"{name}" = excluded."{name}"' for name in values)
        self.defer(f"{sql} ON CONFLICT ({replace_on}) DO UPDATE SET {changes}", values)
        return True

    def add(self, table: LiteralString, values: Mapping[str, object]) -> None:
        """Insert a row that is known to be new, in the manner of `send`."""
        self.defer(*_insertion(table, values))

    @contextmanager
    def write(
        self, *, project: str | None = None, trace: str | None = None, alone: bool = False, migrating: bool = False
    ) -> Iterator[None]:
        """All or nothing, and one writer at a time. Nested, a failure undoes only the inner part.

        The exception is `side_by_side`. So a write to a project's traces, steps, entities or wiki names the `project`,
        or a `trace` of it, and one that may change those of any project is made `alone`.
        """
        locks, savepoint = Locks(project, trace, alone or migrating), ""
        if self._depth:
            self.lock(locks)
            self._savepoints += 1
            savepoint = f"nested_{self._savepoints}"
            self.defer(f"SAVEPOINT {savepoint}", {})
        else:
            self._start(locks)
        self._depth += 1
        try:
            if not savepoint and not migrating:
                self.check_format()
            yield
            if savepoint:
                self.defer(f"RELEASE SAVEPOINT {savepoint}", {})
            else:
                self.commit()
        except BaseException:
            # A full disk or a lost connection has ended the transaction already.
            if self.in_transaction():
                self.roll_back(savepoint)
            raise
        finally:
            self._depth -= 1

    def side_by_side(self, work: Callable[[], T]) -> T:
        """Run `work`, whose one write names a project or a trace, beside other writers where the database can.

        Should it come to write anything else while another writer is busy, it is undone and run again in its turn.
        """
        return work()

    def give_way(self) -> None:
        """In a long write that need not be all or nothing: once its turn is over, commit and let others write.

        Does nothing inside a nested write, whose caller counts on all or nothing.
        """
        if self._depth == 1 and time.monotonic() - self._began > TURN_SECONDS:
            self.commit()
            time.sleep(PAUSE_SECONDS)
            self._start(self._locks)
            self.check_format()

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

    def defer(self, sql: str, parameters: Mapping[str, object]) -> None:
        """Run one statement, now or before the next whose result is needed."""
        self.run(sql, parameters)

    def begin(self, locks: Locks) -> None:
        """Start a transaction that may write."""
        raise NotImplementedError

    def lock(self, locks: Locks) -> None:
        """Take what a nested write needs. With one lock for the whole store, that is nothing."""

    def check_format(self) -> None:
        require_current(self.schema_version())

    def roll_back(self, savepoint: str) -> None:
        self.run(f"ROLLBACK TO SAVEPOINT {savepoint}" if savepoint else "ROLLBACK", {})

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

    def release_memory(self) -> None:
        """Give up what this connection has cached in this process, before it lies idle."""

    def scrub(self) -> None:
        """Leave no copy on disk of what was just deleted. Called outside a transaction."""
        raise NotImplementedError

    def close(self) -> None:
        raise NotImplementedError

    def _start(self, locks: Locks) -> None:
        self.begin(locks)
        self._locks, self._began, self._savepoints = locks, time.monotonic(), 0


def require_current(version: int) -> None:
    if version > SCHEMA_VERSION:
        raise SchemaMismatch(
            f"The store has format {version}, newer than this hardwon's {SCHEMA_VERSION}, and was left untouched. "
            "Restart this process if hardwon was just upgraded; otherwise upgrade hardwon."
        )
    if version < SCHEMA_VERSION:
        raise StoreOutdated(f"The store has the older format {version}. Run `hardwon init` to upgrade it.")


def to_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _insertion(table: str, values: Mapping[str, object]) -> tuple[str, dict[str, object]]:
    row = {name: to_json(value) if isinstance(value, list | dict) else value for name, value in values.items()}
    return _insert_statement(table, tuple(values)), row


@lru_cache(maxsize=128)
def _insert_statement(table: str, names: tuple[str, ...]) -> str:
    columns, slots = ", ".join(f'"{name}"' for name in names), ", ".join(f":{name}" for name in names)
    return f"INSERT INTO {table} ({columns}) VALUES ({slots})"


def _expanded(sql: str, parameters: dict[str, object]) -> tuple[str, dict[str, object]]:
    for name, value in list(parameters.items()):
        if isinstance(value, list | tuple):
            items = {f"{name}_{n}": item for n, item in enumerate(value)}
            slots = "(" + (", ".join(f":{item}" for item in items) or "NULL") + ")"
            sql, *rests = sql.split(f":{name}")
            sql += "".join((f":{name}" if _NAME_GOES_ON.match(rest) else slots) + rest for rest in rests)
            del parameters[name]
            parameters.update(items)
    return sql, parameters
