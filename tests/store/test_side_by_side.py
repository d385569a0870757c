"""On PostgreSQL, steps, entities and wiki pages of different projects are written side by side, in few round trips."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress

import pytest
from support.postgres import counting_round_trips, pgbouncer

from hardwon import Memory
from hardwon.model.errors import NotFound, SchemaMismatch, StoreError
from hardwon.store import counters, reindex, tokens
from hardwon.store.context import Context
from hardwon.store.opening import Store, open_postgres

pytestmark = pytest.mark.postgres


@pytest.fixture
def db(postgres_url):
    with closing(open_postgres(postgres_url)) as db:
        yield db


@pytest.fixture
def open_memory(tmp_path, monkeypatch):
    def open_memory(url):
        monkeypatch.setenv("HARDWON_DB", url)
        return Memory(tmp_path)

    return open_memory


@pytest.fixture
def memory(open_memory, postgres_url):
    with open_memory(postgres_url) as memory:
        yield memory


@contextmanager
def held_up(db, threads, call, *, by, **parameters):
    """Start a call, and keep it waiting in mid-write for the rows that the statement `by` locks."""
    db.execute("BEGIN")
    try:
        db.execute(by, **parameters)
        waiting = threads.submit(call)
        while not db.one("SELECT 1 FROM pg_locks WHERE NOT granted"):
            assert not waiting.done(), waiting.result()
        yield
        assert not waiting.done()
    finally:
        db.execute("ROLLBACK")
    waiting.result()


def write_knowledge(memory, project, words):
    memory.call("mem_commit_wiki", sections=[{"sec": "pat", "j": project, "x": words}])
    return memory.call("mem_store_entity", t="C", nm="parser", j=project, obs=[words], tags=[words])["id"]


def work_in(memory, project):
    tid = memory.start_task(d="Work", j=project)["tid"]
    memory.record_step(tid=tid, action="pytest -q", result="bash: pytest: command not found", ok=False)
    memory.record_step(tid=tid, action="python -m pytest -q", result="3 passed")
    memory.call("init_loop", session_id=tid, objective="Work", project=project)
    memory.call("log_step", session_id=tid, action="make", result="Fine", failed=False)
    memory.observe(pattern="pref:pm=pnpm", project=project)
    write_knowledge(memory, project, tid)
    memory.end_task(tid=tid)
    return tid


def test_a_step_that_is_held_up_delays_no_write_in_another_project(memory, db):
    tid = memory.start_task(d="Wait", j="shop")["tid"]
    row = "SELECT 1 FROM traces WHERE id = :id FOR UPDATE"
    with (
        ThreadPoolExecutor() as threads,
        held_up(db, threads, lambda: memory.record_step(tid=tid, action="ls"), by=row, id=tid),
    ):
        threads.submit(work_in, memory, "blog").result(timeout=15)


@pytest.mark.parametrize("kind", ["entity", "wiki"])
def test_an_entity_or_a_page_that_is_held_up_delays_no_write_in_another_project(memory, db, kind):
    write_knowledge(memory, "shop", "First")
    tool, arguments = {
        "entity": ("mem_store_entity", {"t": "C", "nm": "parser", "j": "shop", "d": "New"}),
        "wiki": ("mem_commit_wiki", {"sections": [{"sec": "pat", "j": "shop", "x": "New"}]}),
    }[kind]
    by = "SELECT 1 FROM search_documents WHERE kind = :kind FOR UPDATE"
    with (
        ThreadPoolExecutor() as threads,
        held_up(db, threads, lambda: memory.call(tool, **arguments), by=by, kind=kind),
    ):
        threads.submit(work_in, memory, "blog").result(timeout=15)


@pytest.mark.parametrize("tool", ["mem_end_task", "init_loop", "compact_memory"])
def test_a_write_that_waits_behind_a_held_up_step_delays_no_write_in_another_project(memory, db, tool):
    tid = memory.start_task(d="Wait", j="shop")["tid"]
    memory.call("init_loop", session_id="old", objective="Work", project="shop")
    memory.call("log_step", session_id="old", action="make", result="Fine", failed=False)
    arguments = {
        "mem_end_task": {"tid": tid},
        "init_loop": {"session_id": "new", "objective": "Work", "project": "shop"},
        "compact_memory": {"session_id": "old", "context_summary": "It builds"},
    }[tool]
    row = "SELECT 1 FROM traces WHERE id = :id FOR UPDATE"
    with ThreadPoolExecutor() as threads:
        with held_up(db, threads, lambda: memory.record_step(tid=tid, action="ls"), by=row, id=tid):
            behind = threads.submit(memory.call, tool, **arguments)
            while db.value("SELECT count(*) FROM pg_locks WHERE NOT granted") < 2:
                assert not behind.done(), behind.result()
            threads.submit(work_in, memory, "blog").result(timeout=15)
        behind.result()


def test_an_entity_that_is_forgotten_while_others_add_to_it_leaves_a_sound_index(machine, memory, db):
    def write(n):
        entity = write_knowledge(memory, "shop", f"Fact {n}")
        if n % 3 == 0:
            with suppress(NotFound):
                memory.forget(id=entity)

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(write, range(48)))
    assert reindex.is_sound(Context(db, machine.settings))
    assert db.column("SELECT version FROM wiki_pages ORDER BY version") == list(range(1, 49))


def test_a_lesson_that_is_held_up_delays_no_step_entity_or_page(memory, db):
    memory.observe(pattern="pref:pm=pnpm", project="shop")
    memory.start_task(d="First", j="blog")

    def record():
        memory.record_step(tid=memory.start_task(d="Work", j="blog")["tid"], action="Read the notes")
        write_knowledge(memory, "blog", "It parses")

    def observe():
        memory.observe(pattern="pref:pm=pnpm", project="shop")

    with ThreadPoolExecutor() as threads, held_up(db, threads, observe, by="SELECT 1 FROM lessons FOR UPDATE"):
        threads.submit(record).result(timeout=15)


def test_a_step_that_teaches_while_another_writes_waits_its_turn_and_is_stored_once(memory, db):
    tid = memory.start_task(d="Work", j="shop")["tid"]
    memory.record_step(tid=tid, action="pytest -q", result="bash: pytest: command not found", ok=False)

    def fix():
        memory.record_step(tid=tid, action="python -m pytest -q", result="3 passed")

    common_lock = f"SELECT pg_advisory_xact_lock({int.from_bytes(b'hardwon')})"
    with ThreadPoolExecutor() as threads, held_up(db, threads, fix, by=common_lock):
        threads.submit(memory.record_step, tid=tid, action="Read the notes").result(timeout=15)
    assert db.column("SELECT action FROM steps ORDER BY number") == [
        "pytest -q",
        "Read the notes",
        "python -m pytest -q",
    ]
    assert db.value("SELECT count(*) FROM lessons WHERE kind = 'fix'") == 1


def test_many_writers_lose_nothing_and_a_reader_of_revisions_misses_none(machine, memory, db):
    ctx, seen, reached = Context(db, machine.settings), {}, 0
    shared = memory.start_task(d="Shared", j="project0")["tid"]

    def write(n):
        memory.record_step(tid=shared, action=f"Step {n}")
        tid = work_in(memory, f"project{n % 4}")
        if n % 6 == 0:
            memory.forget(id=tid)

    with ThreadPoolExecutor(8) as threads:
        writers = [threads.submit(write, n) for n in range(24)]
        is_last = False
        while not is_last:
            is_last, latest = all(writer.done() for writer in writers), counters.get(ctx, counters.REVISION)
            new = "SELECT id, revision FROM lessons WHERE revision > :reached AND revision <= :latest"
            seen, reached = seen | dict(db.all(new, reached=reached, latest=latest)), latest
    assert [writer.exception() for writer in writers] == [None] * 24
    assert seen == dict(db.all("SELECT id, revision FROM lessons")) != {}
    assert db.column("SELECT number FROM steps WHERE trace = :id ORDER BY number", id=shared) == list(range(1, 25))
    assert db.value("SELECT count(*) FROM observations") == db.value("SELECT count(*) FROM wiki_pages") == 24
    assert [len(json.loads(tags)) for tags in db.column("SELECT tags FROM entities")] == [6] * 4
    assert reindex.is_sound(ctx)
    assert db.value("SELECT sum(documents) FROM search_totals WHERE kind = 'step'") == 24 + 20 * 2 + 24


@pytest.mark.parametrize("action", ["Read the notes", "git status", "npm run lint && npm test"])
def test_a_step_and_the_check_of_its_token_take_at_most_five_round_trips(machine, open_memory, postgres_url, action):
    with counting_round_trips(postgres_url) as (url, trips), open_memory(url) as memory:
        tid = memory.start_task(d="Work", j="shop")["tid"]
        with closing(Store(machine.settings._replace(database=url))) as store:
            for _ in range(2):
                trips.clear()
                with store.connection() as db:
                    tokens.find(db, "secret")
                memory.record_step(tid=tid, action=action, result="Fine")
            # Before the connections close, since a goodbye gets no answer and is no round trip.
            assert len(trips) <= 5, trips


def test_more_hits_cost_a_search_no_more_round_trips(open_memory, postgres_url):
    with counting_round_trips(postgres_url) as (url, trips), open_memory(url) as memory:
        for number in range(10):
            memory.record_step(tid=memory.start_task(d=f"Task {number}", j="shop")["tid"], action="Tune the zeppelin")
        counts = []
        for wanted in (1, 10):
            trips.clear()
            assert memory.recall(q="zeppelin", n=wanted)["n"] == wanted
            counts.append(len(trips))
        assert counts[0] == counts[1]


def test_text_stays_text_in_a_batch(memory, db):
    tid, text = memory.start_task(d="Work", j="shop")["tid"], "\\'); DROP TABLE steps; -- :id $1 %s é\n\\"
    memory.record_step(tid=tid, action=text, result=text)
    assert db.all("SELECT action, output FROM steps") == [(text, text)]
    with pytest.raises(NotFound):
        memory.record_step(tid="'; --", action="ls")


def test_a_queued_statement_that_fails_undoes_the_whole_write(db):
    with pytest.raises(StoreError), db.write():
        with db.write():
            db.send("INSERT INTO counters VALUES ('lost', 1 / 0)")
        with suppress(StoreError), db.write():
            db.value("SELECT 1")
    assert db.is_usable()


def test_a_step_is_refused_once_the_store_has_been_upgraded(memory, db):
    tid = memory.start_task(d="Work", j="shop")["tid"]
    db.set_schema_version(99)
    with pytest.raises(SchemaMismatch):
        memory.record_step(tid=tid, action="ls")
    assert db.value("SELECT count(*) FROM steps") == 0


def test_new_records_are_numbered_above_those_from_before_an_upgrade(machine, memory, db):
    for _ in range(3):
        memory.start_task(d="Old", j="shop")
    db.execute("ALTER SEQUENCE search_families RESTART")
    memory.start_task(d="New", j="shop")
    assert reindex.is_sound(Context(db, machine.settings))


def test_everything_works_through_pgbouncer_in_transaction_mode(open_memory, postgres_url):
    if not (program := os.environ.get("HARDWON_TEST_PGBOUNCER") or shutil.which("pgbouncer")):
        pytest.skip("needs pgbouncer on PATH, or its path in HARDWON_TEST_PGBOUNCER")
    with pgbouncer(program, postgres_url) as url, open_memory(url) as memory, ThreadPoolExecutor(4) as threads:
        assert len(set(threads.map(lambda n: work_in(memory, f"project{n % 2}"), range(12)))) == 12
        assert memory.recall(q="pytest")["n"]
