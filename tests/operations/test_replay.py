import json

import pytest
from support.learning import NO_PYTEST, Project

pytestmark = pytest.mark.sqlite


def task(name, *steps):
    played = [
        {"tool": "bash", "action": action, "output": output, "exit_code": code, "failed": bool(code)}
        for action, output, code in steps
    ]
    return json.dumps({"id": name, "project": "acme/shop", "task": name, "started": None, "steps": played}) + "\n"


def trapped(name):
    return task(name, ("ls", "bin", 0), (f"pytest {name}.py", NO_PYTEST, 127), (f"bin/test {name}.py", "", 0))


def replay(machine, *files):
    out = machine.home / "hints.jsonl"
    done = machine.run("replay", *files, "--hints", out)
    return done, {(hint["task"], hint["step"]): hint for hint in map(json.loads, out.read_text().splitlines())}


def test_replay_says_what_the_past_allows_and_leaves_the_store_alone(machine):
    file = machine.home / "tasks.jsonl"
    file.write_text("".join(map(trapped, "abc")) + '{"id": "half')
    done, hints = replay(machine, file)
    assert {place: hint["fixes"] for place, hint in hints.items() if hint["fixes"]} == {
        ("b", 1): ["bin/test b.py"],
        ("c", None): ["bin/test {args}"],
        ("c", 1): ["bin/test c.py"],
    }
    assert '3 conversations of acme/shop: `pytest` failed with "pytest: command not found"' in done.stdout
    assert not (machine.data / "memory.db").exists()


def test_transcripts_are_played_in_the_order_of_their_times_and_the_disk_is_not_consulted(machine):
    shop = Project(machine)
    late, early = shop.talk(), shop.talk()
    early.write_call("pytest a.py", f"Exit code 127\n{NO_PYTEST}", is_error=True, timestamp="2026-03-02T09:00:00Z")
    late.write_call("pytest b.py", f"Exit code 127\n{NO_PYTEST}", is_error=True, timestamp="2026-03-02T09:01:00Z")
    early.write_call("bin/test a.py", "ok", timestamp="2026-03-02T09:02:00Z")
    late.write_call("pytest c.py", f"Exit code 127\n{NO_PYTEST}", is_error=True, timestamp="2026-03-02T09:03:00Z")
    _, hints = replay(shop.machine, late.transcript, early.transcript)
    assert {place: hint["fixes"] for place, hint in hints.items() if hint["fixes"]} == {(late.id, 1): ["bin/test c.py"]}


def test_a_file_that_is_no_recording_is_named_and_never_overwritten(machine):
    file = machine.home / "notes.jsonl"
    file.write_text("plain words\n")
    assert "notes.jsonl is not a transcript" in machine.run("replay", file, status=None).stderr
    assert machine.run("replay", file, "--hints", file, status=None).returncode
    assert file.read_text() == "plain words\n"


def test_a_whole_conversation_is_played_turn_by_turn_on_its_branch(machine):
    def conversation(name, day, branch, *turns):
        edit = {"tool": "Edit", "action": json.dumps({"file_path": f"/src/{name}/cart.py"}), "output": ""}
        played = [
            {"step": n, "time": f"2026-03-0{day}T09:0{n}:00Z", "branch": branch, "prompt": prompt, "answer": "Done."}
            for n, prompt in enumerate(turns)
        ]
        record = {"id": name, "project": "acme/shop", "cwd": f"/src/{name}", "turns": played}
        return json.dumps(record | {"started": played[0]["time"], "steps": [edit] * len(turns)}) + "\n"

    file = machine.home / "conversations.jsonl"
    file.write_text(
        conversation("a", 1, "tax", "Add tax to the cart", "remember: write British spelling")
        + conversation("b", 2, "tax", "Go on", "remember: use tabs")
        + conversation("c", 3, "other", "Start afresh")
    )
    _, hints = replay(machine, file)
    assert set(hints) == {("b", None), ("c", None)}
    assert all(words in hints["b", None]["text"] for words in ("British spelling", "Add tax to the cart", "cart.py"))
    assert "/src/a" not in hints["b", None]["text"] and "Add tax" not in hints["c", None]["text"]
