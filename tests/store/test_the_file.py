"""The SQLite file under other processes: replaced, written during long jobs, shrinking, and on an old library."""

import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from support.http import serving
from support.machine import Machine

from hardwon.model.errors import StoreBusy
from hardwon.model.records import Step
from hardwon.operations import archives, backups, upkeep
from hardwon.store import counters, database, reindex, tokens, traces
from hardwon.store.search import index

pytestmark = pytest.mark.sqlite
needs_posix = pytest.mark.skipif(os.name == "nt", reason="Windows keeps an open file in its place")


def swap(machine):
    shutil.copytree(machine.data, machine.home / "copy")
    machine.data.rename(machine.home / "old")
    (machine.home / "copy").rename(machine.data)


def delete(machine):
    shutil.rmtree(machine.data)


def add_steps(ctx, count, kind="task"):
    with ctx.db.write():
        trace = traces.start(ctx, kind, "", "Many steps")
        for n in range(count):
            traces.add_step(ctx, trace, Step(trace.id, f"make part{n}", output=f"word{n} " * 400))


def can_write(machine):
    with closing(sqlite3.connect(machine.settings.database, timeout=0, isolation_level=None)) as other:
        try:
            other.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError:
            return False
    return True


@needs_posix
@pytest.mark.parametrize(("replace", "count"), [(swap, 2), (delete, 1)])
def test_a_server_writes_to_the_store_that_is_there_now(machine, tools, replace, count):
    tools.call("observe", pattern="pref:pm=pnpm")
    replace(machine)
    tools.call("observe", pattern="pref:pm=pnpm")
    assert machine.json("get-instinct", "pref:pm=pnpm")["confidence"] == count


@needs_posix
def test_a_write_during_which_the_store_is_deleted_is_refused(machine, ctx):
    with pytest.raises(StoreBusy, match="replaced or deleted"), ctx.db.write():
        counters.advance(ctx, "turns")
        delete(machine)


@needs_posix
@pytest.mark.slow
def test_a_server_that_needed_tokens_still_does_once_its_store_is_gone(machine):
    with machine.context() as ctx:
        _, secret = tokens.create(ctx, "ada", read_only=False, projects=None)
    with serving(machine) as server:
        server.call("stats", secret)
        delete(machine)
        assert server.rpc("tools/list").status == 401


def test_others_can_write_during_an_import_and_one_that_was_interrupted_is_completed(machine, tmp_path, monkeypatch):
    with Machine(tmp_path / "other").context() as source:
        add_steps(source, 20)
        archives.export(source, str(tmp_path / "archive.jsonl"))
    free = []

    def pause(_):
        free.append(can_write(machine))
        if len(free) == 30:
            raise KeyboardInterrupt

    monkeypatch.setattr(database, "TURN_SECONDS", 0)
    monkeypatch.setattr(database.time, "sleep", pause)
    with machine.context() as ctx:
        with pytest.raises(KeyboardInterrupt):
            archives.import_archive(ctx, str(tmp_path / "archive.jsonl"))
        assert all(free) and not reindex.is_sound(ctx)
        archives.import_archive(ctx, str(tmp_path / "archive.jsonl"))
        assert reindex.is_sound(ctx) and ctx.db.value("SELECT count(*) FROM steps") == 20


def test_others_can_write_while_a_restore_indexes_and_what_they_wrote_is_kept(machine, monkeypatch):
    with machine.context() as ctx:
        add_steps(ctx, 3)
        backup = backups.back_up(ctx)
    put = index.put

    def put_while_another_writes(*arguments):
        monkeypatch.setattr(index, "put", put)
        assert can_write(machine)
        with machine.context() as other:
            add_steps(other, 4)
            tokens.create(other, "ada", read_only=False, projects=None)
        put(*arguments)

    monkeypatch.setattr(index, "put", put_while_another_writes)
    restored = backups.restore(machine.settings, backup)
    with machine.context() as ctx, backups.opened(restored.kept) as kept:
        assert [db.value("SELECT count(*) FROM steps") for db in (ctx.db, kept)] == [3, 7]
        assert [token.name for token in tokens.every(ctx)] == ["ada"] and reindex.is_sound(ctx)


def test_expired_steps_give_their_space_back(machine, clock):
    def size():
        return sum(file.stat().st_size for file in machine.data.glob("memory.db*"))

    with machine.context() as ctx:
        empty = ctx.db.value("PRAGMA page_count") * ctx.db.value("PRAGMA page_size")
        add_steps(ctx, 300, "conversation")
        ctx.db.scrub()
        full = size()
        clock.advance(days=100)
        while ctx.db.one("SELECT 1 FROM steps"):
            upkeep.run(ctx, upkeep.BACKGROUND)
            clock.advance(minutes=2)
        assert size() - empty < (full - empty) / 10


@pytest.mark.slow
def test_the_tools_and_hooks_work_on_sqlite_3_34():
    if not (library := os.environ.get("HARDWON_TEST_OLD_SQLITE")):
        pytest.skip("needs the path of an old libsqlite3.so in HARDWON_TEST_OLD_SQLITE")
    if not (usual := re.search(r"/\S*/libsqlite3\.so\S*", Path("/proc/self/maps").read_text())):
        pytest.skip("this Python has SQLite built in")
    # The usual library comes second, for the functions that Python links to and the old one lacks.
    env = os.environ | {"LD_PRELOAD": f"{library} {usual[0]}"}
    version = [sys.executable, "-c", "import sqlite3; print(sqlite3.sqlite_version)"]
    assert subprocess.run(version, env=env, capture_output=True, text=True).stdout.startswith("3.34.")
    tests = os.path.dirname(os.path.dirname(__file__))
    folders = [os.path.join(tests, name) for name in ("lessons", "delivery", "knowledge", "learn", "handoff")]
    done = subprocess.run([sys.executable, "-m", "pytest", "-qx", *folders], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
