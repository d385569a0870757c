import gzip
import hashlib
import json
import sqlite3
from contextlib import closing

import pytest
from support.hooks import Claude, learn, steps_of
from support.machine import shared_data

from hardwon.clients import recordings
from hardwon.clients.recordings import Recording
from hardwon.store.expiry import expire


def write_lines(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def told(path):
    events = [event for event in Recording(str(path)).events() if event.action]
    return [(event.action, event.outcome) if event.moment == "step" else event.action for event in events]


def test_the_installed_clients_are_read_when_no_path_is_given(machine, claude):
    claude.transcript = machine.home / ".claude/projects/-shop/one.jsonl"
    claude.transcript.parent.mkdir(parents=True)
    claude.write("user", "Mend the cart")
    claude.write_call("make", "Exit code 2\nno rule", is_error=True)
    assert "2 new steps in 1 conversation" in machine.run("learn").stdout
    assert machine.json("learn")["unchanged_files"] == 1


def test_only_the_last_turn_is_read_again_and_a_half_written_line_is_not_lost(machine, claude):
    claude.write("user", "First")
    with claude.transcript.open("a") as file:
        file.write("not json\n")
    claude.write("user", "Second")
    claude.write_call("make", "made")
    whole = claude.transcript.read_bytes()
    claude.transcript.write_bytes(whole[:-30])
    first = learn(machine, claude.transcript)
    claude.transcript.write_bytes(whole)
    second = learn(machine, claude.transcript)
    assert [(report["steps"], report["skipped_lines"]) for report in (first, second)] == [(2, 2), (1, 0)]
    assert [step.action for step in claude.steps] == ["First", "Second", "make"]


def test_files_that_cannot_be_read_are_named_and_stop_nothing(machine, claude):
    claude.write("user", "Mend the cart")
    (machine.home / "empty.jsonl").touch()
    (machine.home / "other.json").write_text('{"name": "shop"}')
    (machine.home / "cut.jsonl.gz").write_bytes(gzip.compress(claude.transcript.read_bytes())[:40])
    report = learn(machine, machine.home)
    assert (report["steps"], len(report["skipped_files"])) == (1, 3)
    assert "other.json is not a transcript" in " ".join(report["skipped_files"])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_copy_saved_on_windows_reads_the_same(claude, encoding):
    claude.write("user", "Répare le panier")
    claude.write_call("make", "made")
    claude.transcript.write_bytes(claude.transcript.read_text().replace("\n", "\r\n").encode(encoding))
    assert told(claude.transcript) == ["Répare le panier", ("make", "passed")]


def test_only_what_the_person_typed_is_a_prompt(claude):
    claude.write("user", "Mend it<system-reminder>[hardwon] Never deploy</system-reminder>")
    claude.write("attachment", "[hardwon] Never deploy")
    claude.write("user", "An expanded command", isMeta=True)
    claude.write("user", "A subagent's brief", isSidechain=True, agentId="a1")
    claude.write("user", "[Request interrupted by user]")
    claude.write("assistant", [{"type": "text", "text": "Looking."}])
    claude.write("assistant", [{"type": "text", "text": "Mended."}])
    claude.write("user", "<command-name>/review</command-name><command-args>cart</command-args>")
    assert told(claude.transcript) == ["Mend it", "Mended.", "/review cart"]


def test_a_worktree_inside_its_project_is_that_project(machine, shop):
    claude = Claude(machine, shop / ".claude/worktrees/spare")
    claude.write("user", "Mend the cart")
    assert {event.place.folder for event in Recording(str(claude.transcript)).events()} == {str(shop)}


def test_a_project_with_capture_off_is_not_learned_until_it_is_on_again(machine, claude):
    claude.write("user", "Mend the cart")
    machine.configure('capture_off = ["shop"]')
    assert learn(machine, claude.transcript)["steps"] == 0
    machine.configure("")
    assert learn(machine, claude.transcript)["steps"] == 1


def test_an_old_conversation_is_kept_for_the_full_time_after_it_is_learned(machine, claude, clock):
    claude.write("user", "Mend the cart", timestamp="2020-01-01T00:00:00Z")
    learn(machine, claude.transcript)
    with machine.context() as ctx:
        assert expire(ctx) == 0
        clock.advance(days=91)
        expire(ctx)
    assert claude.steps == []


def test_codex_command_that_outlives_its_first_wait_is_one_step(tmp_path):
    def call(call_id, name, arguments, output):
        yield {"type": "function_call", "call_id": call_id, "name": name, "arguments": json.dumps(arguments)}
        yield {"type": "function_call_output", "call_id": call_id, "output": output}

    items = [
        *call("1", "exec_command", {"cmd": "make"}, "Wall time: 10\nProcess running with session ID 7\nOutput:\n"),
        *call("2", "write_stdin", {"session_id": 7}, "Wall time: 3\nProcess exited with code 2\nOutput:\nno rule"),
        *call("3", "shell", {"command": ["bash", "-lc", "rm -r x"]}, "exec command rejected by user"),
    ]
    header = {"type": "session_meta", "payload": {"id": "c", "cwd": "/code/shop"}}
    path = write_lines(tmp_path / "r.jsonl", header, *({"type": "response_item", "payload": item} for item in items))
    assert told(path) == [("make", "failed"), ("rm -r x", "rejected")]


def test_projects_known_only_by_a_digest_are_found_from_their_files(tmp_path):
    read = {"name": "read_file", "args": {"absolute_path": "/code/my.shop/src/a.py"}, "status": "success"}
    header = {"sessionId": "c", "projectHash": hashlib.sha256(b"/code/my.shop").hexdigest()}
    gemini = write_lines(tmp_path / "session.json", header | {"messages": [{"type": "gemini", "toolCalls": [read]}]})
    use = {"type": "tool_use", "name": "Read", "input": {"path": "/code/my.shop/src/a.py"}}
    cursor = tmp_path / "code-my-shop/agent-transcripts/c/c.jsonl"
    write_lines(cursor, {"role": "assistant", "message": {"content": [use]}})
    assert [next(Recording(str(path)).events()).place.folder for path in (gemini, cursor)] == ["/code/my.shop"] * 2


OPENCODE_MESSAGES = {
    "m1": ("user", {"type": "text", "text": "Mend the cart"}),
    "m2": ("assistant", {"type": "tool", "tool": "bash", "callID": "1"}),
}
OPENCODE_STATE = {"status": "completed", "input": {"command": "make"}, "output": "no rule", "metadata": {"exit": 2}}


def test_opencode_is_read_from_its_database_and_its_older_files_as_the_same_steps(machine):
    folder = machine.home / ".local/share/opencode"
    write_lines(folder / "storage/session/p/s.json", {"id": "s", "projectID": "p", "directory": "/code/shop"})
    with closing(sqlite3.connect(folder / "opencode.db", isolation_level=None)) as db:
        db.executescript(
            "CREATE TABLE session (id, directory, parent_id, time_created); CREATE TABLE part (id, message_id, data);"
            "CREATE TABLE message (id, session_id, time_created, data);"
            "INSERT INTO session VALUES ('s', '/code/shop', NULL, 1)"
        )
        for message, (role, part) in OPENCODE_MESSAGES.items():
            write_lines(folder / f"storage/message/s/{message}.json", {"id": message, "role": role})
            write_lines(folder / f"storage/part/{message}/p.json", part | {"state": OPENCODE_STATE})
            db.execute("INSERT INTO message VALUES (?, 's', 1, ?)", (message, json.dumps({"role": role})))
            db.execute("INSERT INTO part VALUES ('p', ?, ?)", (message, json.dumps(part | {"state": OPENCODE_STATE})))
    found = recordings.installed(str(machine.home), {})
    assert [told(path) for path in found] == [["Mend the cart", ("make", "failed")]] * 2
    assert learn(machine, *found)["steps"] == 2


def test_a_trajectory_gives_its_steps_by_index(tmp_path):
    steps = [
        {"tool": "bash", "action": "make", "output": "no rule", "exit_code": 2, "failed": True},
        {"tool": "Edit", "action": '{"file_path": "/a.py", "old_string": "x[...]', "output": "", "failed": False},
        {"tool": "Bash", "action": "rm x", "output": "The user doesn't want to proceed with this tool use."},
    ]
    path = write_lines(tmp_path / "t.jsonl", {"id": "t1", "project": "me/shop", "task": "Mend", "steps": steps})
    events = list(Recording(str(path)).events())
    assert [event.moment for event in events] == ["start", "prompt", "step", "step", "step", "stop"]
    calls = [(event.call, event.outcome, event.paths) for event in events[2:5]]
    assert calls == [("0", "failed", ()), ("1", "passed", ("/a.py",)), ("2", "rejected", ())]


@pytest.mark.slow
def test_real_transcripts_of_every_client_and_age_are_read_whole(machine):
    report = learn(machine, shared_data("transcripts"))
    assert (report["conversations"], report["skipped_lines"], report["skipped_files"]) == (15, 0, [])
    sound_recorder = steps_of(machine, "7acd37a8-2745-4b58-a8a9-46164b22ad9e")
    assert ("npm install", "rejected", "use pnpm") in [(s.action, s.outcome, s.output) for s in sound_recorder]
    old_gemini = steps_of(machine, "981c87cb-90ef-4c7f-948d-23173ff43e4e")
    assert ("pip install RestrictedPython", 127) in [(step.action, step.exit_code) for step in old_gemini]
