"""Each page in Chromium, on a store learned from real conversations."""

import os
import re
import shutil
from pathlib import Path

import pytest
from support import web
from support.browser import VIEWS, expect_notice, press
from support.instructed import instruct
from support.machine import Machine, shared_data

expect = pytest.importorskip("playwright.sync_api").expect
pytestmark = pytest.mark.browser

EVENTS = 4_500
"""Enough for the first fix to be learned."""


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
    findings, menu_rows = [], 2 if page.viewport_size["width"] < 500 else 1
    rule = instruct(site.machine, site.folder)
    figures = ("errors", "errors/hints", f"instructions/{rule}", "instructions/record", "instructions/new")
    for path in (*web.every_page(site), *figures, *learned_pages(page)):
        assert page.goto(path or site.address).ok
        page.evaluate("document.querySelectorAll('main details:not(.call *)').forEach(part => part.open = true)")
        page.evaluate(Path(axe).read_text(encoding="utf-8"))
        for violation in page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")["violations"]:
            if violation["impact"] in ("serious", "critical"):
                findings.append((path, violation["id"], violation["nodes"][0]["html"]))
        if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            findings.append((path, "scrolls sideways"))
        if len({link.bounding_box()["y"] for link in page.locator(".top nav a").all()}) > menu_rows:
            findings.append((path, "the menu wraps"))
        assert page.evaluate("window.ran") is None
    assert not findings


def test_a_real_lesson_is_followed_to_its_step_and_corrected(page):
    page.locator(".chooser summary").click()
    press(page, "entireio/cli", "link")
    expect(page.locator(".chart rect").first).to_be_visible()
    press(page, "Lessons", "link")
    page.get_by_label("Kind").select_option("fix")
    page.get_by_label("State").select_option("active")
    with page.expect_navigation():
        press(page, "Search")
    page.locator(".rows a.title").first.click()
    page.locator(".timeline .observed a.mono").last.click()
    expect(page.locator(":target")).to_contain_text("failed")
    expect(page.locator(":target")).to_be_in_viewport()
    page.locator(":target .note.observed a").first.click()

    page.get_by_text("Edit its words").click()
    page.get_by_label("Text", exact=True).fill("Ask before trying again")
    press(page, "Save")
    expect(page.locator("h1")).to_have_text("Ask before trying again.")
    for button, notice in (("Retire", "Retired"), ("Bring it back", "Brought back"), ("Approve", "Approved")):
        press(page, button)
        expect_notice(page, notice)
    press(page, "Forget…", "link")
    press(page, "Forget for good")
    expect_notice(page, "Forgotten")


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
