"""After `hardwon init` and nothing else, each real client has the tools, the capture and the briefing."""

import json

import pytest
from realclient.script import Say, Shell, Tool

pytestmark = [pytest.mark.realclient, pytest.mark.slow]

RULE = "Run the migrations before the seed script"


def test_a_tool_works_a_failure_is_recorded_and_a_rule_arrives_unasked(workstation, client_name):
    with_rule = "seq:migrate->seed"
    for _ in range(10):
        workstation.hardwon("observe", with_rule, "--explain", RULE)

    conversation = workstation.converse(
        client_name,
        "Say hello.",
        Tool("observe", {"pattern": "pref:indent=tabs"}),
        Shell("echo 'error: no such target' >&2; exit 3"),
        Shell("touch built"),
        Say("Hello."),
    )

    assert RULE in conversation.requests[0]
    assert "pref:indent=tabs" in workstation.hardwon("list")
    commands = workstation.rows("SELECT outcome, exit_code FROM steps WHERE kind = 'command' ORDER BY number")
    assert commands[0] == ("failed", 3)
    assert [outcome for outcome, _ in commands[1:]] == ["passed"]
    checks = json.loads(workstation.hardwon("doctor", "--client", client_name, "--json"))["checks"]
    assert {"registration", "handshake", "hooks", "last event"} <= {c["topic"] for c in checks if c["verdict"] == "ok"}
