"""A machine that is full, read-only, locked, oddly set up or wrong about the time."""

import json
import os
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, suppress

import pytest
from support.machine import Machine, executable
from support.wire import OPENING, tool_call

pytestmark = pytest.mark.sqlite


@pytest.fixture
def small_disk(machine):
    """hardwon's folder on a real file system of 3 MB. Yields a function that remounts it."""
    machine.data.mkdir()
    if os.name == "nt" or subprocess.run(["mount", "-t", "tmpfs", "-o", "size=3m", "tmpfs", machine.data]).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    yield lambda options: subprocess.run(["mount", "-o", f"remount,{options}", machine.data], check=True)
    subprocess.run(["umount", "--lazy", machine.data], check=True)


def hook(machine, payload):
    assert json.loads(machine.run("claude-code", program="hardwon-hook", input=payload).stdout) == {}


@pytest.mark.slow
def test_a_full_disk_refuses_writes_until_there_is_room(machine, small_disk, stored_actions, command_payload):
    acknowledged = []
    with machine.serve() as tools:
        tid = tools.call("mem_start_task", d="Fill the disk")["tid"]
        for n in range(2000):
            result = tools.request(
                "call_tool", "mem_record_step", {"tid": tid, "action": f"step {n}", "result": "x " * 1900}
            )
            if result.is_error:
                break
            acknowledged.append(f"step {n}")
        assert "full" in result.content[0].text
        hook(machine, command_payload(machine, "make"))
        assert tools.call("mem_recall", q="fill disk", n=1)["r"][0]["id"] == tid
        small_disk("size=50m")
        tools.call("mem_record_step", tid=tid, action="afterwards")
    assert set(stored_actions(machine)) - {"make"} == {*acknowledged, "afterwards"}


@pytest.mark.slow
def test_a_read_only_home_is_named_and_harms_nothing(machine, small_disk, stored_actions, command_payload):
    hook(machine, command_payload(machine, "make"))
    assert stored_actions(machine) == ["make"]
    small_disk("ro")
    hook(machine, command_payload(machine, "make test"))
    assert str(machine.data) in machine.run("observe", "pref:pm=pnpm", status=1).stderr
    with machine.serve() as tools:
        assert str(machine.data) in tools.error("mem_start_task", d="Work")
        small_disk("rw")
        tools.call("mem_start_task", d="Work")
    assert stored_actions(machine) == ["make"]


@pytest.mark.slow
def test_a_lock_held_for_ten_seconds_delays_writes_and_loses_none(machine, stored_actions, command_payload):
    with machine.serve() as tools:
        tid = tools.call("mem_start_task", d="Wait for the lock")["tid"]
        with closing(sqlite3.connect(machine.data / "memory.db", timeout=30, check_same_thread=False)) as other:
            other.execute("BEGIN IMMEDIATE")
            release = threading.Timer(10, other.rollback)
            release.start()
            hook(machine, command_payload(machine, "make"))
            assert tools.call("mem_recall", q="lock")["n"] == 1
            assert release.is_alive(), "neither the hook nor a search may wait for the lock"
            tools.call("mem_record_step", tid=tid, action="waited")
            release.join()
    assert sorted(stored_actions(machine)) == ["make", "waited"]


@pytest.mark.parametrize("days", [-400, 400])
def test_a_clock_that_jumps_and_returns_loses_no_evidence_and_stops_no_chore(tools, clock, days):
    tools.call("observe", pattern="pref:pm=pnpm", explain="First")
    clock.advance(days=days)
    tools.call("observe", pattern="pref:pm=pnpm", explain="Second")
    tools.call("mem_get_insights")
    clock.advance(days=-days)
    habit = tools.call("observe", pattern="pref:pm=pnpm", explain="Third")
    assert (habit["confidence"], habit["explain"]) == (3, "Third")
    assert tools.call("mem_end_task", tid=tools.call("mem_start_task", d="Work")["tid"])["needs_proactive"]
    tools.call("forget", id="pref:pm=pnpm")
    assert tools.call("observe", pattern="pref:pm=pnpm")["confidence"] == 1


@pytest.mark.parametrize(
    "locale", [{}, {"LANG": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "PYTHONIOENCODING": "cp1252"}]
)
def test_any_text_passes_under_a_home_with_spaces_and_accents_in_any_locale(
    tmp_path, stored_actions, command_payload, locale
):
    machine = Machine(tmp_path / "Zoë's hôme")
    machine.env |= locale
    shop = machine.repo("café shop")
    text = "上传 café \udc80 \0 end"
    hook(machine, command_payload(machine, f"make {text}"))
    requests = [
        *OPENING,
        tool_call(1, "mem_store_entity", t="C", nm=text),
        tool_call(2, "init_loop", session_id="上传", objective=text),
    ]
    replies = machine.run("serve", cwd=shop, input="\n".join(map(json.dumps, requests))).stdout.splitlines()
    assert [json.loads(reply)["result"].get("isError", False) for reply in replies] == [False] * 3
    assert stored_actions(machine) == ["make 上传 café \ufffd  end"]

    for arguments in (["recall", "end"], ["recall", "end", "--json"], ["loop", "list"], ["status"]):
        done = subprocess.run([executable("hardwon"), *arguments], cwd=shop, env=machine.env, capture_output=True)
        assert (done.returncode, b"Traceback" in done.stderr) == (0, False), done.stderr
        if "--json" in arguments:
            assert "上传 café" in json.loads(done.stdout)["r"][0]["snip"]


@pytest.mark.slow
@pytest.mark.parametrize("killed", [False, True], ids=["closed", "with-a-log"])
@pytest.mark.parametrize("fault", ["full", "read-only"])
def test_a_home_that_cannot_be_written_can_be_read_and_exported(machine, small_disk, fault, killed):
    small_disk("size=20m")
    observe = "import os, hardwon; memory = hardwon.Memory(); memory.observe(pattern='pref:pm=pnpm')"
    subprocess.run([sys.executable, "-c", observe + "; os._exit(0)" * killed], env=machine.env, check=True)
    (machine.data / "memory.db-shm").unlink(missing_ok=True)
    if fault == "full":
        with suppress(OSError):
            (machine.data / "ballast").write_bytes(bytes(30_000_000))
    else:
        small_disk("ro")
    assert "pref:pm=pnpm" in machine.run("list").stdout
    machine.run("export", machine.home / "archive.jsonl")
    assert "pref:pm=pnpm" in (machine.home / "archive.jsonl").read_text()
    assert fault in machine.run("observe", "pref:pm=bun", status=1).stderr
