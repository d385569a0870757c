"""What earlier releases stored and offered still works. The files beside this one are never edited: see freeze.py."""

import gzip
import json
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from compatibility.surface import facts
from support.hooks import Claude

from hardwon.store import database, migrate
from hardwon.store.opening import open_postgres, open_sqlite

HERE = Path(__file__).parent
each_format = pytest.mark.parametrize("version", sorted(int(folder.name[7:]) for folder in HERE.glob("format-*")))


def install(machine, version):
    folder = HERE / f"format-{version}"
    shutil.copytree(folder / "loops", machine.data / "loops")
    (machine.data / "memory.db").write_bytes(gzip.decompress((folder / "memory.db.gz").read_bytes()))
    return machine.data / "memory.db"


def install_current(machine):
    path = install(machine, 1)
    open_sqlite(str(path)).close()
    for backup in machine.data.glob("*.bak"):
        backup.unlink()
    return path


def query(path, sql):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(sql).fetchall()


def assert_whole(machine, version):
    ids = json.loads((HERE / f"format-{version}" / "ids.json").read_text())
    with machine.connect() as tools:
        assert tools.call("mem_recall", q="解析")["r"][0]["id"] == ids["step"]
        briefing = tools.call("mem_get_briefing", d="Speed up large uploads", j="shop")
        assert [(pattern["d"], pattern["c"]) for pattern in briefing["pat"]] == [("Stream large uploads", 80)]
        assert tools.call("mem_get_entity", id=ids["entity"])["eg"] == [f"{ids['entity']}>UI>{ids['task']}"]
        assert [(page["x"], page["ver"]) for page in tools.call("mem_get_wiki")["pages"]] == [("Second words", 2)]
        assert tools.call("observe", pattern="pref:manager=pnpm", project="shop")["confidence"] == 3
        assert tools.call("import_patterns", patterns=[{"pattern": "fix:regretted"}])["imported"] == 0
        logged = tools.text("log_step", session_id="upload.v2", action="Go on", result="Fine", failed=False)
        assert logged.startswith("Logged step 2.")
    if not machine.settings.on_postgres:
        agent = Claude(machine, Path("/home/dev/shop"))
        assert "never push to main" in agent.start()
        hint = agent.run("pytest tests/test_tax.py", "bash: pytest: command not found", exit_code=127)
        assert "python -m pytest tests/test_tax.py" in hint


def test_no_tool_argument_command_flag_or_setting_has_gone():
    assert set((HERE / "surface.txt").read_text().splitlines()) - set(facts()) == set()


@pytest.mark.sqlite
@each_format
def test_a_store_and_its_loop_files_open_whole(machine, version):
    install(machine, version)
    assert_whole(machine, version)


@each_format
def test_an_archive_imports_whole(machine, version):
    machine.run("import", HERE / f"format-{version}" / "archive.jsonl")
    assert_whole(machine, version)


@pytest.mark.sqlite
@each_format
def test_an_upgraded_store_has_the_schema_of_a_new_one(machine, version):
    """It fails when a released migration is edited, instead of a new one being added."""
    paths = (install(machine, version), machine.home / "new.db")
    for path in paths:
        open_sqlite(str(path)).close()
    upgraded, new = (query(path, "SELECT name, sql FROM sqlite_master ORDER BY name") for path in paths)
    assert upgraded == new


@pytest.fixture
def upgrade(monkeypatch, tmp_path):
    """Calling it makes this process a later release, with one more migration."""

    def upgrade():
        version = database.SCHEMA_VERSION + 1
        following = shutil.copytree(migrate.FOLDER, tmp_path / "migrations") / f"{version:04d}"
        following.mkdir()
        (following / "next.sql").write_text("CREATE TABLE runs (n INTEGER);\nINSERT INTO runs VALUES (1);\n")
        monkeypatch.setattr(migrate, "FOLDER", str(following.parent))
        monkeypatch.setattr(database, "SCHEMA_VERSION", version)

    return upgrade


@pytest.mark.postgres
def test_a_migration_of_postgres_runs_once_after_a_copy_of_the_tables(postgres_url, upgrade):
    current = database.SCHEMA_VERSION
    with closing(open_postgres(postgres_url)) as db:
        db.insert("projects", {"id": "p", "name": "shop", "created": 1})
        upgrade()
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(lambda _: open_postgres(postgres_url).close(), range(8)))
        assert db.all("SELECT n FROM runs") == [(1,)]
        assert db.all(f"SELECT * FROM format_{current}_projects") == [("p", "shop", 1)]


@pytest.mark.sqlite
def test_a_migration_runs_once_after_a_backup_however_many_start_together(machine, upgrade):
    current = database.SCHEMA_VERSION
    path = install_current(machine)
    upgrade()
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda _: open_sqlite(str(path)).close(), range(8)))

    assert query(path, "SELECT n FROM runs") == [(1,)]
    (backup,) = machine.data.glob("*.bak")
    assert query(backup, "PRAGMA user_version") == [(current,)]
    assert query(backup, "SELECT * FROM steps") == query(path, "SELECT * FROM steps") != []


@pytest.mark.sqlite
def test_a_newer_store_is_refused_untouched(machine):
    path = install_current(machine)
    query(path, f"PRAGMA user_version = {database.SCHEMA_VERSION + 1}")
    before = path.read_bytes()
    assert "upgrade hardwon" in machine.run("observe", "pref:pm=npm", status=1).stderr
    machine.run("claude-code", program="hardwon-hook", input=json.dumps(Claude(machine, machine.home).payload("Stop")))
    assert path.read_bytes() == before
