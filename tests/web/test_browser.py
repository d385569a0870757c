"""Each page and action in Chromium, on a store learned from real conversations."""

import os
import re
import shutil
from pathlib import Path

import pytest
from support import web
from support.machine import Machine, shared_data

from hardwon.operations.tools import loops

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
pytestmark = pytest.mark.browser

PATIENCE = 120_000
EVENTS = 4_500
"""Enough for the first fix to be learned."""
VIEWS = {
    "light": {"color_scheme": "light"},
    "dark": {"color_scheme": "dark"},
    "phone": {"viewport": {"width": 360, "height": 740}},
}


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    expect.set_options(timeout=PATIENCE)
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    machine = Machine(tmp_path_factory.mktemp("learned"))
    web.replay(machine, shared_data("trajectories/developer-sessions.jsonl.gz"), EVENTS)
    return machine.data


@pytest.fixture
def site(tmp_path, learned):
    """The real command on the learned store, with a project added that has markup in every kind of record."""
    machine = Machine(tmp_path / "home")
    shutil.copytree(learned, machine.data)
    scene = web.furnish(machine, web.MARKDOWN)
    with web.running(machine, cwd=scene.folder) as process:
        scene.address, scene.machine = process.address, machine
        yield scene


@pytest.fixture
def page(browser, site, request):
    """At the overview. A complaint in the console, or a request for anything but our own pages, fails the test."""
    complaints = []
    with browser.new_context(base_url=site.address, **VIEWS[getattr(request, "param", "light")]) as context:
        context.set_default_timeout(PATIENCE)
        page = context.new_page()
        page.on("console", lambda message: message.type in ("error", "warning") and complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.on("request", lambda sent: sent.url.startswith(site.address) or complaints.append(sent.url))
        page.goto(site.address)
        yield page
    assert not complaints


def press(within, name, role="button"):
    within.get_by_role(role, name=name, exact=True).first.click()


def expect_notice(page, words):
    expect(page.locator(".notice")).to_contain_text(words)


def learned_pages(page):
    """Lists of the real project, and the first lesson and trace in them."""
    pages = [f"{path}?project=entireio/cli" for path in ("", "lessons", "review", "traces", "work")]
    for listing in (f"{pages[1]}&kind=fix", f"{pages[3]}&failed=1"):
        page.goto(listing)
        pages.append(page.locator(".rows a.title").first.get_attribute("href"))
    return pages


@pytest.mark.parametrize("page", VIEWS, indirect=True)
def test_every_page_is_accessible_fits_its_width_and_runs_no_stored_markup(page, site):
    if not (axe := os.environ.get("HARDWON_TEST_AXE")):
        pytest.skip("needs the path of axe.min.js in HARDWON_TEST_AXE")
    findings = []
    for path in (*web.every_page(site), *learned_pages(page)):
        assert page.goto(path or site.address).ok
        page.evaluate("document.querySelectorAll('main details:not(.steps *)').forEach(part => part.open = true)")
        page.evaluate(Path(axe).read_text(encoding="utf-8"))
        for violation in page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")["violations"]:
            if violation["impact"] in ("serious", "critical"):
                findings.append((path, violation["id"], violation["nodes"][0]["html"]))
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            findings.append((path, "scrolls sideways"))
        if len({link.bounding_box()["y"] for link in page.locator(".top nav a").all()}) > 1:
            findings.append((path, "the menu wraps"))
        assert page.evaluate("window.ran") is None
    assert not findings


def test_a_real_lesson_is_followed_to_its_step_and_corrected(page):
    page.locator(".chooser summary").click()
    press(page, "entireio/cli", "link")
    press(page, "All", "link")
    expect(page.locator(".chart rect").first).to_be_visible()
    press(page, "Lessons", "link")
    page.get_by_label("Kind").select_option("fix")
    page.get_by_label("State").select_option("active")
    with page.expect_navigation():
        press(page, "Search")
    page.locator(".rows a.title").first.click()
    page.locator(".timeline .observed a.mono").last.click()
    expect(page.locator("li:target")).to_contain_text("failed")
    expect(page.locator("li:target")).to_be_in_viewport()
    page.locator("li:target .note.observed a").first.click()

    page.get_by_text("Edit its words").click()
    page.get_by_label("Text", exact=True).fill("Ask before trying again")
    press(page, "Save")
    expect(page.locator("h1")).to_have_text("Ask before trying again.")
    for button, notice in (("Retire", "Retired"), ("Approve", "Approved")):
        press(page, button)
        expect_notice(page, notice)
    page.get_by_text("Forget it", exact=True).click()
    press(page, "Forget for good")
    expect_notice(page, "Forgotten")


def test_guarding_sharing_and_merging(page, site):
    page.goto(f"lessons/{site.fix}")
    press(page, "Guard")
    expect(page.locator(".heading").get_by_text("guarded")).to_be_visible()
    press(page, "Unguard")
    expect(page.locator(".heading")).not_to_contain_text("guarded")
    page.goto(f"lessons/{site.personal}")
    press(page, "Share")
    expect_notice(page, "Shared")
    page.goto(f"lessons/{site.held}")
    press(page, "Merge…", "link")
    press(page, "Merge into this")
    expect(page.locator("h1")).to_contain_text("Deploy from the release branch")


def test_the_review_is_settled_a_click_at_a_time_and_a_rule_file_written(page, site):
    press(page, "Review", "link")
    for queue, button in (
        ("held", "Approve"),
        ("clashing", "This is right"),
        ("duplicated", "Keep apart"),
        ("stale", "Retire"),
    ):
        with page.expect_navigation():
            press(page.locator(f"#{queue}"), button)
        expect(page.locator(f"#{queue}")).to_have_count(0)
    with page.expect_navigation():
        press(page.locator("#insights li", has_text="Uploads keep failing"), "Dismiss")
    expect(page.locator("main")).not_to_contain_text("Uploads keep failing")
    press(page, "Preview a rule file", "link")
    expect(page.locator(".diff")).to_contain_text("lint, then test")
    press(page, "Write this change")
    expect_notice(page, "Wrote 1 rule")
    assert "lint, then test" in (site.folder / "CLAUDE.md").read_text()


def test_a_loop_updates_live_and_keeps_an_answer_being_typed(page, site):
    press(page, "Work", "link")
    press(page, "Answer", "link")
    page.get_by_label("Your answer").fill("Use the staging bucket")
    [file] = (site.machine.data / "loops").glob("*.md")
    file.write_text(file.read_text(encoding="utf-8") + "\nA note by hand\n", encoding="utf-8")
    expect(page.locator("#notes")).to_contain_text("A note by hand")
    press(page, "Answer and resume")
    expect(page.locator("#notes")).to_contain_text("Use the staging bucket")
    with site.machine.context(site.folder) as ctx:
        loops.report_blocker(ctx, "upload/v2", "May I raise the limit?")
    expect(page.locator("#blocker")).to_contain_text("May I raise the limit?")


def test_the_keyboard_alone_searches_and_walks_the_graph(page):
    page.goto("knowledge")
    page.keyboard.press("Tab")
    expect(page.get_by_text("Skip to the content")).to_be_focused()
    page.keyboard.press("/")
    page.keyboard.type("invoice")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    with page.expect_navigation(url=re.compile("/graph/")):
        for key in ("/", "Tab", "Tab", "Enter"):
            page.keyboard.press(key)
    page.locator(".graph a:visible", has_text="CSV reader").press("Enter")
    expect(page.locator("h1")).to_contain_text("CSV reader")
