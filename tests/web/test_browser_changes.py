"""Each change that a person can make to a lesson, a rule file or a loop: in Chromium, on SQLite and on PostgreSQL."""

import pytest
from support.browser import expect_notice, press

from hardwon.lessons import proposals, statements
from hardwon.model.lessons import Entry
from hardwon.operations import sharing
from hardwon.operations.tools import loops, memory_wiki
from hardwon.store import ledger, lessons, projects

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.browser

LOOP = "work/loop?session_id=upload%2Fv2"
on_a_phone = pytest.mark.parametrize("page", ["phone"], indirect=True)
whatever_the_database = pytest.mark.parametrize("site", ["sqlite"], indirect=True)


def edit(page, text):
    page.get_by_text("Edit its words").click()
    page.locator("#text").fill(text)


def after_a_refresh(page):
    """Wait until the page has fetched itself twice, so that the first answer has been applied."""
    for _ in range(2):
        page.wait_for_event("requestfinished", lambda request: request.resource_type == "fetch")


def test_a_lesson_is_guarded_shared_retired_brought_back_and_merged(page, site):
    page.goto(f"lessons/{site.fix}")
    press(page, "Guard")
    expect(page.locator(".heading").get_by_text("guarded")).to_be_visible()
    press(page, "Unguard")
    expect(page.locator(".heading")).not_to_contain_text("guarded")
    page.goto(f"lessons/{site.personal}")
    for button, notice in (("Share", "Shared"), ("Retire", "Retired"), ("Undo", "Brought"), ("Approve", "Approved")):
        press(page, button)
        expect_notice(page, notice)
    page.goto(f"lessons/{site.held}")
    press(page, "Merge…", "link")
    page.get_by_label("Find another lesson").fill("release")
    page.keyboard.press("Enter")
    page.wait_for_url("**/merge?*q=release")
    press(page, "Merge into this…", "link")
    expect(page.locator("main")).to_contain_text("goes from 1 to 2")
    press(page, "Merge for good")
    expect(page.locator("h1")).to_contain_text("Deploy from the release branch")


def test_the_second_of_two_tabs_is_shown_the_conflict_and_keeps_its_text(page, site):
    other = page.context.new_page()
    for tab, text in ((page, "Deploy from a tag"), (other, "Deploy from main")):
        tab.goto(f"lessons/{site.stale}")
        edit(tab, text)
    press(other, "Save")
    expect_notice(other, "Saved")
    press(page, "Save")
    expect(page.locator("form .error")).to_contain_text("changed elsewhere")
    expect(page.locator("h1")).to_have_text("Deploy from main.")
    expect(page.locator("form", has_text="It now reads: Deploy from main.")).to_be_in_viewport()
    expect(page.locator("#text")).to_have_value("Deploy from a tag")
    expect(page.locator("#text")).to_be_focused()
    assert page.url.endswith(f"lessons/{site.stale}")
    press(page, "Save")
    expect(page.locator("h1")).to_have_text("Deploy from a tag.")


def test_the_review_is_emptied(page, site):
    with site.machine.context(site.folder) as ctx:
        proposals.make(ctx, lessons.get(ctx, site.personal), proposals.Proposal("reword it", {"text": "Ramble"}))
    page.goto("review")
    for queue, button in (
        ("held", "Dismiss"),
        ("held", "Approve"),
        ("clashing", "This is right"),
        ("duplicated", "Keep apart"),
        ("stale", "Still true"),
    ):
        with page.expect_navigation():
            press(page.locator(f"#{queue}"), button)
    for _ in range(page.locator("#insights li").count()):
        with page.expect_navigation():
            press(page.locator("#insights"), "Dismiss")
    expect(page.locator("main")).to_contain_text("Nothing waits for you")


def test_a_rule_file_is_written_and_rewritten_after_an_edit(page, site):
    page.goto("review")
    press(page, "Preview a rule file", "link")
    press(page, "Write this change")
    expect_notice(page, "Wrote 1 rule")
    page.goto("lessons/seq:lint->test")
    edit(page, "Lint is quicker")
    press(page, "Save")
    expect_notice(page, "CLAUDE.md is out of date")
    press(page, "Preview the rewrite", "link")
    expect(page.locator(".diff .added")).to_contain_text("Lint is quicker")
    press(page, "Write this change")
    expect_notice(page, "Wrote 1 rule")
    assert "Lint is quicker" in (site.folder / "CLAUDE.md").read_text()


def test_a_shared_lesson_that_is_forgotten_is_gone_for_a_teammate_after_a_sync(page, site, person):
    teammate = person("bo")
    clone = teammate.home / "shop"

    def pass_on():
        site.machine.run("sync", cwd=site.folder)
        site.machine.git(site.folder, "add", "-A")
        site.machine.git(site.folder, "commit", "-qm", "Share lessons")
        teammate.git(clone, "pull", "-q", "--no-rebase")
        with teammate.context(clone, "user") as ctx:
            sharing.accept_repository(ctx)
            sharing.sync(ctx)
            return [one.text for one in lessons.select(ctx, None, states=("active", "held", "retired"))]

    with site.machine.context(site.folder, "user") as ctx:
        identity, content = statements.pattern(projects.for_write(ctx), "Seed the database first")
        lesson = ledger.record(ctx, identity, Entry("observed", identity.project, content=content, origin="agent"))
        sharing.share_through_git(ctx)
    teammate.git(teammate.home, "clone", "-q", site.folder, "shop")
    assert lesson.text in pass_on()
    page.goto(f"lessons/{lesson.id}")
    press(page, "Forget…", "link")
    expect(page.locator("main")).to_contain_text("erased for your teammates in shop")
    press(page, "Forget for good")
    expect_notice(page, "Forgotten")
    left = pass_on()
    assert left and lesson.text not in left


def test_an_answer_typed_for_one_question_is_kept_and_not_given_to_the_next(page, site):
    page.goto(LOOP)
    answer = page.get_by_label("Your answer")
    answer.fill("Yes, go ahead")
    with site.machine.context(site.folder) as ctx:
        loops.resume_loop(ctx, "upload/v2", "Answered in the terminal")
        loops.report_blocker(ctx, "upload/v2", "May I drop the table?")
    expect(page.locator("main")).to_contain_text("Answered in the terminal")
    expect(answer).to_be_focused()
    press(page, "Answer and resume")
    expect(page.locator("#blocker .error")).to_contain_text("the question has changed")
    expect(page.locator("#blocker")).to_contain_text("May I drop the table?")
    after_a_refresh(page)
    expect(answer).to_have_value("Yes, go ahead")

    answer.fill("No")
    page.get_by_role("button", name="Answer and resume").dblclick()
    expect_notice(page, "Your answer is in the loop's notes")
    with site.machine.context(site.folder) as ctx:
        loops.report_blocker(ctx, "upload/v2", "May I raise the limit?")
    expect(page.locator("#blocker")).to_contain_text("May I raise the limit?")


@whatever_the_database
def test_a_refresh_keeps_the_focus_on_a_link(page, site):
    with site.machine.context(site.folder) as ctx:
        loops.resume_loop(ctx, "upload/v2", "Staging")
        for number in range(60):
            loops.log_step(ctx, "upload/v2", f"Step {number}", "Rows and rows. " * 60, False)
        page.goto(LOOP)
        link = page.locator("[data-live] .pager a").first
        link.focus()
        loops.log_step(ctx, "upload/v2", "The newest step", "Done", False)
    expect(page.locator("main")).to_contain_text("The newest step")
    expect(link).to_be_focused()


@on_a_phone
@whatever_the_database
def test_settling_keeps_the_place_and_a_wide_table_scrolls_by_itself(page, site):
    page.goto("review")
    page.locator("#stale").evaluate("queue => queue.scrollIntoView({block: 'center'})")
    above = page.locator("#duplicated").bounding_box()["y"]
    assert page.evaluate("scrollY") > 500
    press(page.locator("#stale"), "Retire")
    expect(page.get_by_role("button", name="Undo")).to_be_in_viewport()
    expect(page.locator("#duplicated")).to_be_in_viewport()
    assert page.evaluate("scrollY") > 500 and page.locator("#duplicated").bounding_box()["y"] >= above - 1

    row = "| Authentication | Configuration | Responsibility | Implementation | Documentation |\n"
    with site.machine.context(site.folder) as ctx:
        [wiki] = memory_wiki.mem_commit_wiki(ctx, [{"sec": "err", "x": f"{row}{'|---' * 5}|\n{row}"}])["ids"]
    page.goto(f"knowledge/wiki/{wiki}")
    assert page.locator("td").first.bounding_box()["height"] < 40
    assert page.locator(".scrolls").evaluate("box => box.scrollWidth > box.clientWidth")
    assert not page.evaluate("document.documentElement.scrollWidth > innerWidth")
