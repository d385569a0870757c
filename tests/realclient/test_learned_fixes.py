"""A fix found in one conversation reaches the model in the next, with none of hardwon's tools called."""

import pytest
from realclient.script import Shell

pytestmark = [pytest.mark.realclient, pytest.mark.slow]

FIX = "bin/test tests/tax.py"


def find_the_fix(workstation, client):
    runner = workstation.project / "bin" / "test"
    runner.parent.mkdir()
    runner.write_text('#!/bin/sh\necho "$1: 1 passed"\n')
    runner.chmod(0o755)
    workstation.converse(client, "Test the cart.", Shell("shoptest tests/cart.py"), Shell("bin/test tests/cart.py"))


def meet_the_trap(workstation, client):
    return workstation.converse(client, "Test the tax.", Shell("shoptest tests/tax.py")).requests


def test_a_fix_reaches_the_next_conversation_and_then_its_briefing(workstation, client_name):
    find_the_fix(workstation, client_name)
    before, after = meet_the_trap(workstation, client_name)
    assert FIX not in before
    assert f"`{FIX}` instead" in after
    assert "Known errors here" in workstation.converse(client_name, "Hello.").requests[0]


def test_a_fix_learned_in_codex_is_told_in_claude_code(workstation):
    find_the_fix(workstation, "codex")
    assert f"`{FIX}` instead" in meet_the_trap(workstation, "claude-code")[1]


def test_a_guard_declines_the_command_once(workstation, client_name):
    find_the_fix(workstation, client_name)
    [(lesson,)] = workstation.rows("SELECT id FROM lessons WHERE kind = 'fix'")
    workstation.hardwon("guard", lesson)
    twice = [Shell("shoptest tests/tax.py; echo once >> tries")] * 2
    assert "Declined once" in workstation.converse(client_name, "Test the tax.", *twice).requests[1]
    assert (workstation.project / "tries").read_text() == "once\n"
