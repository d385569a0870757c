"""Reading another program's SQLite database, whose values may be of any type.

Even a read-only connection makes and changes files beside a database in WAL mode, so we read a copy.
"""

import json
import math
import os
import sqlite3
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

from hardwon.exchange.originals.finding import stamp
from hardwon.exchange.report import Fate, Report
from hardwon.model import clock
from hardwon.model.errors import InvalidInput, StoreBusy
from hardwon.model.records import GLOBAL, Json
from hardwon.model.text import well_formed
from hardwon.store import gate, projects
from hardwon.store.context import Context
from hardwon.store.repair import copy_files

_ATTEMPTS = 20


class Foreign:
    def __init__(self, connection: sqlite3.Connection) -> None:
        connection.text_factory = lambda raw: raw.decode("utf-8", "replace")
        self._connection = connection
        found = connection.execute("SELECT name, sql FROM sqlite_master WHERE type = 'table'").fetchall()
        virtual = tuple(name for name, sql in found if sql.upper().startswith("CREATE VIRTUAL"))
        shadows = tuple(
            f"{name}_{part}" for name in virtual for part in ("data", "idx", "content", "docsize", "config")
        )
        self.tables = {
            name: [column[1].lower() for column in connection.execute(f"PRAGMA table_info({_quoted(name)})")]
            for name, _ in found
            if name not in virtual + shadows and not name.startswith("sqlite_")
        }
        """The columns of each ordinary table."""

    def rows(self, table: str, order: str = "") -> Iterator[Json]:
        """No rows for a table that is missing."""
        if table in self.tables:
            cursor = self._connection.execute(f"SELECT * FROM {_quoted(table)} {order and 'ORDER BY ' + order}")
            names = [column[0].lower() for column in cursor.description]
            yield from (dict(zip(names, row, strict=True)) for row in cursor)


@contextmanager
def opened(path: str) -> Iterator[Foreign]:
    with tempfile.TemporaryDirectory(prefix="hardwon-") as folder:
        try:
            with closing(sqlite3.connect(_steady_copy(path, folder))) as connection:
                yield Foreign(connection)
        except sqlite3.Error as error:
            raise InvalidInput(f"{path} cannot be read as a SQLite database: {error}") from error


def text(value: Any) -> str:
    if value is None:
        return ""
    return well_formed(value.decode("utf-8", "replace") if isinstance(value, bytes) else str(value))


def number(value: Any, default: float) -> float:
    if value is None:
        return default
    with suppress(TypeError, ValueError, OverflowError):
        if math.isfinite(float(value)):
            return float(value)
    raise InvalidInput(f"{text(value)[:40]!r} is not a number")


def time(value: Any) -> int:
    """Parse ISO 8601 or seconds since 1970. Returns 0 if it is neither, and never in the future."""
    with suppress(ValueError, OverflowError):
        moment = round(value * clock.SECOND) if isinstance(value, int | float) else clock.parse(text(value))
        return max(min(moment, clock.now()), 0)
    return 0


def json_object(value: Any) -> Json:
    """Return the object that a value is or holds as JSON, or an empty one."""
    with suppress(ValueError, RecursionError):
        decoded = value if isinstance(value, dict) else json.loads(text(value), parse_constant=str)
        return decoded if isinstance(decoded, dict) else {}
    return {}


def project_of(ctx: Context, row: Json) -> str:
    """Return the row's project. A row that names none is global, wherever the import is run."""
    return projects.for_write(ctx, text(row.get("project")), fallback=GLOBAL)


def take_all(ctx: Context, report: Report, kind: str, rows: Iterable[Json], take: Callable[[Json], Fate]) -> None:
    """Import rows in short writes, so that agents are not held up. A bad row is reported and stops no other."""
    with ctx.db.write():
        for row in rows:
            ctx.db.give_way()
            try:
                with ctx.db.write():
                    report.count(kind, take(row))
            except InvalidInput as error:
                name = gate.clean(str(row.get("pattern") or row.get("id") or "a row"), 80)
                report.skip(kind, f"{name} in {kind}", str(error))


def _steady_copy(path: str, folder: str) -> str:
    """A copy of the database and its log, taken while neither changed."""
    for attempt in range(_ATTEMPTS):
        copy, before = os.path.join(folder, f"{attempt}.db"), stamp(path)
        copy_files(path, copy)
        if stamp(path) == before:
            return copy
        os.unlink(copy)
    raise StoreBusy(f"{path} keeps changing. Stop the program that writes to it, and try again.")


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
