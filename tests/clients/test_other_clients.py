"""Payloads written from each client's documentation."""

import json

import pytest
from support.hooks import send, steps_of

from hardwon import clients


def outcomes(machine):
    return [(step.action, step.outcome, step.exit_code, step.output) for step in steps_of(machine, "c")]


def cursor(shop, event, **fields):
    common = {"conversation_id": "c", "cursor_version": "3", "workspace_roots": [str(shop)], "user_email": "me@me.org"}
    return common | {"hook_event_name": event, "tool_name": "Shell", "tool_input": {"command": "make"}} | fields


def test_copilot_is_briefed_once_though_the_users_hook_and_the_projects_both_run(machine):
    shop = machine.repo("shop")
    machine.run("remember", "Write British spelling", cwd=shop)
    start = {"source": "new", "sessionId": "s", "timestamp": 1798780431689, "cwd": str(shop)}
    first, second = (send(machine, "copilot", start, "sessionStart") for _ in range(2))
    assert "British" in first["additionalContext"] and second == {}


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


def copilot_turn(answer, stopped):
    said = {"type": "assistant.message", "data": {"content": answer}, "timestamp": stopped - 3}
    stop = {"type": "hook.start", "data": {"hookType": "agentStop"}, "timestamp": stopped}
    return f"{json.dumps(said)}\n{json.dumps(stop)}\n"


@pytest.mark.parametrize("earlier", ["", copilot_turn("Not yet.", 1_790_000_000_000)], ids=["no file", "an old answer"])
def test_copilots_answer_is_waited_for_while_its_history_lags(machine, shop, monkeypatch, earlier):
    history, stopped = machine.home / "events.jsonl", 1_790_000_000_075
    if earlier:
        history.write_text(earlier)
    written_later = earlier + copilot_turn("Tax is added.", stopped)
    monkeypatch.setattr("time.sleep", lambda seconds: seconds and history.write_text(written_later))
    stop = {"sessionId": "c", "cwd": str(shop), "timestamp": stopped, "transcriptPath": str(history)}
    send(machine, "copilot", stop, "agentStop")
    assert [step.action for step in steps_of(machine, "c")] == ["Tax is added."]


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


MISSING = "sh: 1: shoptest: not found"


def test_antigravity_learns_a_fix_from_the_output_in_its_transcript(machine, shop):
    transcript = machine.home / "transcript.jsonl"

    def run(conversation, index, command, content, error=""):
        step = {"step_index": index, "type": "RUN_COMMAND", "status": "DONE", "content": f"Created At: now\n{content}"}
        with transcript.open("a") as file:
            file.write(json.dumps(step) + "\n" + json.dumps({"step_index": index + 1, "content": str(index)}) + "\n")
        common = {"conversationId": conversation, "workspacePaths": [str(shop)], "transcriptPath": str(transcript)}
        call = {"name": "run_command", "args": {"CommandLine": command}}
        send(machine, "antigravity", common | {"toolCall": call, "stepIdx": index, "error": error}, "PostToolUse")
        return send(machine, "antigravity", common | {"invocationNum": index}, "PreInvocation")

    failure = f"\n\t\t\t\tThe command failed with exit code: 127\n\t\t\t\tOutput:\n\t\t\t\t{MISSING}\n"
    run("c", 2, "shoptest tests/cart.py", failure, "exit status 127")
    run("c", 4, "uv run shoptest tests/cart.py", "The command completed successfully.\nStdout:\n1 passed\nStderr:\n")
    assert [step[1:] for step in outcomes(machine)] == [("failed", 127, MISSING), ("passed", 0, "1 passed")]
    assert "uv run shoptest tests/tax.py" in str(run("d", 6, "shoptest tests/tax.py", failure, "exit status 127"))


def in_vs_code(machine, shop, conversation, command, response, **arguments):
    call = {"tool_name": "run_in_terminal", "tool_input": {"command": command, **arguments}, "tool_use_id": command}
    common = {"sessionId": conversation, "cwd": str(shop), "hook_event_name": "PostToolUse"}
    return send(machine, "copilot", common | call | {"tool_response": response})


def test_vs_code_learns_a_fix_though_it_says_nothing_of_success(machine, shop):
    failure = f"{MISSING}\n\nCommand exited with code 127"
    in_vs_code(machine, shop, "c", "shoptest tests/cart.py", failure)
    in_vs_code(machine, shop, "c", "uv run shoptest tests/cart.py", "1 passed")
    assert [step[1:] for step in outcomes(machine)] == [("failed", 127, MISSING), ("passed", 0, "1 passed")]
    reply = in_vs_code(machine, shop, "d", "shoptest tests/tax.py", failure)
    assert "uv run shoptest tests/tax.py" in reply["hookSpecificOutput"]["additionalContext"]


@pytest.mark.parametrize(
    ("response", "arguments"),
    [
        ("ready", {"isBackground": True}),
        ("Command is running in terminal with ID=7", {}),
        ("Note: Command timed out after 5000ms.\nhalf", {}),
        ("The user chose to skip the tool call, they want to proceed without running it", {}),
        ("^C\n\nCommand exited with code 130", {}),
    ],
)
def test_a_command_that_vs_code_did_not_see_through_has_no_outcome(machine, shop, response, arguments):
    in_vs_code(machine, shop, "c", "make", response, **arguments)
    assert outcomes(machine)[0][1] == "unknown"


@pytest.mark.parametrize(
    ("root", "folder"),
    [
        ("/c:/Users/jo/shop", "C:\\Users\\jo\\shop"),
        ("/c%3A/Users/jo/my%20shop", "C:\\Users\\jo\\my shop"),
        ("file:///d:/", "D:\\"),
        ("/home/jo/100%25", "/home/jo/100%25"),
        ("/c/shop", "/c/shop"),
    ],
)
def test_cursors_root_is_a_path_of_its_system(root, folder):
    assert clients.hook_adapter("cursor").read(cursor(root, "sessionStart"), "sessionStart").folder == folder


def test_a_call_in_cursors_second_root_belongs_to_that_one():
    payload = cursor("/shop", "preToolUse", workspace_roots=["/shop", "/shop-api"], cwd="/shop-api/src")
    assert clients.hook_adapter("cursor").read(payload, "preToolUse").folder == "/shop-api"
