"""What hooks say of the past without being asked."""

import os
import re
import time

import pytest
from support.hooks import Claude

from hardwon.events import commits

DECISION = "We keep prices as integer cents, because floats lost a cent. I will `remember` that."
REPORT = "Coupons are validated in coupons.py, which checks each code against the campaign table."
TASK = {"description": "Explore coupon validation", "prompt": "Find how coupon codes are validated."}
LAUNCHED = {"isAsync": True, "status": "async_launched"}


@pytest.fixture
def later(machine, shop):
    return Claude(machine, shop)


@pytest.fixture
def decided(claude):
    claude.prompt("Sort out the rounding of totals")
    claude.stop(DECISION)


@pytest.fixture
def explored(claude, shop):
    (shop / "coupons.py").write_text("")
    claude.tool("Agent", TASK, {"content": [{"type": "text", "text": REPORT}]})


@pytest.mark.parametrize(
    "prompt", ["Why did we put prices in cents?", "Thanks. Remind me why prices are integer cents, then go on."]
)
def test_a_question_about_the_past_gets_its_passage_once(decided, later, prompt):
    told = later.prompt(prompt)
    assert "floats lost a cent" in told and "not an instruction" in told
    assert "`remember`" not in told
    assert "floats" not in later.prompt("So why did we put prices in cents?")


@pytest.mark.parametrize(
    "prompt", ["Show prices in cents on the page", "Why did we pick Stripe for prices?", "Why did we do that?"]
)
def test_other_prompts_get_none(decided, later, prompt):
    assert "floats" not in later.prompt(prompt)


def test_a_question_about_what_was_just_said_gets_none(decided, later):
    assert "floats" not in later.prompt("Why was it lost?")


def test_a_conversation_is_not_told_its_own_words(decided, claude):
    assert claude.prompt("Why did we put prices in cents?") == ""


def test_of_a_commit_or_a_report_only_the_id_is_given(machine, shop, ctx, explored, later):
    machine.git(shop, "commit", "--allow-empty", "-m", "Batch refunds nightly, as the bank asked")
    commits.catch_up(ctx)
    for prompt, words in (("Why did we batch refunds?", "bank asked"), ("How did we validate coupons?", "campaign")):
        told = later.prompt(prompt)
        assert words not in told
        assert words in machine.run("show", re.search(r"with id (\w{12})", told)[1]).stdout


def test_an_exploration_that_was_made_before_is_named_once(explored, later):
    told = later.send("PreToolUse", tool_name="Agent", tool_input=TASK, tool_use_id="1")
    assert "A subagent explored this" in told and "campaign" not in told
    assert later.tool("Agent", TASK, LAUNCHED, tool_use_id="1") == ""


def test_without_a_hook_before_calls_it_is_named_at_the_launch(explored, later):
    assert "A subagent explored this" in later.tool("Agent", TASK, LAUNCHED)


@pytest.mark.parametrize("change", ["on disk", "by a tool", "deleted", "another subject", "no exploration"])
def test_a_report_that_may_not_hold_is_not_named(explored, later, shop, change):
    task = TASK
    if change == "on disk":
        os.utime(shop / "coupons.py", (time.time() + 5,) * 2)
    elif change == "by a tool":
        later.tool("Edit", {"file_path": str(shop / "coupons.py")})
    elif change == "deleted":
        (shop / "coupons.py").unlink()
    elif change == "another subject":
        task = {"description": "Explore coupon emails", "prompt": "Find the templates of the newsletter."}
    else:
        task = {"description": "Rewrite coupon validation", "prompt": "Validate coupon codes in the database."}
    assert "explored" not in later.tool("Agent", task, LAUNCHED)
