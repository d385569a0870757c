"""Numbered migrations. Each is a folder of SQL files, run in name order; `x.sqlite.sql` is for SQLite alone."""

import os
import re
import sqlite3
from collections.abc import Callable, Iterator

from hardwon.store import database, notices
from hardwon.store.database import Database

FOLDER = os.path.join(os.path.dirname(__file__), "migrations")


def migrate(db: Database, back_up: Callable[[int], None]) -> None:
    """Bring the store to this program's format, once, however many processes try together."""
    with db.write(migrating=True):
        found = db.schema_version()
        if found >= database.SCHEMA_VERSION:
            return
        if found:
            back_up(found)
        for version in range(found + 1, database.SCHEMA_VERSION + 1):
            for statement in _statements(version, db.dialect):
                db.define(statement)
        db.set_schema_version(database.SCHEMA_VERSION)
        if found:
            notices.of_upgrade(db)


def copy_tables(db: Database, version: int) -> None:
    """PostgreSQL's backup. It stands beside the originals, since a role may be allowed no schema but its own."""
    definitions = "".join(text for step in range(1, version + 1) for text in _statements(step, db.dialect))
    present = db.column("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()")
    for name in set(re.findall(r"CREATE TABLE (?!search_)(\w+)", definitions)).intersection(present):
        db.define(f"CREATE TABLE format_{version}_{name} AS TABLE {name}")


def _statements(version: int, dialect: str) -> Iterator[str]:
    folder = os.path.join(FOLDER, f"{version:04d}")
    for name in sorted(os.listdir(folder)):
        if name.split(".")[1:] not in (["sql"], [dialect, "sql"]):
            continue
        with open(os.path.join(folder, name), encoding="utf-8") as lines:
            statement = ""
            for line in lines:
                statement += line
                if sqlite3.complete_statement(statement):
                    yield statement
                    statement = ""
