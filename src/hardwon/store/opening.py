"""Finding the store that the settings mean, and opening it."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from hardwon.model.errors import StoreBusy, StoreError
from hardwon.model.settings import Settings, read_settings
from hardwon.store import database
from hardwon.store.database import Database, require_current
from hardwon.store.sqlite import APPLICATION_ID, PATIENCE_SECONDS, SqliteDatabase, is_ours

POOL_SIZE = 10


def load_settings(environ: Mapping[str, str] = os.environ, cwd: str = "") -> Settings:
    """`SELF_LEARNING_MCP_DB` is the store itself, unless it names a database that the original made."""
    settings = read_settings(environ, cwd)
    if settings.original_database and not _made_by_another(settings.original_database):
        return settings._replace(database=settings.original_database, original_database="")
    return settings


def open_sqlite(path: str, *, upgrade: bool = True, patience: float = PATIENCE_SECONDS) -> SqliteDatabase:
    """Open or create a store. Hooks pass `upgrade=False` and get SchemaMismatch for an older one."""
    db = SqliteDatabase(path, patience)
    try:
        if db.is_foreign():
            raise StoreError(f"{path} is not a hardwon store. To take its content over, run `hardwon import {path}`.")
        version = db.schema_version()
        if version == 0 or (upgrade and version < database.SCHEMA_VERSION):
            from hardwon.store.migrate import migrate

            # Marked before the log is in use, so that the file's own header shows whose it is.
            if version == 0:
                db.run(f"PRAGMA application_id = {APPLICATION_ID}", {})
            db.use_wal()
            migrate(db, lambda found: _copy_file(path, found))
        require_current(db.schema_version())
    except BaseException:
        db.close()
        raise
    return db


def open_postgres(url: str) -> Database:
    """Connect, and create or upgrade the tables."""
    from hardwon.store.migrate import copy_tables, migrate
    from hardwon.store.postgres import PostgresDatabase

    db = PostgresDatabase(url)
    try:
        if db.schema_version() < database.SCHEMA_VERSION:
            migrate(db, lambda found: copy_tables(db, found))
        require_current(db.schema_version())
    except BaseException:
        db.close()
        raise
    return db


def connect(settings: Settings) -> Database:
    """One connection to the store that the settings name. The caller closes it."""
    return (open_postgres if settings.on_postgres else open_sqlite)(settings.database)


def all_busy() -> StoreBusy:
    return StoreBusy(f"All {POOL_SIZE} connections to the store have been busy for too long. Try again.")


class Store:
    """A pool of connections to one database, lent to any thread. Nothing is opened until the first is asked for.

    A connection is checked before each loan, so the first call after an outage already works.
    """

    def __init__(self, settings: Settings) -> None:
        from threading import BoundedSemaphore

        self.settings = settings
        self._idle: list[Database] = []
        self._loans = BoundedSemaphore(POOL_SIZE)

    @contextmanager
    def connection(self) -> Iterator[Database]:
        if not self._loans.acquire(timeout=PATIENCE_SECONDS):
            raise all_busy()
        try:
            db = self._take()
            try:
                yield db
            finally:
                self._idle.append(db)
        finally:
            self._loans.release()

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def _take(self) -> Database:
        while True:
            try:
                db = self._idle.pop()
            except IndexError:
                return connect(self.settings)
            if db.is_usable():
                return db
            db.close()


def _made_by_another(path: str) -> bool:
    # From the header alone: even a read through SQLite can leave files beside the original's.
    try:
        with open(path, "rb") as file:
            header = file.read(100)
    except OSError:
        return False
    return bool(header) and not is_ours(header)


def _copy_file(path: str, version: int) -> None:
    # A second connection, since SQLite cannot copy through the one that holds the write lock.
    reader = SqliteDatabase(path)
    try:
        reader.copy_to(f"{path}.format-{version}.bak")
    finally:
        reader.close()
