"""Finding and mending damage to the store or its index. A damaged file is always kept."""

import os
import shutil
import sqlite3
import tempfile
from contextlib import closing, suppress
from typing import NamedTuple

from hardwon.model import clock
from hardwon.model.errors import StoreDamaged, StoreError
from hardwon.model.settings import Settings
from hardwon.model.text import counted
from hardwon.store import counters, ledger, lessons, reindex, tables, tokens
from hardwon.store.context import Context
from hardwon.store.database import Database
from hardwon.store.opening import connect, open_sqlite
from hardwon.store.salvage import salvage
from hardwon.store.sqlite import SqliteDatabase


class Rebuilt(NamedTuple):
    kept: str
    """The path of the damaged file's copy."""
    incomplete: list[str]
    """The tables that lost rows."""
    locked: bool
    """Whether the store may have had tokens and now has none, so that its HTTP server admits nobody."""


def check(settings: Settings) -> list[str]:
    """What is wrong, in sentences. Changes nothing."""
    if not settings.on_postgres and not os.path.exists(settings.database):
        return []
    try:
        with closing(connect(settings)) as db:
            if faults := file_faults(db):
                return [f"The store {settings.database} is damaged: {faults[0]}."]
            return [] if reindex.is_sound(Context(db, settings)) else ["The search index is damaged or incomplete."]
    except (StoreError, UnicodeDecodeError) as error:
        if not is_damage(error):
            raise
        return [f"The store {settings.database} is damaged: {error.__cause__ or error}."]


def is_damage(error: Exception) -> bool:
    """A lock, a full disk or a newer format is none. A table that is missing, or text that is not UTF-8, is."""
    cause = error.__cause__
    misread = isinstance(cause, sqlite3.Error) and getattr(cause, "sqlite_errorname", "") in ("", "SQLITE_ERROR")
    return misread or isinstance(error, StoreDamaged | UnicodeDecodeError)


def repair(settings: Settings) -> list[str]:
    """What was done, in sentences; nothing if all was sound. The caller must hold no connection."""
    if not check(settings):
        return []
    if settings.on_postgres:
        with closing(connect(settings)) as db, db.write():
            reindex.rebuild(Context(db, settings))
        return ["Rebuilt the search index."]
    kept, incomplete, locked = rebuild_file(settings)
    with closing(open_sqlite(settings.database)) as db:
        held = ", ".join(counted(db.value(f"SELECT count(*) FROM {noun}s"), noun) for noun in ("lesson", "step"))
    done = [f"Kept the damaged store as {kept}.", f"Rebuilt the store and its search index, with {held}."]
    if locked:
        done.append("Any tokens were lost, so the HTTP server admits nobody until you run `hardwon token create NAME`.")
    if incomplete:
        where = "every table" if len(incomplete) == len(tables.every()) else ", ".join(incomplete)
        done.append(f"Rows were lost from: {where}. `hardwon restore` brings back a backup.")
    return done


def rebuild_file(settings: Settings) -> Rebuilt:
    """Replace the SQLite store with a new one that holds all that could be read of it."""
    path = settings.database
    kept = unused_name(f"{path}.damaged")
    copy_files(path, kept)
    with tempfile.TemporaryDirectory(dir=os.path.dirname(path), prefix=".repair-") as folder:
        copy = os.path.join(folder, "damaged.db")
        copy_files(kept, copy)
        with closing(open_sqlite(os.path.join(folder, "repaired.db"))) as fresh:
            incomplete, has_all_tokens = salvage(copy, fresh)
            if locked := not (has_all_tokens or tokens.ever_created(fresh)):
                tokens.add_stand_in(fresh)
            # Should the count of revisions be among the losses, this is above any that was handed out.
            ctx = Context(fresh, settings)
            counters.put(ctx, counters.REVISION, counters.get(ctx, counters.REVISION) or clock.now())
            rederive(ctx)
            _overwrite(path, fresh)
    return Rebuilt(kept, incomplete, locked)


def file_faults(db: Database) -> list[str]:
    """What SQLite finds wrong with the file. PostgreSQL looks after its own."""
    if db.dialect != "sqlite":
        return []
    faults = [" ".join(line.split()) for line in db.column("PRAGMA integrity_check(5)") if line != "ok"]
    present = db.column("SELECT name FROM sqlite_master")
    faults += [f"the table {name} is missing" for name in tables.every() if name not in present]
    return faults or [f"a row of {row[0]} has lost its {row[2]}" for row in db.all("PRAGMA foreign_key_check")]


def rederive(ctx: Context) -> None:
    """After records were lost or went back in time, make again all that follows from them."""
    with ctx.db.write():
        # Without its number it is a new store to those who sync with it, so they send all that they have.
        counters.put(ctx, counters.IDENTITY, 0)
        for lesson in map(lessons.from_row, ctx.db.all(f"SELECT {lessons.COLUMNS} FROM lessons")):
            # One whose evidence was lost keeps what was last worked out from it.
            if ctx.db.one("SELECT 1 FROM evidence WHERE lesson = :id LIMIT 1", id=lesson.id):
                lesson = ledger.refold(ctx, lesson)
            for project in lesson.reach:
                ctx.db.insert("lesson_reach", {"project": project, "lesson": lesson.id})
        reindex.rebuild(ctx)


def unused_name(stem: str, suffix: str = "") -> str:
    """`stem`, the time and `suffix`."""
    dated = f"{stem}-{clock.iso(clock.now())[:19].replace('-', '').replace(':', '')}"
    name, turn = dated + suffix, 1
    while os.path.lexists(name):
        turn += 1
        name = f"{dated}-{turn}{suffix}"
    return name


def copy_files(source: str, target: str) -> None:
    """A SQLite file and its log, byte for byte, for the user's eyes only."""
    os.close(os.open(target, os.O_CREAT, 0o600))
    shutil.copyfile(source, target)
    for part in ("-wal", "-journal"):
        with suppress(FileNotFoundError):
            shutil.copy(os.path.realpath(source) + part, target + part)


def _overwrite(path: str, sound: SqliteDatabase) -> None:
    """Through SQLite where it can open the file, so that processes which have it open see the change."""
    try:
        with closing(sqlite3.connect(path)) as damaged:
            sound.connection.backup(damaged)
    except (sqlite3.DatabaseError, UnicodeDecodeError):
        scratch = f"{sound.path}.whole"
        sound.copy_to(scratch)
        for part in ("-wal", "-shm"):
            with suppress(FileNotFoundError):
                os.unlink(path + part)
        os.replace(scratch, os.path.realpath(path))
    with closing(SqliteDatabase(path)) as db:
        db.use_wal()
