"""Spooled events land in their order, and the person hears once that capture is failing."""

import io
import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.hooks import Claude
from support.learning import NO_PYTEST, Project

from hardwon.events import spool
from hardwon.hook import payload as reading
from hardwon.hook import run as hook_run
from hardwon.model.errors import InvalidInput, StoreBusy

pytestmark = pytest.mark.sqlite


class Tolerant(Claude):
    """Its hooks spool and log trouble, as real ones do. `seconds` is how long each has."""

    seconds = 60

    def send(self, event, **fields):
        deadline = hook_run.time.monotonic() + self.seconds
        run, stdout = hook_run.Run(["claude-code"], self.machine.env, deadline=deadline), io.BytesIO()
        run.finish(stdout, run.attempt(io.BytesIO(json.dumps(self.payload(event, **fields)).encode())))
        return json.loads(stdout.getvalue()).get("systemMessage", "")


@pytest.fixture
def claude(machine, shop):
    claude = Tolerant(machine, shop)
    claude.start()
    return claude


@pytest.fixture
def locked(monkeypatch):
    """Like a store that is locked, without the wait."""

    def refuse(_):
        raise StoreBusy("Another process has held the store.")

    @contextmanager
    def locked():
        with monkeypatch.context() as patch:
            patch.setattr(hook_run, "open_store", refuse)
            yield

    return locked


def sql(machine, statement):
    with closing(sqlite3.connect(machine.data / "memory.db", isolation_level=None)) as db:
        return db.execute(statement).fetchall()


def stored(machine):
    """Without opening the store as a command does, which would land the spool."""
    return [action for (action,) in sql(machine, "SELECT action FROM steps ORDER BY number")]


def refuse_steps(machine, when="1"):
    sql(machine, f"CREATE TRIGGER fault BEFORE INSERT ON steps WHEN {when} BEGIN SELECT RAISE(ABORT, 'no'); END")


@pytest.mark.parametrize("seconds", [60, 0])
def test_a_pass_does_not_overtake_the_fix_that_was_spooled_before_it(machine, locked, clock, seconds):
    shop = Project(machine)
    claude, sent = Tolerant(machine, shop.folder), [*(f"ls {n}" for n in range(29)), "npm test", "npm install"]
    claude.start()
    with locked():
        for command in sent:
            claude.run(command, *(("Error: Cannot find module 'left-pad'", 1) if command == "npm test" else ()))
    claude.seconds = seconds
    claude.run("npm test", "3 passing")
    claude.seconds = 60
    claude.stop()
    assert stored(machine) == [*sent, "npm test", "Done."]
    assert "`npm install`" in shop.lessons()[0].text


def test_hooks_alone_land_all_that_twelve_subagents_spooled(machine, locked):
    shop = Project(machine)
    claude = Tolerant(machine, shop.folder)
    claude.start()
    with locked():
        for n in range(12):
            claude.run(f"tool{n} check", NO_PYTEST.replace("pytest", f"tool{n}"), 127, agent_id=str(n))
    claude.seconds = 0
    for n in range(12):
        claude.run(f"npx tool{n} check", agent_id=str(n))
    claude.seconds = 60
    claude.stop()
    assert spool.size(str(machine.data)) == 0
    assert len(shop.lessons()) == 12


def test_an_event_that_kills_each_process_is_stored_in_its_place_without_learning(machine, claude, locked):
    with locked():
        claude.run("make fatal")
    dying = "import os; from hardwon.events import learners; learners.after_step = lambda *_: os._exit(9)"
    command = [sys.executable, "-c", f"{dying}; import hardwon; hardwon.Memory()"]
    statuses = [subprocess.run(command, env=machine.env, capture_output=True).returncode for _ in range(4)]
    assert statuses == [9, 9, 9, 0]
    assert stored(machine) == ["make fatal"]


def test_an_event_that_the_store_refuses_holds_up_only_its_own_agent(machine, claude):
    refuse_steps(machine, "NEW.action = 'make bad'")
    claude.run("make bad", agent_id="one")
    claude.run("make next", agent_id="one")
    claude.run("make other", agent_id="two")
    assert stored(machine) == ["make other"]
    sql(machine, "DROP TRIGGER fault")
    claude.stop()
    assert stored(machine) == ["make other", "make bad", "make next", "Done."]


def test_an_event_that_an_earlier_version_spooled_is_not_overtaken(machine, claude, locked):
    with locked():
        claude.run("make first")
    [waiting] = spool.waiting(str(machine.data))
    os.rename(waiting.path, waiting.path.rpartition("-")[0] + ".tried.json")
    claude.run("make second")
    assert stored(machine) == ["make first", "make second"]


def test_the_person_is_told_once_each_time_that_capture_breaks(machine, shop, claude):
    for _ in range(2):
        refuse_steps(machine)
        assert claude.run("make") == ""
        told = [Tolerant(machine, shop).start(), Tolerant(machine, shop).start(), claude.prompt("Go on")]
        assert "not being recorded" in told[0] and "hardwon doctor" in told[0] and told[1:] == ["", ""]
        sql(machine, "DROP TRIGGER fault")
        claude.run("make again")
    assert stored(machine) == ["make", "Go on", "make again"] * 2


def test_settings_that_cannot_be_read_are_announced(machine, shop):
    machine.configure("capture = ")
    assert "config.toml is not valid TOML" in Tolerant(machine, shop).start()


def test_a_lock_is_announced_only_once_events_have_waited_long(claude, locked, clock):
    with locked():
        claude.run("make")
        assert claude.prompt("Go on") == claude.start() == ""
        clock.advance(minutes=11)
        assert "not being recorded" in claude.prompt("And now?")


@pytest.mark.parametrize("item", ["123456", "[1,2]", '{"a":"]\\\\","b":"\\"}"}'])
def test_of_a_huge_list_only_the_start_is_read_and_the_event_is_kept(claude, item):
    huge = f"[{','.join([item] * (24_000_000 // (len(item) + 1)))}]"
    fields = {"tool_response": {"rows": "HUGE", "stdout": "done"}, "tool_name": "Bash", "tool_input": {"command": "x"}}
    raw = json.dumps(claude.payload("PostToolUse", **fields)).replace('"HUGE"', huge).encode()
    assert reading.read_payload(io.BytesIO(raw))["tool_response"]["rows"] == [json.loads(item)] * 1000
    assert not hook_run.Run(["claude-code"], claude.machine.env).attempt(io.BytesIO(raw))
    assert [(step.action, step.output) for step in claude.steps] == [("x", "done")]


TEXT = st.text('[]{}"\\,: é', max_size=4)
VALUES = st.recursive(st.integers() | st.none() | TEXT, lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner))


@given(st.lists(VALUES, min_size=3), st.integers(1, 9))
def test_what_follows_a_list_that_is_skipped_is_read_as_it_is(items, window):
    raw = json.dumps({"huge": [0, 0, *items], "after": "]}"}, ensure_ascii=False).encode()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reading, "_WINDOW", window)
        patch.setattr(reading, "_MOST_MEMBERS", 2)
        assert reading.read_payload(io.BytesIO(raw + b" " * 500_000)) == {"huge": [0, 0], "after": "]}"}


def test_a_huge_payload_that_is_cut_off_is_refused():
    with pytest.raises(InvalidInput, match="not JSON"):
        reading.read_payload(io.BytesIO(b'{"a": [' + b"1," * 400_000))
