import sqlite3
from contextlib import closing

import pytest

from hardwon.store import reindex


@pytest.fixture
def everything(memory):
    """A record of each kind that mentions a quokka."""
    memory.note("Quokka service", obs=["The quokka sleeps at noon"])
    memory.task("Feed the quokka", "find quokka", "ls")
    memory.patterns("Count each quokka twice")
    for version in ("A quokka once", "A quokka again"):
        memory.tools.call("mem_commit_wiki", sections=[{"sec": "Animals", "x": version}])
    return memory.hits("quokka")


@pytest.mark.sqlite
def test_no_word_of_a_forgotten_record_stays_in_the_files(machine, memory):
    trace = memory.tools.call("mem_start_task", d="Visit zanzibarx")["tid"]
    memory.tools.call("mem_record_step", tid=trace, action="ping zanzibarx")
    note = memory.note("zanzibarx", obs=["in zanzibarx"])
    kept = {memory.note(f"Another note {n}") for n in range(40)}

    def holders():
        # Without its first letters, which an inverted list shares with the term before.
        return [file.name for file in machine.data.iterdir() if file.is_file() and b"nzibarx" in file.read_bytes()]

    assert holders()
    for record in (trace, note):
        memory.tools.text("forget", id=record)
    assert holders() == []
    assert set(memory.find("note", n=100)) == kept


def test_a_rebuilt_index_gives_the_same_answers(machine, memory, everything):
    assert len({hit["tbl"] for hit in everything}) == 6
    with machine.context() as ctx:
        assert reindex.is_sound(ctx)
        with ctx.db.write():
            ctx.db.execute("DELETE FROM search_documents WHERE kind = 'entity'")
        assert not reindex.is_sound(ctx)
        reindex.rebuild(ctx)
        assert reindex.is_sound(ctx)
    assert memory.hits("quokka") == everything


@pytest.mark.sqlite
@pytest.mark.parametrize("rows", ["id = 10", "id > 10"])
def test_damaged_lists_are_noticed_and_rebuilt(machine, memory, everything, rows):
    with closing(sqlite3.connect(machine.settings.database)) as raw, raw:
        raw.execute(f"UPDATE search_postings_data SET block = x'00000000ffffffffffffffff' WHERE {rows}")
    with machine.context() as ctx:
        assert not reindex.is_sound(ctx)
        reindex.rebuild(ctx)
        assert reindex.is_sound(ctx)
    assert memory.hits("quokka") == everything
