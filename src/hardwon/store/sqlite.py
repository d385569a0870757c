"""SQLite behind the seam: one file in WAL mode, shared by any number of processes."""

import _sqlite3 as sqlite3  # without the adapters for dates, which we never store and which cost a hook 2 ms
import os
import time
from collections.abc import Iterable, Mapping
from typing import LiteralString

from hardwon.model.errors import StoreBusy, StoreDamaged, StoreError
from hardwon.model.files import make_private_folder
from hardwon.store.database import Database, Row

FILE_MARK = b"SQLite format 3\0"
APPLICATION_ID = int.from_bytes(b"hwon")
PATIENCE_SECONDS = 30.0


def is_ours(head: bytes) -> bool:
    """Whether a file that starts so is a hardwon store, or a backup of one."""
    return head.startswith(FILE_MARK) and int.from_bytes(head[68:72]) == APPLICATION_ID


class SqliteDatabase(Database):
    dialect = "sqlite"

    def __init__(self, path: str, patience: float = PATIENCE_SECONDS) -> None:
        """`patience` is how long to wait for another process's lock."""
        self.path = path
        self._patience = patience
        try:
            if not os.path.exists(path):
                make_private_folder(os.path.dirname(path))
                os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
            self.connection = sqlite3.connect(path, timeout=patience, isolation_level=None, check_same_thread=False)
        except OSError as error:
            raise StoreError(f"The store {path} cannot be created: {error.strerror}") from error
        except sqlite3.Error as error:
            raise self._translated(error) from error
        try:
            for pragma in ("foreign_keys = ON", "synchronous = NORMAL", "secure_delete = ON"):
                self.run(f"PRAGMA {pragma}", {})
        except StoreError:
            self.close()
            raise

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

    def begin(self) -> None:
        self.execute("BEGIN IMMEDIATE")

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
        deadline = time.monotonic() + self._patience
        while True:
            try:
                self.execute("PRAGMA journal_mode = WAL")
                return
            except StoreBusy:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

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

    def scrub(self) -> None:
        self.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self.connection.close()

    def _translated(self, error: sqlite3.Error) -> StoreError:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            return StoreBusy(f"Another process has held {self.path} for over {self._patience:g} s. Try again.")
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return StoreDamaged(f"The store {self.path} is damaged ({error}). Run `hardwon doctor --repair`.")
        return StoreError(f"The store {self.path} cannot be used: {error}")
