"""Backups: the whole store and its loops in one SQLite file, whichever database they came from."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import NamedTuple

from hardwon.loops import storage
from hardwon.loops.importing import exported, unpack_backup
from hardwon.model.errors import InvalidInput, Refused, SchemaMismatch, StoreDamaged, StoreError
from hardwon.model.files import make_private_folder
from hardwon.model.settings import Settings
from hardwon.store import loops, reindex, repair, running, tables
from hardwon.store.context import Context
from hardwon.store.opening import connect, open_sqlite
from hardwon.store.sqlite import SqliteDatabase, is_ours


class Restored(NamedTuple):
    kept: str
    """Where the store that was replaced now is."""
    lessons: int
    traces: int


def back_up(ctx: Context, path: str = "") -> str:
    """Back up to a new file or into a folder, without holding up writers. Returns the file's path."""
    if not os.path.basename(path) or os.path.isdir(path):
        path = repair.unused_name(os.path.join(path or _folder(ctx.settings), "memory"), ".db")
    if os.path.lexists(path):
        raise Refused(f"{path} exists, and a backup replaces nothing. Give a new name, or a folder.")
    return _copy(ctx, os.path.abspath(path), check=True)


def restore(settings: Settings, path: str) -> Restored:
    """Check the backup, keep what is there, and replace it in one write. Agents may go on running."""
    with opened(path) as backup:
        kept, files = _clear_damage(settings), set[str]()

        def set_aside(present: Context) -> None:
            nonlocal kept
            kept = kept or _copy(present, repair.unused_name(os.path.join(_folder(settings), "replaced"), ".db"))
            files.update(loop.file for loop in storage.latest(present, None) if loop.file)
            # Going back must neither revive a revoked token nor open a server that has had one since.
            for token in tables.rows(present.db, tables.every()["tokens"]):
                tables.replace(backup, tables.every()["tokens"], token)

        with closing(connect(settings)) as db:
            ctx = Context(db, settings, origin="user")
            if isinstance(db, SqliteDatabase):
                # The slow part is done on the copy, so that the store is locked only while its pages are replaced.
                repair.rederive(ctx._replace(db=backup))
                with storage.lock(ctx), closing(connect(settings)) as reader:
                    db.overwrite(backup, once_locked=lambda: set_aside(ctx._replace(db=reader)))
                    with db.write():
                        unpack_backup(ctx, files, f"{kept}.loops")
            else:
                with db.write(alone=True):
                    set_aside(ctx)
                    tables.replace_all(backup, db)
                    repair.rederive(ctx)
                    unpack_backup(ctx, files, f"{kept}.loops")
            return Restored(kept, tables.count(db, "lessons"), tables.count(db, "traces"))


def running_commands(settings: Settings) -> list[str]:
    """Return what agents are running now, as far as a store that may be missing or ruined can tell."""
    if settings.on_postgres or os.path.exists(settings.database):
        with suppress(StoreError, UnicodeDecodeError), closing(connect(settings)) as db:
            return running.commands(Context(db, settings))
    return []


@contextmanager
def opened(path: str) -> Iterator[SqliteDatabase]:
    """A checked copy of a backup, in today's format. The backup itself is only read."""
    with open(path, "rb") as file:
        if not is_ours(file.read(100)):
            raise InvalidInput(f"{path} is not a hardwon backup. For an archive, run `hardwon import {path}`.")
    with tempfile.TemporaryDirectory(prefix="hardwon-") as folder:
        copy = os.path.join(folder, "backup.db")
        repair.copy_files(path, copy)
        try:
            with closing(open_sqlite(copy)) as db:
                faults = repair.file_faults(db)
        except SchemaMismatch as error:
            raise InvalidInput(
                f"{path} was written by a newer hardwon. Upgrade hardwon. Nothing was changed."
            ) from error
        except (StoreError, UnicodeDecodeError) as error:
            if not repair.is_damage(error):
                raise
            faults = ["SQLite cannot read it"]
        if faults:
            raise InvalidInput(f"The backup {path} is damaged: {faults[0]}. Nothing was changed.")
        with closing(open_sqlite(copy)) as db:
            yield db


def _folder(settings: Settings) -> str:
    return os.path.join(settings.home, "backups")


def _copy(ctx: Context, path: str, *, check: bool = False) -> str:
    """Write a backup, all or nothing, and return its path."""
    make_private_folder(os.path.dirname(path))
    with tempfile.TemporaryDirectory(dir=os.path.dirname(path), prefix=".backup-") as folder:
        scratch = os.path.join(folder, "backup.db")
        if isinstance(ctx.db, SqliteDatabase):
            # Its own connection, since SQLite cannot copy through one that is writing.
            with closing(SqliteDatabase(ctx.db.path)) as reader:
                reader.copy_to(scratch)
        with closing(open_sqlite(scratch)) as copy:
            _complete(ctx, copy)
            if check and (faults := repair.file_faults(copy)):
                raise StoreDamaged(f"The store is damaged: {faults[0]}. Run `hardwon doctor --repair`.")
            tables.make_self_contained(copy)
        os.replace(scratch, path)
    return path


def _complete(ctx: Context, copy: SqliteDatabase) -> None:
    """Add what a copy of the database's file would not hold."""
    with copy.write():
        if not isinstance(ctx.db, SqliteDatabase):
            tables.replace_all(ctx.db, copy)
            reindex.rebuild(ctx._replace(db=copy))
        for loop, markdown in exported(ctx):
            loops.set_markdown(ctx._replace(db=copy), loop.trace, markdown)


def _clear_damage(settings: Settings) -> str:
    """A store too damaged to be written to is repaired first. Returns where the damaged file is kept, if any."""
    if settings.on_postgres or not repair.check(settings):
        return ""
    return repair.rebuild_file(settings).kept
