"""The real executable, with bad input and on broken stores."""

import io
import json
import os
import random
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest
from support.hooks import Claude
from support.machine import executable

from hardwon import clients
from hardwon.events import backlog, learners
from hardwon.hook.payload import read_payload
from hardwon.model.lessons import Entry, Identity
from hardwon.operations.status import capture_report
from hardwon.store import ledger

pytestmark = pytest.mark.sqlite

TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def hook(machine, raw, *arguments, **options):
    command = [executable("hardwon-hook"), *(arguments or ["claude-code"])]
    done = subprocess.run(command, input=raw, env=machine.env, capture_output=True, timeout=60, **options)
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout


def failure(claude):
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": "1"}
    return json.dumps(claude.payload("PostToolUseFailure", error=f"Exit code 2\nbad {TOKEN}", **call)).encode()


def settled_steps(machine, claude):
    """On a busy machine even a healthy hook may have had to spool."""
    with machine.context() as ctx:
        backlog.drain(ctx)
    return claude.steps


@pytest.mark.parametrize(
    "raw",
    [b"", b"{", b"[]", b"\xff\x00\xfe", b"[" * 100_000, b'{"hook_event_name": "Stop"}', b" " * 2**26],
    ids=["empty", "cut", "list", "binary", "deep", "no-session", "huge"],
)
def test_bad_input_is_answered_with_silence_and_reported(machine, raw):
    assert hook(machine, raw) == b"{}\n"
    assert capture_report(machine.settings)["trouble"][0]["client"] == "claude-code"


def test_an_unknown_client_gets_no_answer(machine):
    assert hook(machine, b"{}", "../other") == b""
    assert "claude-code" in capture_report(machine.settings)["trouble"][0]["message"]


def test_asking_for_help_is_no_trouble(machine):
    assert b"hardwon init" in hook(machine, b"", "--help")
    assert not capture_report(machine.settings)["trouble"]


def test_a_payload_as_powershell_pipes_it_is_read(machine, claude):
    hook(machine, failure(claude).decode().encode("utf-16"))
    assert len(settled_steps(machine, claude)) == 1


def test_the_hook_leaves_when_stdin_never_closes(machine):
    command = [executable("hardwon-hook"), "codex"]
    with subprocess.Popen(command, env=machine.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.wait(timeout=60) == 0
    assert "time" in capture_report(machine.settings)["trouble"][0]["message"]


@contextmanager
def locked(path):
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def newer(path):
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        version = other.execute("PRAGMA user_version").fetchone()[0]
        other.execute("PRAGMA user_version = 99")
        yield
        other.execute(f"PRAGMA user_version = {version}")


@contextmanager
def corrupt(path):
    sound = path.read_bytes()
    path.write_bytes(b"rubbish" * 1000)
    yield
    assert path.read_bytes() == b"rubbish" * 1000
    path.write_bytes(sound)


@contextmanager
def read_only(path):
    # By SQLite's own header byte, which also stops root.
    sound = path.read_bytes()
    path.write_bytes(sound[:18] + b"\x03" + sound[19:])
    yield
    path.write_bytes(sound)


@pytest.mark.parametrize("broken", [locked, newer, corrupt, read_only])
def test_what_the_store_cannot_take_is_spooled_clean_and_lands_later(machine, claude, broken):
    claude.start()
    with broken(machine.data / "memory.db"):
        assert hook(machine, failure(claude)) == b"{}\n"
    report = capture_report(machine.settings)
    assert report["spooled"] == 1 and report["trouble"] and "claude-code" in report["last_event"]
    assert TOKEN not in next((machine.data / "spool").iterdir()).read_text()
    claude.run("make all")
    assert [(step.action, step.outcome) for step in claude.steps] == [("make", "failed"), ("make all", "passed")]
    assert capture_report(machine.settings)["spooled"] == 0


@pytest.mark.skipif(os.name == "nt", reason="limits a process's file size")
def test_a_full_disk_loses_nothing_that_was_stored(machine, claude):
    import resource

    claude.run("make all")
    hook(machine, failure(claude), preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)))
    assert [step.action for step in claude.steps] == ["make all"]


def test_a_briefing_that_was_spooled_is_said_at_the_next_event(machine, claude):
    with machine.context() as ctx:
        ledger.record(ctx, Identity("habit", "pref:decimal"), *[Entry("observed")] * 10)
    with locked(machine.data / "memory.db"):
        hook(machine, json.dumps(claude.payload("SessionStart")).encode())
    assert "decimal" in claude.prompt("Hello")


def test_a_damaged_spool_file_and_a_faulty_subject_hold_nothing_up(machine, claude, monkeypatch):
    claude.start()
    with locked(machine.data / "memory.db"):
        hook(machine, failure(claude))
    (machine.data / "spool" / "0.json").write_text('{"moment":')
    monkeypatch.setattr(learners, "after_step", lambda *_: 1 / 0)
    assert [step.action for step in settled_steps(machine, claude)] == ["make"]
    assert capture_report(machine.settings)["spooled"] == 0


def test_hooks_that_start_together_on_a_new_store_lose_nothing(machine, claude):
    command = [executable("hardwon-hook"), "claude-code"]
    hooks = [
        subprocess.Popen(command, env=machine.env, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) for _ in range(4)
    ]
    for number, process in enumerate(hooks):
        process.stdin.write(json.dumps(claude.payload("UserPromptSubmit", prompt=f"task {number}")).encode())
        process.stdin.close()
    assert [process.wait(timeout=60) for process in hooks] == [0] * 4
    assert len(settled_steps(machine, claude)) == 4


NAMES = "tool_name tool_input tool_response command error toolCall args name toolResult toolArgs tool_output timestamp"
ODD_VALUES = [None, True, -1, 2**70, 1.5, float("nan"), "", "{", "\ud800", "Bash", "Edit", [], [None], ["x"], [{}], {}]


@pytest.mark.parametrize("client", clients.names("hooks"))
def test_no_shape_of_payload_trips_an_adapter(client):
    chance, adapter = random.Random(0), clients.hook_adapter(client)

    def record(depth):
        return {
            name: record(depth - 1) if depth and chance.random() < 0.3 else chance.choice(ODD_VALUES)
            for name in chance.sample(NAMES.split(), 8)
        }

    for _ in range(150):
        payload = record(2) | chance.choice([{}, {"tool_name": "Bash"}, {"tool_name": "Edit"}, {"toolName": "bash"}])
        for name in adapter.events:
            event = adapter.read(payload, name)
            assert isinstance(event.action, str) and isinstance(event.output, str)


LIGHT_MODULES = """
    __future__ bisect collections contextlib copyreg enum fnmatch functools gc hardwon hashlib heapq itertools
    json keyword math operator posixpath re redact_secret reprlib types typing unicodedata warnings zlib
    contextvars datetime string tomllib
"""
LIST_MODULES = """
import sys
before = set(sys.modules)
import io, json, os
from hardwon.hook import main, run
for payload in json.load(sys.stdin):
    assert not run.Run(["claude-code"], os.environ).attempt(io.BytesIO(json.dumps(payload).encode()))
print(*set(sys.modules) - before)
"""


def test_the_hook_loads_only_light_modules(machine, claude):
    machine.configure('retention_days = 30  # a month\ncapture_off = ["private"]')
    with machine.context() as ctx:
        ledger.record(ctx, Identity("habit", "pref:decimal"), *[Entry("observed")] * 10)
    call = {"tool_name": "Bash", "tool_input": {"command": "make -j2 | tail"}, "tool_use_id": "2"}
    sent = [
        claude.payload("SessionStart"),
        claude.payload("UserPromptSubmit", prompt="Keep money in decimal"),
        json.loads(failure(claude)),
        claude.payload("PostToolUse", **call),
        claude.payload("Stop", last_assistant_message="Done."),
        claude.payload("SessionEnd"),
    ]
    command = [sys.executable, "-c", LIST_MODULES]
    done = subprocess.run(command, input=json.dumps(sent), env=machine.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    loaded = [name.split(".") for name in done.stdout.split() if not name.startswith("_")]
    assert {name[0] for name in loaded} - set(LIGHT_MODULES.split()) == set()
    assert not {"cli", "server", "operations", "web", "api"} & {name[1] for name in loaded if name[1:]}


def test_accents_in_a_folder_or_branch_change_nothing_under_an_ascii_locale(machine):
    machine.env |= {"LANG": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    machine.configure('capture_off = ["privé"]')
    cafe, private = Claude(machine, machine.repo("café")), Claude(machine, machine.repo("privé"))
    machine.git(cafe.folder, "switch", "-c", "façade")
    for claude in (cafe, private):
        edit = {"tool_name": "Edit", "tool_input": {"file_path": str(claude.folder / "é.py")}}
        hook(machine, json.dumps(claude.payload("PostToolUse", **edit)).encode())
    assert [step.path for step in settled_steps(machine, cafe)] == ["é.py"]
    assert private.steps == []


def test_only_the_ends_of_a_huge_prompt_are_worked_on(claude, monkeypatch):
    searched = []
    monkeypatch.setattr(
        "hardwon.delivery.relevant.for_prompt", lambda ctx, trace, event: searched.append(event.action) or []
    )
    claude.prompt("First " + "word " * 1_000_000 + "last")
    assert len(searched[0]) < 100_000
    assert claude.steps[0].action.startswith("First") and claude.steps[0].action.endswith("last")


def test_a_patch_of_thousands_of_files_records_the_first_of_them(claude):
    claude.tool("apply_patch", {"command": "".join(f"*** Add File: {n}.py\n+text\n" for n in range(5000))}, {})
    assert [step.path for step in claude.steps] == [f"{n}.py" for n in range(200)]


def test_an_adapter_gets_only_the_ends_of_a_huge_text_and_still_finds_the_outcome():
    result = json.dumps({"stdout": "first " + "word " * 1_000_000 + "last", "exitCode": 3})
    raw = json.dumps({"tool_name": "Shell", "tool_input": {"command": "make"}, "tool_output": result}).encode()
    payload = read_payload(io.BytesIO(raw))
    event = clients.hook_adapter("cursor").read(payload, "postToolUse")
    assert len(payload["tool_output"]) < len(result) / 5
    assert (event.exit_code, event.output[:5], event.output[-4:]) == (3, "first", "last")
