"""Each change that a person can make to an instruction, in Chromium."""

import pytest
from support.browser import press
from support.instructed import SAID, instruct

from hardwon.events import flow
from hardwon.model import clock
from hardwon.model.events import Event
from hardwon.model.ids import new_id
from hardwon.operations import rules
from hardwon.operations.tools.instructions import remember

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.browser


def go(page, name, role="button"):
    with page.expect_navigation():
        press(page, name, role)


def refusal(site, command):
    """What an agent that is about to run this in a new conversation is answered."""
    with site.machine.context(site.folder) as ctx:
        call = Event("before_step", "claude-code", new_id(), place=ctx.place, folder=ctx.place.folder, live=True)
        return flow.handle(ctx, call._replace(kind="command", tool="Bash", action=command, time=clock.now())).refusal


def stored(site):
    with site.machine.context(site.folder) as ctx:
        return {rule["id"]: rule for rule in rules.list_rules(ctx)}


def test_a_check_is_tried_as_it_is_typed_and_then_enforced_and_edited(page, site):
    go(page, "Add an instruction", "link")
    page.get_by_label("What should your agent do").fill("Leave the docs to CI")
    page.get_by_label("On branch").fill("main")
    expect(page.locator("#trial")).to_contain_text("“On branch” needs “Never run”")
    page.get_by_label("Never run").fill("make docs")
    expect(page.locator("#trial")).to_contain_text("It would have stopped 2 calls in 2 of 2")
    expect(page.get_by_label("Never run")).to_be_focused()
    assert not refusal(site, "make docs")
    go(page, "Add it")
    expect(page.locator("#trial")).to_contain_text("It would have stopped 2 calls")
    assert "Leave the docs to CI" in refusal(site, "make docs")

    go(page, "Edit", "link")
    page.get_by_label("Never run").fill("make site\nmake pdf")
    page.get_by_label("Strict").check()
    go(page, "Save")
    expect(page.locator("#check")).to_contain_text("Declines make site or make pdf on main, every time.")
    assert "Sending it again will not help" in refusal(site, "make pdf") and not refusal(site, "make docs")


def test_an_instruction_is_paused_resumed_shared_and_forgotten(page, site):
    rule = instruct(site.machine, site.folder)
    go(page, "Instructions", "link")
    go(page, "Work on a branch", "link")
    expect(page.locator("#origin")).to_contain_text(SAID)
    go(page, "Pause")
    assert not refusal(site, "git commit")
    go(page, "Resume")
    assert SAID in refusal(site, "git commit")
    page.get_by_text("Share it").click()
    go(page, "Share with the team")
    assert stored(site)[rule]["shared"]
    go(page, "Forget…", "link")
    go(page, "Forget for good")
    expect(page.locator("h1")).to_contain_text("Instructions")
    assert rule not in stored(site) and not refusal(site, "git commit")


def test_possible_instructions_are_approved_and_retired(page, site):
    with site.machine.context(site.folder) as ctx:
        agent = ctx._replace(origin="agent")
        wanted = remember(agent, "Leave the docs to CI", check={"never_run": "make docs"})["id"]
        unwanted = remember(agent, "Write in Latin")["id"]
    go(page, "Instructions", "link")
    for text, button in (("Leave the docs to CI", "Approve"), ("Write in Latin", "Retire")):
        with page.expect_navigation():
            page.locator("#proposed li", has_text=text).get_by_role("button", name=button).click()
    assert stored(site)[wanted]["state"] == "active" and unwanted not in stored(site)
    assert refusal(site, "make docs")


def test_a_figure_on_the_first_page_leads_to_its_step(page, site):
    instruct(site.machine, site.folder)
    page.reload()
    go(page, "broken 1", "link")
    expect(page.locator(".rows > li")).to_have_count(1)
    page.locator(".rows .meta a").click()
    expect(page.locator(":target")).to_contain_text("git commit -m tax")


def test_a_trial_says_when_it_covers_only_the_latest_steps_and_then_goes_on_to_the_rest(page, site):
    with site.machine.context(site.folder) as ctx, ctx.db.write():
        step = Event("step", "claude-code", "busy", place=ctx.place, folder=ctx.place.folder, kind="command")
        for n in range(310):
            flow.handle(ctx, step._replace(tool="Bash", action=f"echo {n}", call=str(n), time=clock.now()))
    page.goto("instructions/trial?never_run=make+docs")
    expect(page.locator("#trial")).to_contain_text("stopped nothing in your latest 300 steps")
    go(page, "Try it on older conversations too", "link")
    expect(page.locator("#trial")).to_contain_text("2 calls in 2 of 3")
    page.goto("instructions/new")
    page.get_by_label("Never run").fill("make docs")
    expect(page.locator("#trial")).to_contain_text("2 calls in 2 of 3")


def test_a_check_is_tried_without_scripts(browser, site):
    with browser.new_context(base_url=site.address, java_script_enabled=False) as context:
        page = context.new_page()
        page.goto("instructions/new")
        page.get_by_label("Never run").fill("make docs")
        with context.expect_page() as opened:
            page.get_by_role("button", name="Try it on past conversations").click()
        expect(opened.value.locator("#trial")).to_contain_text("It would have stopped 2 calls")
