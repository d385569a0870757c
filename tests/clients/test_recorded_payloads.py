"""What the real clients sent, and wrote into their transcripts, in one scripted conversation each."""

import json

import pytest
from support.hooks import learn, send, steps_of
from support.machine import shared_data

SCRIPTS = {
    "claude-code": [
        "UserPromptSubmit",
        "PostToolUse.mcp",
        "PostToolUseFailure",
        "PostToolUse",
        "PostToolUse.write",
        "Stop",
    ],
    "codex": [
        "UserPromptSubmit",
        "PostToolUse.mcp",
        "PostToolUse.shell-failure",
        "PostToolUse",
        "PostToolUse.write",
        "Stop",
    ],
    "gemini-cli": [
        "BeforeAgent",
        "AfterTool.mcp",
        "AfterTool.shell-failure",
        "AfterTool",
        "AfterTool.write",
        "AfterAgent",
    ],
}


def recorded(client, name):
    folder = shared_data(f"hook-payloads/{client}")
    return json.loads((folder / f"{name}.json").read_text()) | {"transcript_path": str(folder / "transcript.jsonl")}


def play(machine, client, names):
    payloads = [recorded(client, name) for name in names]
    for payload in payloads:
        assert send(machine, client, payload) == {}
    return steps_of(machine, payloads[0]["session_id"])


@pytest.mark.parametrize("client", SCRIPTS)
def test_each_client_gives_the_same_steps(machine, client):
    prompt, other, failure, fix, edit, answer = play(machine, client, SCRIPTS[client])
    assert (prompt.kind, prompt.action) == ("prompt", "Fix the failing build.")
    assert (other.kind, other.outcome, other.output) == ("other", "passed", "")
    assert (failure.action, failure.outcome, failure.exit_code) == ("sh build.sh", "failed", 3)
    assert failure.output.strip() == "building demo\nerror: missing module 'leftpad'"
    assert (fix.action, fix.outcome, fix.output.strip()) == ("sh build.sh --fixed", "passed", "building demo\nbuild ok")
    assert (edit.kind, edit.path, edit.output) == ("edit", "notes.txt", "")
    assert (answer.kind, answer.action) == ("answer", "The build is fixed.")


@pytest.mark.parametrize("client", SCRIPTS)
def test_a_second_delivery_and_the_transcript_repeat_no_step(machine, client):
    hooked = play(machine, client, SCRIPTS[client])
    assert play(machine, client, SCRIPTS[client]) == hooked
    learn(machine, shared_data(f"hook-payloads/{client}/transcript.jsonl"))
    added = play(machine, client, SCRIPTS[client])[len(hooked) :]
    # Only the two failed calls whose payloads were not sent.
    assert added and all(step.outcome == "failed" and step.kind != "command" for step in added)


@pytest.mark.parametrize("client", SCRIPTS)
def test_hooks_that_come_after_the_transcript_repeat_no_step(machine, client):
    report = learn(machine, shared_data(f"hook-payloads/{client}/transcript.jsonl"))
    assert len(play(machine, client, SCRIPTS[client])) == report["steps"]


@pytest.mark.parametrize("client", SCRIPTS)
def test_every_recorded_payload_is_taken(machine, client):
    names = [path.stem for path in sorted(shared_data(f"hook-payloads/{client}").glob("*.json"))]
    for name in names:
        assert isinstance(send(machine, client, recorded(client, name)), dict)


def test_codex_outcome_is_unknown_without_its_line_in_the_transcript(machine):
    [step] = play(machine, "codex", ["PostToolUse.shell-failure-long-running"])
    assert (step.outcome, step.exit_code, step.output) == ("unknown", None, "boom\n")


def test_a_search_with_no_match_is_no_failure(machine):
    [step] = play(machine, "claude-code", ["PostToolUse.grep-no-match"])
    assert step.outcome == "passed"
