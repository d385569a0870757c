"""Payloads written from each client's documentation."""

import json

import pytest
from support.hooks import send, steps_of


def outcomes(machine):
    return [(step.action, step.outcome, step.exit_code, step.output) for step in steps_of(machine, "c")]


def cursor(shop, event, **fields):
    common = {"conversation_id": "c", "cursor_version": "3", "workspace_roots": [str(shop)], "user_email": "me@me.org"}
    return common | {"hook_event_name": event, "tool_name": "Shell", "tool_input": {"command": "make"}} | fields


def test_cursor_reports_failure_by_event(machine, shop):
    send(machine, "cursor", cursor(shop, "postToolUseFailure", tool_use_id="1", error_message="no rule"))
    send(machine, "cursor", cursor(shop, "postToolUseFailure", tool_use_id="2", is_interrupt=True))
    send(machine, "cursor", cursor(shop, "postToolUse", tool_use_id="3", tool_output='{"exitCode":0,"stdout":"made"}'))
    assert outcomes(machine) == [
        ("make", "failed", None, "no rule"),
        ("make", "unknown", None, ""),
        ("make", "passed", 0, "made"),
    ]
    assert b"me@me.org" not in (machine.data / "memory.db").read_bytes()


def test_an_exit_code_in_a_failures_words_shows_a_search_that_only_found_nothing(machine, shop):
    for command, message in [("grep -r tax .", "Command failed with exit code 1"), ("make", "no rule\nExit code: 2")]:
        call = {"tool_use_id": command, "tool_input": {"command": command}, "error_message": message}
        send(machine, "cursor", cursor(shop, "postToolUseFailure", **call))
    assert outcomes(machine) == [("grep -r tax .", "passed", 1, ""), ("make", "failed", 2, "no rule")]


def test_cursor_running_both_its_own_hook_and_claude_codes_gives_one_step(machine, shop):
    payload = cursor(shop, "postToolUse", tool_use_id="1", tool_output='{"exitCode":2,"output":"no rule"}')
    send(machine, "claude-code", payload, "PostToolUse")
    send(machine, "cursor", payload, "postToolUse")
    assert outcomes(machine) == [("make", "failed", 2, "no rule")]


def test_antigravity_gives_an_exit_status_and_no_output(machine, shop):
    call = {"name": "run_command", "args": {"CommandLine": "make", "Cwd": str(shop)}}
    for index, error in [(4, "exit status 2"), (4, "exit status 2"), (6, "exit status 2"), (8, "")]:
        payload = {"conversationId": "c", "workspacePaths": [], "toolCall": call, "stepIdx": index, "error": error}
        assert send(machine, "antigravity", payload, "PostToolUse") == {}
    assert [step[1:3] for step in outcomes(machine)] == [("failed", 2), ("failed", 2), ("passed", None)]


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("no rule\n<exited with exit code 2>", "failed"),
        ("made\n<exited with exit code 0>", "passed"),
        ("hm", "unknown"),
    ],
)
def test_copilot_outcome_is_known_only_from_an_exit_code(machine, shop, text, outcome):
    result = {"resultType": "success", "textResultForLlm": text}
    call = {"toolName": "bash", "toolArgs": json.dumps({"command": "make"}), "toolResult": result}
    send(machine, "copilot", {"sessionId": "c", "cwd": str(shop), "timestamp": 1_790_000_000_000} | call, "postToolUse")
    assert [step[:2] for step in outcomes(machine)] == [("make", outcome)]


def test_copilot_running_claude_codes_hook_too_gives_one_step(machine, shop):
    text = "no rule\n<exited with exit code 2>"
    own = {"sessionId": "c", "timestamp": 1_790_000_000_000, "toolName": "bash", "toolArgs": {"command": "make"}}
    borrowed = {
        "session_id": "c",
        "timestamp": "2026-09-21T14:13:20Z",
        "tool_name": "Bash",
        "tool_input": {"command": "make"},
    }
    send(
        machine,
        "claude-code",
        borrowed | {"hook_event_name": "PostToolUse", "tool_result": {"text_result_for_llm": text}},
    )
    send(machine, "copilot", own | {"toolResult": {"textResultForLlm": text}}, "postToolUse")
    assert outcomes(machine) == [("make", "failed", 2, "no rule")]


def gemini(shop, time, text):
    call = {"tool_name": "run_shell_command", "tool_input": {"command": "make"}, "tool_response": {"llmContent": text}}
    return {"session_id": "c", "cwd": str(shop), "hook_event_name": "AfterTool", "timestamp": time} | call


def test_a_retry_without_a_call_id_is_a_new_step(machine, shop):
    for time in ("2026-01-01T00:00:01Z", "2026-01-01T00:00:01Z", "2026-01-01T00:00:03Z"):
        send(machine, "gemini-cli", gemini(shop, time, "Output: no rule\nExit Code: 2\nProcess Group PGID: 7"))
    assert outcomes(machine) == [("make", "failed", 2, "no rule")] * 2


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ("Output: Exit Code: 1 means trouble\nmade\nProcess Group PGID: 7", "passed"),
        ("Output: half\nSignal: 9\nProcess Group PGID: 7", "unknown"),
        ("Command was cancelled by user before it could complete.", "unknown"),
        ("Command: make\nDirectory: (root)\nOutput: no\nError: (none)\nExit Code: 2\nSignal: (none)", "failed"),
    ],
)
def test_gemini_outcome_is_read_from_the_end_of_its_text(machine, shop, text, outcome):
    send(machine, "gemini-cli", gemini(shop, "2026-01-01T00:00:01Z", text))
    assert outcomes(machine)[0][1] == outcome
