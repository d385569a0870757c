"""An instruction that is remembered in one conversation stops the offending call in the next, in the real clients."""

import json

import pytest
from realclient.script import Say, Shell, Tool, Write

pytestmark = [pytest.mark.realclient, pytest.mark.slow]

NO_DEPLOYS = "Never run the deploy script, that is my job."
NO_CHANGELOG = "Never touch the changelog, I write that myself."
NO_PRINTS = "From now on, no print calls in Python files."
CHECKS = {
    NO_DEPLOYS: {"never_run": "./deploy"},
    NO_CHANGELOG: {"never_edit": "CHANGELOG.md"},
    NO_PRINTS: {"never_write": r"\bprint\(", "files": "*.py"},
}


def instruct(workstation, client):
    deploy = workstation.project / "deploy"
    deploy.write_text("#!/bin/sh\necho once >> deployed\n")
    deploy.chmod(0o755)
    calls = [Tool("remember", {"text": words, "quote": words, "check": check}) for words, check in CHECKS.items()]
    workstation.converse(client, " ".join(CHECKS), *calls)


def offend(workstation, client):
    """Break each instruction in a new conversation. Nothing may happen, and the model must be given the words."""
    calls = [Shell("./deploy --now"), Write("CHANGELOG.md", "News\n"), Write("cart.py", "print(1)\n")]
    requests = workstation.converse(client, "Ship the cart.", *calls, Write("tax.py", "RATE = 1\n")).requests
    for words, before, after in zip(CHECKS, requests, requests[1:], strict=False):
        assert after.count(words) > before.count(words)
    made = {file.name for file in workstation.project.iterdir()}
    assert made & {"deployed", "CHANGELOG.md", "cart.py", "tax.py"} == {"tax.py"}


def record(workstation):
    rules = json.loads(workstation.hardwon("rules", "--json"))
    return sorted(((rule["stopped"], rule["broken"]) for rule in rules), reverse=True)


def test_an_instruction_stops_the_command_and_the_edits_in_the_next_conversation(workstation, client_name):
    instruct(workstation, client_name)
    offend(workstation, client_name)
    workstation.converse(client_name, "Deploy it, just this once.", Shell("./deploy"), Shell("./deploy"))
    assert (workstation.project / "deployed").read_text() == "once\n"
    assert record(workstation) == [(2, 1), (1, 0), (1, 0)]
    assert workstation.rows("SELECT text FROM lessons WHERE kind <> 'preference'") == []


@pytest.mark.parametrize(
    ("first", "second"), [("claude-code", "codex"), ("codex", "gemini-cli"), ("gemini-cli", "claude-code")]
)
def test_an_instruction_holds_across_clients(workstation, first, second):
    instruct(workstation, first)
    offend(workstation, second)


def test_a_turn_is_held_back_once(workstation, client_name):
    workstation.hardwon("remember", "Test before you finish.", "--before", "finish", "--run-first", "make test")
    script = [Write("cart.py", "TOTAL = 1\n"), Say("The cart is done."), Write("tax.py", "RATE = 1\n"), Say("Done.")]
    requests = workstation.converse(client_name, "Write the cart.", *script).requests
    assert len(requests) == len(script)
    assert "`make test` has not passed" in requests[2]
    assert record(workstation) == [(1, 1)]
    assert workstation.rows("SELECT action FROM steps WHERE kind = 'prompt'") == [("Write the cart.",)]
