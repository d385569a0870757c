import re
import shutil

import pytest
from support import web
from support.browser import PATIENCE, VIEWS
from support.machine import Machine


@pytest.fixture
def scene(machine):
    return web.furnish(machine)


@pytest.fixture
def ui(machine, scene):
    """Started in the project of `scene`."""
    with web.reader(machine, scene.folder) as reader:
        yield reader


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    playwright = pytest.importorskip("playwright.sync_api")
    playwright.expect.set_options(timeout=PATIENCE)
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        yield browser
        browser.close()


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.postgres)])
def site(tmp_path, request):
    """The real command on each database, in a project that has markup in every kind of record."""
    machine = Machine(tmp_path / "home")
    if request.param == "postgres":
        machine.env["HARDWON_DB"] = request.getfixturevalue("postgres_url")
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
    # Chromium also complains of the status with which a form is refused.
    assert not [complaint for complaint in complaints if not re.search(r"status of 40[09] ", str(complaint))]
