"""What is particular to PostgreSQL. The behaviour suite runs on it with `pytest --postgres`."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest

from hardwon.model.errors import SchemaMismatch, StoreError
from hardwon.store import counters
from hardwon.store.context import Context
from hardwon.store.opening import POOL_SIZE, Store, open_postgres, open_sqlite

pytestmark = pytest.mark.postgres


@pytest.fixture
def db(postgres_url):
    with closing(open_postgres(postgres_url)) as db:
        yield db


def test_both_databases_have_the_same_tables_and_columns(db, tmp_path):
    with closing(open_sqlite(str(tmp_path / "memory.db"))) as sqlite:
        expected = sqlite.all("SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c")
    found = db.all("SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = 'public'")
    assert {table for table, _ in set(found) ^ set(expected) if "search_postings" not in table} == {"schema_version"}


def test_values_and_text_behave_as_on_sqlite(db):
    row = db.one("SELECT :n * :n, ':n 100%', :yes + 1, sum(:n), avg(:n) WHERE 'a' IN :all", n=300, yes=True, all=["a"])
    assert row == (90_000, ":n 100%", 2, 300, 300.0)
    assert [type(value) for value in row[3:]] == [int, float]
    assert db.value("SELECT collation_name FROM information_schema.columns WHERE column_name = 'holder'") == "C"


def test_a_write_whose_error_was_swallowed_is_not_acknowledged(db):
    with pytest.raises(StoreError, match="undid"), db.write(), suppress(StoreError):
        db.execute("SELECT 1 / 0")


def test_a_newer_store_is_refused(db, postgres_url):
    db.set_schema_version(99)
    with pytest.raises(SchemaMismatch, match="newer"):
        open_postgres(postgres_url)


def test_many_writers_on_an_empty_database_migrate_once_and_take_turns(machine, postgres_url):
    def write(_):
        with store.connection() as db, db.write():
            return counters.advance(Context(db, store.settings), "turns"), db.value("SELECT pg_backend_pid()")

    with closing(Store(machine.settings._replace(database=postgres_url))) as store, ThreadPoolExecutor(30) as threads:
        revisions, connections = zip(*threads.map(write, range(90)), strict=True)
    assert sorted(revisions) == list(range(1, 91))
    assert len(set(connections)) <= POOL_SIZE


def test_an_outage_is_a_clear_error_and_the_next_call_after_it_works(machine, postgres, postgres_url):
    with machine.connect(env={"HARDWON_DB": postgres_url}) as tools:
        tools.call("mem_start_task", d="rotate the kafka certificates")
        postgres.crash()
        try:
            assert "out of reach" in tools.error("mem_recall", q="kafka")
        finally:
            postgres.start()
        assert "certificates" in tools.text("mem_recall", q="kafka")


def test_errors_never_show_the_password(machine, postgres_url):
    for url in (postgres_url + "_missing", postgres_url + "?no such=option"):
        with machine.connect(env={"HARDWON_DB": url.replace("hardwon@", "hardwon:swordfish@")}) as tools:
            assert "swordfish" not in tools.error("mem_recall", q="kafka")
