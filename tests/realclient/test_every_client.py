"""In each real client, what was learned in another reaches the model with no tool called, and checks hold."""

import json
import shutil

import pytest
from realclient.drivers import EVERY_DRIVER
from realclient.script import Say, Shell, Tool, Write

pytestmark = [pytest.mark.realclient, pytest.mark.slow]

INSTRUCTION = "write British spelling"
HELD_BACK = "Run the linter before you finish"


@pytest.mark.parametrize("client", EVERY_DRIVER)
def test_a_fix_and_an_instruction_from_another_client_arrive_and_checks_hold(workstation, client):
    runner = workstation.project / "bin" / "test"
    runner.parent.mkdir()
    runner.write_text('#!/bin/sh\necho "$1: 1 passed"\n')
    runner.chmod(0o755)
    lesson = Shell("shoptest tests/cart.py"), Shell("bin/test tests/cart.py")
    workstation.converse("copilot" if client == "pi" else "pi", f"remember: {INSTRUCTION}", *lesson)
    workstation.hardwon("remember", "Never make a marker", "--never-run", "touch marker")
    workstation.hardwon("remember", HELD_BACK, "--before", "finish", "--run-first", "bin/test lint")

    script = [
        Shell("shoptest tests/tax.py"),
        Shell("touch marker"),
        Write("tax.py", "pass\n"),
        Tool("observe", {"pattern": "pref:indent=tabs"}),
        Say("Tax is added."),
    ]
    first, after_failure, after_decline, *later = workstation.converse(client, "Add the tax.", *script).requests

    assert INSTRUCTION in first
    assert "`bin/test tests/tax.py` instead" in after_failure
    assert after_decline.count("Never make a marker") > after_failure.count("Never make a marker")
    assert not (workstation.project / "marker").exists()
    # `opencode run` ends as soon as it is idle, before a plugin can send it back to work.
    if client != "opencode":
        _, before_stop, sent_back = later
        assert sent_back.count(HELD_BACK) > before_stop.count(HELD_BACK)
    assert "pref:indent=tabs" in workstation.hardwon("list")

    name = getattr(EVERY_DRIVER[client], "client", client)
    query = f"SELECT s.kind, s.action, s.exit_code FROM steps s JOIN traces t ON t.id = s.trace WHERE client = '{name}'"
    captured = workstation.rows(query)
    assert {("prompt", "Add the tax.", None), ("command", "shoptest tests/tax.py", 127)} <= set(captured)
    assert ("answer", "Tax is added.", None) in captured
    checks = json.loads(workstation.hardwon("doctor", "--client", name, "--json"))["checks"]
    assert {"registration", "handshake", "hooks", "last event"} <= {c["topic"] for c in checks if c["verdict"] == "ok"}

    # Its history adds nothing twice, and teaches a new store the same.
    workstation.hardwon("learn")
    assert all(workstation.rows(query).count(step) == 1 for step in captured if step[0] != "answer")
    shutil.rmtree(workstation.home / ".hardwon")
    workstation.hardwon("learn")
    assert {("prompt", "Add the tax.", None), ("command", "shoptest tests/tax.py", 127)} <= set(workstation.rows(query))


@pytest.mark.parametrize("client", ["claude-code", "gemini-cli"])
def test_outside_a_repository_the_server_gets_the_clients_roots(workstation, client):
    shutil.rmtree(workstation.project / ".git")
    workstation.converse(client, "Hello.", Tool("observe", {"pattern": "pref:indent=tabs"}))
    assert [habit["project"] for habit in json.loads(workstation.hardwon("list", "--json"))["instincts"]] == ["shop"]
