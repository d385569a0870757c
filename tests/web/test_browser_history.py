"""Searching, and finding one's way in a long conversation, in Chromium and on both databases."""

import pytest
from support.browser import press

from hardwon.model.records import Step
from hardwon.store import traces

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.browser


@pytest.fixture
def late_failure(site):
    """The last step of the scene's conversation, which has grown by two pages. A subagent ran it."""
    with site.machine.context(site.folder) as ctx, ctx.db.write():
        trace = traces.require(ctx, site.trace)
        for n in range(800):
            traces.add_step(ctx, trace, Step(trace.id, f"Read {n}.py", "read", "Read", path=f"{n}.py"))
        failed = Step(trace.id, "rm out/*.o lib/*.o", "command", "Bash", "Quota exceeded", "failed", agent="helper")
        return traces.add_step(ctx, trace, failed)


def expect_to_be_at(page, words):
    expect(page.locator(":target")).to_contain_text(words)
    expect(page.locator(":target").get_by_text(words)).to_be_in_viewport()


def test_the_search_box_opens_a_conversation_at_the_match_and_failures_lead_to_each_other(page, late_failure):
    page.get_by_label("Ask or search").fill('"quota exceeded"')
    page.keyboard.press("Enter")
    page.locator("#conversations .match").click()
    expect_to_be_at(page, "Quota exceeded")
    expect(page.locator(":target")).to_contain_text("rm out/*.o lib/*.o")
    for link, words in (
        ("Previous failure", "No rule to make target"),
        ("Previous failure", "No module named"),
        ("Next failure", "No rule to make target"),
    ):
        press(page.locator(":target"), link, "link")
        expect_to_be_at(page, words)


@pytest.mark.parametrize("page", ["phone"], indirect=True)
def test_an_anchor_alone_turns_to_its_step_and_unfolds_it(page, site, late_failure):
    for anchor in (late_failure.id, late_failure.number):
        page.goto("work")
        page.goto(f"traces/{site.trace}#step-{anchor}")
        expect_to_be_at(page, "Quota exceeded")
    assert not page.evaluate("document.documentElement.scrollWidth > innerWidth")
    press(page, "First", "link")
    expect(page.locator(".prompt")).to_contain_text("Get the tax tests to pass")
    page.goto(f"traces/{site.trace}#step-forgotten")
    expect(page.locator(".prompt")).to_be_visible()
