"""Work and plans carry over in the real clients, with none of hardwon's tools called."""

import pytest
from realclient.script import FillContext, Plan, Say, Write

pytestmark = [pytest.mark.realclient, pytest.mark.slow]

PLAN = Plan({"Sketch the backoff": "completed", "Cover the timeouts": "pending"})


def test_work_begun_in_claude_code_is_handed_to_codex_on_that_branch_alone(workstation):
    workstation.git("switch", "--create", "retries")
    workstation.converse("claude-code", "Add retries to the uploader.", Write("upload.py", "pass\n"), Say("Half done."))

    workstation.git("switch", "--create", "colours")
    assert "Half done" not in workstation.converse("codex", "Hello.").requests[0]

    workstation.git("switch", "retries")
    [request] = workstation.converse("codex", "Hello.").requests
    assert all(fact in request for fact in ("Add retries to the uploader", "Half done", "upload.py"))


def test_open_todos_come_back_after_claude_code_compacts(workstation):
    workstation.converse("claude-code", "Add retries.", PLAN, Say("Paused."))
    workstation.converse("claude-code", "/compact", resume=True)
    [request] = workstation.converse("claude-code", "Go on.", resume=True).requests
    assert "Your open to-dos:\\n- Cover the timeouts" in request and "- Sketch the backoff" not in request


def test_open_todos_come_back_after_codex_compacts(workstation):
    script = (PLAN, FillContext(), Say("A summary."), Say("Paused."))
    request = workstation.converse("codex", "Add retries.", *script).requests[-1]
    assert "Your open to-dos:\\n- Cover the timeouts" in request and "Sketch the backoff" not in request


def test_the_plan_is_mirrored_into_a_loop(workstation, client_name):
    workstation.converse(client_name, "Add retries.", PLAN, Say("Paused."))
    [loop] = (workstation.home / ".hardwon/loops").glob("*.md")
    assert "- [ ] Cover the timeouts" in loop.read_text() and "Sketch the backoff" not in loop.read_text()


def test_remember_reaches_the_next_conversation(workstation, client_name):
    [request] = workstation.converse(client_name, "remember: write British spelling").requests
    assert "hardwon forget" in request
    assert "write British spelling" in workstation.converse(client_name, "Hello.").requests[0]
