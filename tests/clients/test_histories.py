"""What OpenCode 2, Copilot CLI and pi wrote of one scripted conversation each, and Codex's packed rollouts."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from support.hooks import learn, send, steps_of
from support.machine import shared_data

from hardwon.clients.compression import zstd

FAILURE = "error: missing module 'leftpad'"


def recorded(name):
    """Return a recording's lines, with the marks that its probe added turned into hardwon's own words."""
    text = shared_data(f"hook-payloads/more/{name}").read_text()
    text = text.replace(" MARK_after", r"\\n\\nMARK_after").replace("MARK_after", "[hardwon] Advice")
    return [json.loads(line) for line in text.splitlines()]


def save(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


def opencode(home):
    (home / ".local/share/opencode").mkdir(parents=True)
    with closing(sqlite3.connect(home / ".local/share/opencode/opencode.db")) as db, db:
        db.executescript(shared_data("hook-payloads/more/opencode/v2.schema.sql").read_text())
        for row in recorded("opencode/v2.database-rows.jsonl"):
            table = row.pop("table")
            db.execute(f"INSERT INTO {table} ({','.join(row)}) VALUES ({','.join('?' * len(row))})", [*row.values()])
    return "ses_d525a4e43ffeiTFynAj1EMYkoF"


def opencode_export(home):
    """Version 2's `session export` holds the rows of its database, opened out."""
    rows = recorded("opencode/v2.database-rows.jsonl")
    session = next(row for row in rows if row["table"] == "session_v2" and not row["parent_id"])
    own = sorted((row for row in rows if row.get("session_id") == session["id"]), key=lambda row: row["seq"])
    export = {
        "info": {"id": session["id"], "location": {"directory": session["directory"]}},
        "messages": [json.loads(row["data"]) | {"id": row["id"], "type": row["type"]} for row in own],
    }
    (home / "export.json").write_text(json.dumps(export, indent=2))
    return session["id"]


def pi(home):
    save(home / ".pi/agent/sessions/--home-dev-project--/a.jsonl", recorded("pi/session.jsonl"))
    return "01a2ada3-2453-70ac-b41e-0ecaaa30a432"


def copilot(home):
    save(home / ".copilot/session-state/a/events.jsonl", recorded("copilot/events.jsonl"))
    return "1ba23616-335a-4121-a6da-06b4ac9c3f6f"


@pytest.mark.parametrize("history", [opencode, opencode_export, pi, copilot])
def test_learn_finds_a_history_with_its_exit_codes_and_without_what_hardwon_added(machine, history):
    conversation = history(machine.home)
    assert "project: 1 conversation" in machine.run("learn", *machine.home.glob("export.json")).stdout
    steps = [step for step in steps_of(machine, conversation) if not step.agent]
    assert [step.action for step in steps if step.kind in ("prompt", "answer")] == ["Fix the failing build.", "done"]
    failed, passed = (step for step in steps if step.kind == "command")
    assert (failed.exit_code, passed.exit_code, passed.action) == (3, 0, "sh build.sh --fixed")
    assert sorted(failed.output.splitlines()) == ["building demo", FAILURE]
    assert [step.outcome for step in steps if step.path in ("missing.txt", "notes.txt")] == ["failed", "passed"]
    assert not any("Advice" in step.output or "MARK_H" in step.output for step in steps)


@pytest.mark.parametrize("style", ["camelCase", "claude-names"])
def test_copilots_subagent_is_a_part_of_its_parents_conversation_and_not_the_person(machine, style):
    hooks = recorded(f"copilot/hooks.{style}.jsonl")
    for hook in hooks:
        send(machine, "copilot", hook["payload"], hook["event"])
    steps = steps_of(machine, next(hooks[0]["payload"][key] for key in hooks[0]["payload"] if "session" in key))
    assert [step.action for step in steps if step.kind == "prompt"] == ["Fix the failing build."]
    assert [(step.action, step.exit_code) for step in steps if step.agent] == [("echo sub", 0)]


def test_one_bad_byte_in_opencodes_database_costs_no_step(machine):
    conversation = opencode(machine.home)
    with closing(sqlite3.connect(machine.home / ".local/share/opencode/opencode.db")) as db, db:
        db.execute("UPDATE session_message SET data = replace(data, 'leftpad', CAST(x'ff' AS TEXT))")
    machine.run("learn")
    assert [step.exit_code for step in steps_of(machine, conversation) if step.kind == "command"][:2] == [3, 0]


def test_a_packed_rollout_is_read_like_a_plain_one_and_a_damaged_one_is_named(machine):
    plain = shared_data("hook-payloads/codex/transcript.jsonl")
    packed = machine.home / ".codex/sessions/2026/rollout-a.jsonl.zst"
    packed.parent.mkdir(parents=True)
    packed.write_bytes(zstd.compress(plain.read_bytes()))
    shutil.copy(plain, packed.with_name("rollout-damaged.jsonl.zst"))
    done = machine.run("learn", "--json")
    assert json.loads(done.stdout)["steps"] > 3 and "rollout-damaged" in done.stdout + done.stderr
    assert learn(machine, plain)["steps"] == 0


def test_codexs_memory_agent_is_no_conversation(machine):
    hooks = recorded("codex/hooks.memory-agent.jsonl")
    assert [send(machine, "codex", hook["payload"]) for hook in hooks] == [{}] * 3
    assert steps_of(machine, hooks[0]["payload"]["session_id"]) == []
    send(machine, "codex", hooks[1]["payload"] | {"transcript_path": str(machine.home / "rollout.jsonl")})
    assert len(steps_of(machine, hooks[0]["payload"]["session_id"])) == 1
