import json

import pytest
from support.hooks import send

STATES = {"Parse": "completed", "Validate": "in_progress", "Rewrite": "cancelled", "Document": "pending"}


def loop_file(machine):
    [path] = (machine.data / "loops").glob("*.md")
    return path


@pytest.mark.parametrize(("list_key", "text_key"), [("todos", "content"), ("plan", "step"), ("todos", "description")])
@pytest.mark.sqlite
def test_open_items_return_after_compaction_and_closed_ones_do_not(machine, converse, list_key, text_key):
    conversation = converse()
    conversation.ask("Import the ledger")
    conversation.plan({list_key: [{text_key: text, "status": "pending"} for text in STATES]})
    conversation.plan({list_key: [{text_key: text, "status": status} for text, status in STATES.items()]})
    for kept in (conversation.compact(), loop_file(machine).read_text()):
        assert [text for text in STATES if text in kept] == ["Validate", "Document"]


def test_items_that_are_created_and_updated_one_by_one_are_followed(converse):
    conversation = converse()
    conversation.plan({"subject": "Parse", "description": "Details"}, "Task #7 created successfully: Parse")
    conversation.plan({"subject": "Validate"}, '{"task": {"subject": "Validate #12", "id": "8"}}')
    conversation.plan({"subject": "Rewrite"}, "Task #9 created successfully: Rewrite")
    conversation.plan({"taskId": "7", "status": "completed"})
    conversation.plan({"taskId": 9, "status": "deleted"})
    conversation.plan({"taskId": "8", "subject": "Validate dates", "description": "Details"})
    assert conversation.compact().splitlines()[1:] == ["- Validate dates"]


def test_a_subagent_or_a_failed_call_does_not_replace_the_list(converse):
    conversation = converse()
    conversation.plan({"todos": [{"content": "Validate", "status": "pending"}, "junk", {"content": 3}]})
    conversation.plan({"todos": []}, agent="helper")
    conversation.plan({"todos": []}, outcome="failed")
    assert "Validate" in conversation.compact()


@pytest.mark.sqlite
def test_an_item_that_the_person_ticks_in_the_file_does_not_return(machine, converse):
    conversation = converse()
    conversation.plan({"todos": [{"content": text, "status": "pending"} for text in ("Parse", "Validate")]})
    path = loop_file(machine)
    path.write_text(path.read_text().replace("[ ] Parse", "[x] Parse"))
    assert conversation.compact().splitlines()[1:] == ["- Validate"]


@pytest.mark.sqlite
def test_the_plan_outlives_a_loop_file_that_was_spoiled(machine, converse):
    conversation = converse()
    conversation.plan({"todos": [{"content": "Parse", "status": "pending"}]})
    loop_file(machine).write_text("my own notes")
    conversation.plan({"todos": [{"content": "Validate", "status": "pending"}]})
    assert "Validate" in conversation.compact()
    assert loop_file(machine).read_text() == "my own notes"


def test_corrections_return_after_compaction_beside_a_long_plan(converse):
    conversation = converse()
    conversation.ask("Import the ledger. Don't touch the old schema for now.")
    conversation.refuse("make seed", "the fixtures are loaded already")
    conversation.refuse("make clean", "why?")
    conversation.ask("No, the amounts are in cents")
    conversation.ask("Thanks, carry on")
    conversation.plan({"todos": [{"content": f"Step {n} " * 10, "status": "pending"} for n in range(100)]})
    told = conversation.compact()
    assert all(words in told for words in ("old schema", "fixtures are loaded", "in cents", "Step 0"))
    assert "make clean" not in told and "Thanks" not in told and len(told) <= 2_000


@pytest.mark.parametrize(
    "correction", ["Wait, keep y/n out of it", "Nein, die Beträge sind in Cent", "不对，金额的单位是分"]
)
def test_a_correction_returns_after_compaction_beside_the_first_request(converse, correction):
    conversation = converse()
    conversation.ask("Add a prompt. Use a branch")
    conversation.ask(correction)
    told = conversation.compact()
    assert correction in told and "Use a branch" in told


@pytest.mark.sqlite
def test_a_plan_that_only_the_transcript_of_codex_shows_returns_after_compaction(machine, shop):
    rollout = machine.home / "rollout.jsonl"

    def write(kind, **payload):
        with rollout.open("a") as file:
            file.write(json.dumps({"type": kind, "payload": payload}) + "\n")

    def plan(call, **statuses):
        arguments = json.dumps({"plan": [{"step": step, "status": status} for step, status in statuses.items()]})
        write("response_item", type="function_call", name="update_plan", arguments=arguments, call_id=call)
        write("response_item", type="function_call_output", output="Plan updated", call_id=call)

    def codex(event, **fields):
        common = {"session_id": "one", "cwd": str(shop), "transcript_path": str(rollout), "hook_event_name": event}
        return str(send(machine, "codex", common | fields))

    write("session_meta", id="one", cwd=str(shop))
    plan("first", Design="in_progress", Polish="pending")
    codex("Stop")
    plan("second", Design="completed", Polish="in_progress")
    told = codex("SessionStart", source="compact")
    assert "Polish" in told and "Design" not in told
