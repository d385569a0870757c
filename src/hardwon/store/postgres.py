"""PostgreSQL behind the seam. Writers take turns, as on SQLite, so the same queries keep the same promises."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, LiteralString

from hardwon.model.errors import SettingsError, StoreBusy, StoreError
from hardwon.store import gate
from hardwon.store.database import Database, Row

try:
    import psycopg
    from psycopg.adapt import Loader
    from psycopg.conninfo import conninfo_to_dict
    from psycopg.pq import TransactionStatus
    from psycopg.types.numeric import Int8BinaryDumper
except ImportError as missing:
    raise StoreError('PostgreSQL needs the postgres extra. In a clone: pip install ".[postgres]"') from missing

_WRITE_LOCK = int.from_bytes(b"hardwon")
# The second timeout frees the lock from a replica that froze while holding it.
_BEGIN = (
    "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '30s';"
    f" SET LOCAL idle_in_transaction_session_timeout = '20s'; SELECT pg_advisory_xact_lock({_WRITE_LOCK})"
)
_DEFAULTS = {"application_name": "hardwon", "connect_timeout": 5, "keepalives_idle": 10, "tcp_user_timeout": 15_000}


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
            self.connection = psycopg.connect(autocommit=True, cursor_factory=psycopg.RawCursor, **options)
        except psycopg.Error as error:
            raise _translated(error) from error
        # Numbers behave as in SQLite: 64 bits wide, true is 1, and a sum is no Decimal.
        for kind in (int, bool):
            self.connection.adapters.register_dumper(kind, Int8BinaryDumper)
        self.connection.adapters.register_loader("numeric", _NumberLoader)
        self._has_tables = False

    def run(self, sql: str, parameters: Mapping[str, object]) -> tuple[list[Row], int]:
        numbered, names = _numbered(sql)
        try:
            cursor = self.connection.execute(numbered, [parameters[name] for name in names] or None)
            rows = cursor.fetchall() if cursor.rownumber is not None else []
        except psycopg.Error as error:
            raise _translated(error) from error
        if sql == "COMMIT" and cursor.statusmessage != "COMMIT":
            raise StoreError("PostgreSQL undid this write, because one of its statements had failed.")
        return rows, cursor.rowcount

    def execute_many(self, sql: LiteralString, rows: Iterable[Mapping[str, object]]) -> None:
        numbered, names = _numbered(sql)
        try:
            self.connection.cursor().executemany(numbered, ([row[name] for name in names] for row in rows))
        except psycopg.Error as error:
            raise _translated(error) from error

    def define(self, statement: str) -> None:
        # Text sorts by code point, as in SQLite, whatever the server's locale.
        self.run(re.sub(r"\bTEXT\b(?!\[)", 'TEXT COLLATE "C"', statement), {})

    def begin(self) -> None:
        try:
            self.run(_BEGIN, {})
        except StoreError:
            if self.in_transaction():
                self.execute("ROLLBACK")
            raise

    def in_transaction(self) -> bool:
        return self.connection.info.transaction_status in (TransactionStatus.INTRANS, TransactionStatus.INERROR)

    def is_usable(self) -> bool:
        try:
            return not self.in_transaction() and bool(self.value("SELECT 1"))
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


class _NumberLoader(Loader):
    def load(self, data: Any) -> int | float:
        text = bytes(data)
        return float(text) if b"." in text else int(text)


@lru_cache(maxsize=512)
def _numbered(sql: str) -> tuple[Any, tuple[str, ...]]:
    """`:name` becomes `$1`, outside quotes, comments and casts."""
    numbers: dict[str, int] = {}

    def number(found: re.Match[str]) -> str:
        return f"${numbers.setdefault(found[1], len(numbers) + 1)}" if found[1] else found[0]

    return re.sub(r"'[^']*'|--[^\n]*|::|:([A-Za-z_]\w*)", number, sql), tuple(numbers)


def _translated(error: psycopg.Error) -> StoreError:
    cause = gate.clean(str(error).partition("\n")[0], 300)
    if isinstance(error, psycopg.errors.LockNotAvailable):
        return StoreBusy("Another writer has held the PostgreSQL database for over 30 s. Try again.")
    # With no code, the server never answered. Classes 08 and 57 are a lost connection and a shutdown.
    if isinstance(error, psycopg.OperationalError) and (error.sqlstate or "08").startswith(("08", "57")):
        return StoreBusy(f"The PostgreSQL database is out of reach ({cause}). Try again once it is back.")
    return StoreError(f"The PostgreSQL database cannot be used: {cause}")
