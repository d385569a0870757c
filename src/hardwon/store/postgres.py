"""PostgreSQL behind the seam.

Writers take turns under one lock, as on SQLite, so the same queries keep the same promises and revisions become visible
in order. Only a write of one project's steps, entities or wiki runs beside them, under that project's lock. It never
waits for the common lock while it holds that one, so the two kinds cannot deadlock.

Inside a write, statements whose results are not needed wait in a queue, and travel with the next whose result is.
"""

import re
import selectors
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any, LiteralString, TypeVar

from hardwon.model.errors import SettingsError, StoreBusy, StoreError
from hardwon.store import gate
from hardwon.store.database import Database, Locks, Row, require_current

try:
    import psycopg
    from psycopg.adapt import Loader, Transformer
    from psycopg.conninfo import conninfo_to_dict
    from psycopg.pq import TransactionStatus
    from psycopg.types.numeric import Int8BinaryDumper
except ImportError as missing:
    raise StoreError('PostgreSQL needs the postgres extra. In a clone: pip install ".[postgres]"') from missing

T = TypeVar("T")

_COMMON_LOCK = int.from_bytes(b"hardwon")
_BESIDE_LOCK = _COMMON_LOCK + 1
"""Shared by those who write side by side, so that a write which must be alone can wait for them all."""
_PROJECT_LOCK = f"SELECT pg_advisory_xact_lock({int.from_bytes(b'hwon')}, hashtext({{}}))"
# The last timeout frees the locks of a replica that froze while holding them.
_BEGIN = (
    "BEGIN ISOLATION LEVEL READ COMMITTED",
    "SET LOCAL lock_timeout = '30s'",
    "SET LOCAL idle_in_transaction_session_timeout = '20s'",
)
_DEFAULTS = {"application_name": "hardwon", "connect_timeout": 5, "keepalives_idle": 10, "tcp_user_timeout": 15_000}
_TRUSTED_SECONDS = 10
"""For this long after an answer, a connection that has not been closed is taken to work."""
_LONGEST_QUEUE = 200
_SLOT = re.compile(r"'[^']*'|--[^\n]*|::|:([A-Za-z_]\w*)")
"""`:name`, and the quotes, comments and casts in which a colon is not one."""


class _NotOurTurn(BaseException):
    """A write that ran side by side needs the common lock, which another holds. No handler of errors may catch it."""


class PostgresDatabase(Database):
    dialect = "postgres"
    _begin_snapshot = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"

    def __init__(self, url: str) -> None:
        try:
            options: dict[str, Any] = _DEFAULTS | conninfo_to_dict(url) | {"client_encoding": "utf8"}
        except psycopg.Error:
            # The driver's message quotes the URL, password and all.
            raise SettingsError("HARDWON_DB is not a valid URL. Write postgresql://user:password@host/name") from None
        try:
            # A pooler such as PgBouncer gives each transaction another session, which lacks what was prepared.
            self.connection = psycopg.connect(
                autocommit=True, cursor_factory=psycopg.RawCursor, prepare_threshold=None, **options
            )
        except psycopg.Error as error:
            raise _translated(error) from error
        # Numbers behave as in SQLite: 64 bits wide, true is 1, and a sum is no Decimal.
        for kind in (int, bool):
            self.connection.adapters.register_dumper(kind, Int8BinaryDumper)
        self.connection.adapters.register_loader("numeric", _NumberLoader)
        self._quoting = Transformer(self.connection)
        self._has_tables = False
        self._answered = time.monotonic()
        self._queue: list[tuple[str, Callable[[list[Row]], None] | None]] = []
        """Statements with their values written in, each with what takes its rows."""
        self._read: dict[object, list[Row]] = {}
        """What was read ahead and has not been asked for yet."""
        self._held: set[str] = set()
        """The statements by which this write has taken locks."""
        self._may_go_beside = self._is_beside = False

    def run(self, sql: str, parameters: Mapping[str, object]) -> tuple[list[Row], int]:
        if self._read and (rows := self._read.pop(_key(sql, parameters), None)) is not None:
            return rows, len(rows)
        try:
            if self._queue:
                cursor = self._run_queue(self._written_out(sql, parameters))
            else:
                numbered, names = _numbered(sql)
                cursor = self.connection.execute(numbered, [parameters[name] for name in names] or None)
            rows = cursor.fetchall() if cursor.rownumber is not None else []
        except psycopg.Error as error:
            raise _translated(error) from error
        if self._read:  # it may have been read ahead in this very batch
            self._read.pop(_key(sql, parameters), None)
        if sql == "COMMIT" and cursor.statusmessage != "COMMIT":
            raise StoreError("PostgreSQL undid this write, because one of its statements had failed.")
        self._answered = time.monotonic()
        return rows, cursor.rowcount

    def defer(self, sql: str, parameters: Mapping[str, object]) -> None:
        if self._depth and len(self._queue) < _LONGEST_QUEUE:
            self._queue.append((self._written_out(sql, parameters), None))
        else:
            self.run(sql, parameters)

    def read_ahead(self, sql: LiteralString, /, **parameters: object) -> None:
        keep = partial(self._read.__setitem__, _key(sql, parameters))
        self._queue.append((self._written_out(sql, parameters), keep))

    def execute_many(self, sql: LiteralString, rows: Iterable[Mapping[str, object]]) -> None:
        numbered, names = _numbered(sql)
        self._flush()
        try:
            self.connection.cursor().executemany(numbered, ([row[name] for name in names] for row in rows))
        except psycopg.Error as error:
            raise _translated(error) from error

    def define(self, statement: str) -> None:
        # Text sorts by code point, as in SQLite, whatever the server's locale.
        self.run(re.sub(r"\bTEXT\b(?!\[)", 'TEXT COLLATE "C"', statement), {})

    def side_by_side(self, work: Callable[[], T]) -> T:
        self._may_go_beside = True
        try:
            with suppress(_NotOurTurn):
                return work()
        finally:
            self._may_go_beside = False
        return work()

    def begin(self, locks: Locks) -> None:
        self._read.clear()
        self._held.clear()
        self._queue = [(statement, None) for statement in _BEGIN]
        self._is_beside = self._may_go_beside and _names_a_project(locks)
        if self._is_beside:
            self._take(f"SELECT pg_advisory_xact_lock_shared({_BESIDE_LOCK})")
        else:
            if _names_a_project(locks):
                # Wait for the project first, and let it go again: waiting in our turn would hold up all other projects.
                waiting = ("SAVEPOINT waiting", self._project_lock(locks), "ROLLBACK TO SAVEPOINT waiting")
                self._queue += [(statement, None) for statement in (*waiting, "RELEASE SAVEPOINT waiting")]
            self._take(f"SELECT pg_advisory_xact_lock({_COMMON_LOCK})")
        self.lock(locks)

    def lock(self, locks: Locks) -> None:
        if not _names_a_project(locks):
            self._read.clear()  # Such a write may change anything that was read ahead.
        if self._is_beside and not _names_a_project(locks):
            trying = f"SELECT pg_try_advisory_xact_lock({_COMMON_LOCK})"
            if locks.alone or not (trying in self._held or self.run(trying, {})[0][0][0]):
                raise _NotOurTurn
            self._held.add(trying)
        elif locks.alone:
            self._take(f"SELECT pg_advisory_xact_lock({_BESIDE_LOCK})")
        elif _names_a_project(locks):
            self._take(self._project_lock(locks))

    def check_format(self) -> None:
        if self._is_beside:
            self._queue.append(("SELECT version FROM schema_version", lambda rows: require_current(rows[0][0])))
        else:
            super().check_format()

    def commit(self) -> None:
        # The format is among what has yet to be read, and must be known first.
        if any(take for _, take in self._queue):
            self._flush()
        super().commit()
        self._read.clear()

    def roll_back(self, savepoint: str) -> None:
        if not savepoint:
            self._queue.clear()
        # This fails if a queued statement from before the savepoint does. Nothing can be committed after that.
        with suppress(StoreError):
            super().roll_back(savepoint)
        # Locks that were taken since the savepoint are gone.
        self._held.clear()
        self._read.clear()

    def in_transaction(self) -> bool:
        status = self.connection.pgconn.transaction_status
        return bool(self._queue) or status in (TransactionStatus.INTRANS, TransactionStatus.INERROR)

    def is_usable(self) -> bool:
        if self.connection.closed or self.in_transaction():
            return False
        # An idle connection has nothing to read unless the server has said goodbye.
        with selectors.DefaultSelector() as selector:
            selector.register(self.connection, selectors.EVENT_READ)
            if not selector.select(0) and time.monotonic() - self._answered < _TRUSTED_SECONDS:
                return True
        try:
            return bool(self.value("SELECT 1"))
        except StoreError:
            return False

    def schema_version(self) -> int:
        self._has_tables = self._has_tables or bool(
            self.one("SELECT 1 FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'schema_version'")
        )
        return int(self.value("SELECT version FROM schema_version")) if self._has_tables else 0

    def set_schema_version(self, version: int) -> None:
        self.execute("CREATE TABLE IF NOT EXISTS schema_version (version INTEGER NOT NULL)")
        self.execute("DELETE FROM schema_version")
        self.insert("schema_version", {"version": version})

    def scrub(self) -> None:
        """Deleted rows stay in PostgreSQL's files until its own vacuum reuses their space."""

    def close(self) -> None:
        self.connection.close()

    def _project_lock(self, locks: Locks) -> str:
        if locks.project is not None:
            return _PROJECT_LOCK.format(self._literal(locks.project))
        return f"{_PROJECT_LOCK.format('project')} FROM traces WHERE id = {self._literal(locks.trace)}"

    def _take(self, statement: str) -> None:
        if statement not in self._held:
            self._held.add(statement)
            self._queue.append((statement, None))

    def _flush(self) -> None:
        if self._queue:
            self.run("SELECT 1", {})

    def _run_queue(self, last: str) -> psycopg.Cursor[Any]:
        """Send the queue and one more statement as one message, and return a cursor on the result of that one."""
        queue, self._queue = self._queue, []
        cursor = self.connection.execute("\n;".join([*(text for text, _ in queue), last]).encode())
        for _, take in queue:
            if take:
                take(cursor.fetchall())
            cursor.nextset()
        return cursor

    def _written_out(self, sql: str, parameters: Mapping[str, object]) -> str:
        """Return the statement with its values as literals, since a message of several statements can bind none."""
        return _SLOT.sub(lambda found: self._literal(parameters[found[1]]) if found[1] else found[0], sql)

    def _literal(self, value: object) -> str:
        if isinstance(value, int):
            return f"({value:d})::int8"
        try:
            quoted = "NULL" if value is None else self._quoting.as_literal(value).decode()
        except psycopg.Error as error:
            raise _translated(error) from error
        return f"({quoted})::float8" if isinstance(value, float) else quoted


class _NumberLoader(Loader):
    def load(self, data: Any) -> int | float:
        text = bytes(data)
        return float(text) if b"." in text else int(text)


def _names_a_project(locks: Locks) -> bool:
    return not locks.alone and (locks.project, locks.trace) != (None, None)


def _key(sql: str, parameters: Mapping[str, object]) -> object:
    return sql, tuple(parameters.items())


@lru_cache(maxsize=512)
def _numbered(sql: str) -> tuple[Any, tuple[str, ...]]:
    """`:name` becomes `$1`."""
    numbers: dict[str, int] = {}

    def number(found: re.Match[str]) -> str:
        return f"${numbers.setdefault(found[1], len(numbers) + 1)}" if found[1] else found[0]

    return _SLOT.sub(number, sql), tuple(numbers)


def _translated(error: psycopg.Error) -> StoreError:
    cause = gate.clean(str(error).partition("\n")[0], 300)
    if isinstance(error, psycopg.errors.LockNotAvailable):
        return StoreBusy("Another writer has held the PostgreSQL database for over 30 s. Try again.")
    if isinstance(error, psycopg.errors.DeadlockDetected):
        return StoreBusy("PostgreSQL undid this write, because it and another were waiting for each other. Try again.")
    # With no code, the server never answered. Classes 08 and 57 are a lost connection and a shutdown.
    if isinstance(error, psycopg.OperationalError) and (error.sqlstate or "08").startswith(("08", "57")):
        return StoreBusy(f"The PostgreSQL database is out of reach ({cause}). Try again once it is back.")
    return StoreError(f"The PostgreSQL database cannot be used: {cause}")
