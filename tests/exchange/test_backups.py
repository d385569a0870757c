import os
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest
from support.filled import fill, state, take

from hardwon.lessons.habits import Habit, observe
from hardwon.model.errors import InvalidInput, Refused
from hardwon.operations.backups import back_up, restore
from hardwon.store import repair, tokens

PAGE = 4096


def backed_up(machine, path=""):
    with machine.context() as ctx:
        return Path(back_up(ctx, str(path)))


def overwrite(path, offset, length):
    with open(path, "r+b") as file:
        file.seek(offset)
        file.write(b"\xff" * length)


def test_a_restore_returns_to_the_backup_under_a_running_server_and_can_be_undone(machine, tools):
    ids = fill(tools)
    then, loop_then = state(machine), tools.read("loop://upload.v2")
    backup = machine.json("backup")["path"]
    tools.call("forget", id=ids["entity"])
    tools.text("log_step", session_id="upload.v2", action="Later", result="Fine", failed=False)
    tools.text("init_loop", session_id="later", objective="Something else")
    later, loop_later = state(machine), tools.read("loop://later")

    kept = machine.json("restore", backup)["kept"]
    assert tools.read("loop://upload.v2") == loop_then
    assert "not found" in tools.request("call_tool", "read_loop", {"session_id": "later"}).content[0].text
    assert tools.call("mem_recall", q="kettle logic")["n"] == 1
    assert state(machine) == then

    restore(machine.settings, kept)
    assert (state(machine), tools.read("loop://later")) == (later, loop_later)


def test_a_backup_taken_during_writes_holds_all_that_was_acknowledged(machine, other):
    written, enough, stop = [], threading.Event(), threading.Event()

    def keep_writing():
        with machine.context() as ctx:
            while not stop.is_set():
                written.append(observe(ctx, Habit(f"fix:case-{len(written)}"))[0].id)
                if len(written) == 20:
                    enough.set()

    writer = threading.Thread(target=keep_writing)
    writer.start()
    try:
        assert enough.wait(120)
        acknowledged = set(written)
        backup = backed_up(machine)
    finally:
        stop.set()
        writer.join()
    restore(other.settings, str(backup))
    assert acknowledged <= {lesson["id"] for lesson in state(other)["lessons"]}


def test_a_backup_can_be_added_to_another_store(machine, tools, other):
    fill(tools)
    take(other, backed_up(machine))
    assert state(other, "loops") == state(machine, "loops")
    assert len(state(other)["loops"]) == 1


@pytest.mark.slow
def test_a_restore_revives_no_revoked_token(machine):
    machine.run("token", "create", "laptop")
    backup = backed_up(machine)
    machine.run("token", "revoke", "laptop")
    restore(machine.settings, str(backup))
    assert [bool(token["revoked"]) for token in state(machine)["tokens"]] == [True]


@pytest.mark.sqlite
def test_the_store_is_not_imported_into_itself(machine):
    with pytest.raises(InvalidInput, match="the store itself"):
        take(machine, machine.data)


def test_a_path_that_ends_in_a_slash_is_a_folder_to_make(machine):
    assert backed_up(machine, f"{machine.home}/safe/").parent == machine.home / "safe"


def test_a_backup_replaces_no_file(machine):
    with pytest.raises(Refused, match="exists"):
        backed_up(machine, backed_up(machine))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda path: overwrite(path, 0, 16), "not a hardwon backup"),
        (lambda path: overwrite(path, PAGE, 5 * PAGE), "damaged"),
        (lambda path: os.truncate(path, 10 * PAGE), "damaged"),
    ],
)
def test_a_bad_backup_changes_nothing(machine, tools, spoil, cause):
    backup = backed_up(machine)
    fill(tools)
    before = state(machine)
    spoil(backup)
    with pytest.raises(InvalidInput, match=cause):
        restore(machine.settings, str(backup))
    assert state(machine) == before


def test_a_newer_backup_is_named_as_the_cause(machine):
    backup = backed_up(machine)
    with closing(sqlite3.connect(backup, isolation_level=None)) as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(InvalidInput, match=f"{backup.name} was written by a newer hardwon"):
        restore(machine.settings, str(backup))


@pytest.mark.sqlite
class TestDamage:
    @pytest.fixture
    def store(self, machine):
        with machine.connect() as agent:
            task = fill(agent)["task"]
            for number in range(30):
                agent.call("mem_record_step", tid=task, action=f"Step {number}", result=f"output {number} " * 80)
        return Path(machine.settings.database)

    def test_a_sound_store_is_left_alone(self, machine, store):
        assert repair.repair(machine.settings) == []
        assert not list(machine.data.glob("*damaged*"))

    @pytest.mark.parametrize("harm", ["DELETE FROM search_documents", "DROP TABLE search_postings"])
    def test_a_damaged_index_is_made_again_under_a_running_server(self, machine, store, tools, harm):
        before = state(machine)
        tools.call("stats")
        with closing(sqlite3.connect(store, isolation_level=None)) as connection:
            connection.execute(harm)
        assert repair.repair(machine.settings)
        assert tools.call("mem_recall", q="kettle logic")["n"] == 1
        assert (state(machine), repair.check(machine.settings)) == (before, [])

    @pytest.mark.parametrize("length", [100, PAGE])
    @pytest.mark.parametrize("upkeep", ["SELECT 1", "VACUUM"])
    def test_a_lost_header_or_schema_loses_nothing(self, machine, store, length, upkeep):
        with machine.context() as ctx:
            tokens.create(ctx, "ada", read_only=False, projects=None)
            ctx.db.execute(upkeep)
        before = state(machine)
        overwrite(store, 0, length)
        repair.repair(machine.settings)
        assert state(machine) == before

    @pytest.mark.parametrize("harm", ["its page", "its count of rows", "the whole file"])
    def test_a_store_whose_tokens_are_lost_is_not_served_without_one(self, machine, store, harm):
        with machine.context() as ctx:
            tokens.create(ctx, "ada", read_only=False, projects=None)
            page = PAGE * (ctx.db.value("SELECT rootpage FROM sqlite_master WHERE name = 'tokens'") - 1)
        offset, length = {"its page": (page, PAGE), "its count of rows": (page + 3, 2)}.get(harm, (0, 10**7))
        with open(store, "r+b") as file:
            file.seek(offset)
            file.write(bytes(length))
        assert "hardwon token create" in " ".join(repair.repair(machine.settings))
        with machine.context() as ctx:
            assert [bool(token.revoked) for token in tokens.every(ctx)] == [True]

    def test_a_bad_page_costs_only_its_rows_and_the_file_is_kept(self, machine, store):
        before = state(machine)
        overwrite(store, store.read_bytes().index(b"Step 12otheroutput") // PAGE * PAGE, PAGE)
        damaged = store.read_bytes()
        assert "lost from: steps" in repair.repair(machine.settings)[-1]
        after = state(machine)
        assert 0 < len(before.pop("steps")) - len(after.pop("steps")) <= 5
        assert after == before
        assert [file.read_bytes() for file in machine.data.glob("*damaged*")] == [damaged]

    def test_a_bad_first_page_spares_the_rest_in_a_store_whose_early_steps_have_expired(self, machine, store):
        with closing(sqlite3.connect(store, isolation_level=None)) as connection:
            connection.executescript("PRAGMA secure_delete = ON; UPDATE steps SET rowid = rowid + 500000")
        before = state(machine)["steps"]
        overwrite(store, store.read_bytes().index(b"Step 0otheroutput") // PAGE * PAGE, PAGE)
        repair.repair(machine.settings)
        assert 0 < len(before) - len(state(machine)["steps"]) <= 7

    @pytest.mark.parametrize(
        "spoil", [lambda path: path.write_bytes(b"junk" * 999), lambda path: os.truncate(path, 99_999)]
    )
    def test_a_backup_can_be_restored_over_a_ruined_store(self, machine, store, spoil):
        before, backup = state(machine), backed_up(machine)
        spoil(store)
        ruined = store.read_bytes()
        assert Path(restore(machine.settings, str(backup)).kept).read_bytes() == ruined
        after = state(machine)
        assert [token["name"] for token in after["tokens"]] == ["lost in a repair"]
        assert after | {"tokens": []} == before
