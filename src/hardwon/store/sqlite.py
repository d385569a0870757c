"""SQLite behind the seam: one file in WAL mode, shared by any number of processes."""

import _sqlite3 as sqlite3  # without the adapters for dates, which we never store and which cost a hook 2 ms
import os
import time
from collections.abc import Callable, Iterable, Mapping
from typing import LiteralString

from hardwon.model.errors import StoreBusy, StoreDamaged, StoreError
from hardwon.model.files import file_identity, make_private_folder
from hardwon.store.database import Database, Locks, Row

FILE_MARK = b"SQLite format 3\0"
APPLICATION_ID = int.from_bytes(b"hwon")
PATIENCE_SECONDS = 30.0
_LEAST_FREE_BYTES = 64 * 1024
_STATEMENTS = 320
"""How many stay prepared: more than the hooks of one conversation use."""
_FEW_PAGES = 64
_PAGES_AT_ONCE = 16
"""Fewer than an empty store has."""


def is_ours(head: bytes) -> bool:
    """Whether a file that starts so is a hardwon store, or a backup of one."""
    return head.startswith(FILE_MARK) and int.from_bytes(head[68:72]) == APPLICATION_ID


class SqliteDatabase(Database):
    dialect = "sqlite"

    def __init__(self, path: str, patience: float = PATIENCE_SECONDS) -> None:
        """`patience` is how long to wait for another process's lock."""
        self.path = path
        self.patience = patience
        self._unwritable = ""
        """Why this connection can only read, if so."""
        try:
            if not os.path.exists(path):
                make_private_folder(os.path.dirname(path))
                os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
        except OSError as error:
            raise StoreError(f"The store {path} cannot be created: {error.strerror}") from error
        self._file = file_identity(path)
        try:
            self._connect(path, "foreign_keys = ON", "synchronous = NORMAL", "secure_delete = ON")
        except (StoreBusy, StoreDamaged):
            raise
        except StoreError:
            self._unwritable = self._disk_fault()
            if not self._unwritable:
                raise
            self._connect_to_read()

    def run(self, sql: str, parameters: Mapping[str, object]) -> tuple[list[Row], int]:
        try:
            cursor = self.connection.execute(sql, parameters)
            return cursor.fetchall(), cursor.rowcount
        except sqlite3.Error as error:
            raise self._translated(error) from error

    def execute_many(self, sql: LiteralString, rows: Iterable[Mapping[str, object]]) -> None:
        try:
            self.connection.executemany(sql, rows)
        except sqlite3.Error as error:
            raise self._translated(error) from error

    def begin(self, locks: Locks) -> None:
        if self._unwritable:
            raise StoreError(f"The store {self.path} cannot be written: {self._unwritable}.")
        # Left to itself, SQLite soon asks only every 100 ms, and would miss the pauses of a long job.
        self.run("PRAGMA busy_timeout = 3", {})
        try:
            self._patiently("BEGIN IMMEDIATE")
        finally:
            self.run(f"PRAGMA busy_timeout = {round(self.patience * 1000)}", {})

    def commit(self) -> None:
        if self._is_replaced():
            raise StoreBusy(f"The store {self.path} was replaced or deleted, and this write was not saved. Try again.")
        super().commit()

    def is_usable(self) -> bool:
        return super().is_usable() and not self._unwritable and not self._is_replaced()

    def in_transaction(self) -> bool:
        return self.connection.in_transaction

    def schema_version(self) -> int:
        return int(self.value("PRAGMA user_version"))

    def set_schema_version(self, version: int) -> None:
        self.run(f"PRAGMA user_version = {version}", {})

    def is_foreign(self) -> bool:
        """Whether another program made this file."""
        with self.snapshot():
            ours = self.value("PRAGMA application_id") == APPLICATION_ID
            return not ours and self.one("SELECT 1 FROM sqlite_master LIMIT 1") is not None

    def use_wal(self) -> None:
        # SQLite does not wait for this one lock by itself, so processes that start together must retry.
        self._patiently("PRAGMA journal_mode = WAL")

    def copy_to(self, path: str) -> None:
        """A consistent copy in one file, taken while others write."""
        copy = SqliteDatabase(path)
        try:
            self.connection.backup(copy.connection)
            copy.execute("PRAGMA journal_mode = DELETE")
        except sqlite3.Error as error:
            raise self._translated(error) from error
        finally:
            copy.close()

    def overwrite(self, source: "SqliteDatabase", once_locked: Callable[[], None]) -> None:
        """Take on all of `source`, page by page, in one write.

        `once_locked` is called when nobody else can write any more. What it writes to `source` is taken too.
        """
        to_call = [once_locked]

        def after_some_pages(status: int, *_: int) -> None:
            if status in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
                raise self._busy()
            if to_call:
                to_call.pop()()

        try:
            source.connection.backup(self.connection, pages=_PAGES_AT_ONCE, progress=after_some_pages)
        except sqlite3.Error as error:
            raise self._translated(error) from error

    def cache_little(self) -> None:
        """For a connection that is soon closed: reusing a little memory is quicker than being given more."""
        self.run(f"PRAGMA cache_size = {_FEW_PAGES}", {})

    def release_memory(self) -> None:
        self.run("PRAGMA shrink_memory", {})

    def scrub(self) -> None:
        self.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self.connection.close()

    def _connect(self, name: str, *pragmas: str, uri: bool = False) -> None:
        try:
            self.connection = sqlite3.connect(
                name,
                timeout=self.patience,
                isolation_level=None,
                check_same_thread=False,
                cached_statements=_STATEMENTS,
                uri=uri,
            )
        except sqlite3.Error as error:
            raise self._translated(error) from error
        try:
            for pragma in pragmas:
                self.run(f"PRAGMA {pragma}", {})
        except StoreError:
            self.close()
            raise

    def _connect_to_read(self) -> None:
        """Connect without the file of locks, which cannot be made on this disk. Nobody can be writing either."""
        from pathlib import Path

        unlocked = f"vfs={'win32' if os.name == 'nt' else 'unix'}-none"
        way = unlocked if os.path.exists(f"{os.path.realpath(self.path)}-wal") else "immutable=1"
        self._connect(f"{Path(self.path).resolve().as_uri()}?mode=ro&{way}", "locking_mode = EXCLUSIVE", uri=True)

    def _patiently(self, sql: str) -> None:
        deadline = time.monotonic() + self.patience
        while True:
            try:
                self.run(sql, {})
                return
            except StoreBusy:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.001)

    def _is_replaced(self) -> bool:
        return file_identity(self.path) != self._file

    def _disk_fault(self) -> str:
        """Return what keeps the store's folder from being written, or "". SQLite says only "disk I/O error"."""
        import shutil

        folder = os.path.dirname(os.path.realpath(self.path))
        if not os.path.isdir(folder):
            return ""
        if not os.access(folder, os.W_OK):
            return "its folder is read-only"
        return "the disk is full" if shutil.disk_usage(folder).free < _LEAST_FREE_BYTES else ""

    def _busy(self) -> StoreBusy:
        return StoreBusy(f"Another process has held {self.path} for over {round(self.patience, 1):g} s. Try again.")

    def _translated(self, error: sqlite3.Error) -> StoreError:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            return self._busy()
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return StoreDamaged(f"The store {self.path} is damaged ({error}). Run `hardwon doctor --repair`.")
        is_of_disk = code in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY)
        if is_of_disk and (fault := self._disk_fault()):
            return StoreError(f"The store {self.path} cannot be written: {fault}.")
        return StoreError(f"The store {self.path} cannot be used: {error}")
