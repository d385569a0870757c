import http.client
import re
import signal
import socket
import sys
from contextlib import closing
from urllib.parse import urlsplit

import pytest
from support import web
from support.filled import contents

from hardwon import kinds
from hardwon.model.lessons import Entry
from hardwon.store import ledger, projects
from hardwon.web import actions, pages


def test_nothing_is_served_without_the_key(ui):
    for path in ("/", "/lessons", "/wrong/lessons", f"/{web.KEY}x/", "/static/base.css", "/ключ/"):
        assert web.KEY not in ui.get(path, 403)


@pytest.mark.parametrize("host", ["example.com", "127.0.0.1.example.com:3778", "localhost:80@example.com", ""])
def test_another_host_is_refused(machine, host):
    with web.reader(machine) as ui:
        assert ui.client.get(ui.address(""), headers={"Host": host}).status_code == 403
        assert ui.client.get(ui.address(""), headers={"Host": "localhost:9000"}).status_code == 200


def test_a_change_from_another_site_is_refused(ui, scene):
    for headers in (
        {"Origin": "http://example.com"},
        {"Origin": "http://127.0.0.1:9999"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        assert ui.client.post(ui.address(f"lessons/{scene.fix}/forget"), headers=headers).status_code == 403
    ui.get(f"lessons/{scene.fix}")


def test_reading_changes_nothing(machine, ui, scene):
    machine.run("ask", "tests", cwd=scene.folder)  # A search reads the repository's new commits, as this does.
    with machine.context() as ctx:
        before = contents(ctx.db)
        for path in web.every_page(scene):
            ui.get(path)
        for path in actions.ROUTES:
            ui.get(
                path[1:].format(id=scene.fix),
                200 if path in pages.ROUTES else 405,
                decision="retire",
                text="Changed",
                on=1,
            )
        assert contents(ctx.db) == before


def test_the_briefing_leaves_out_an_expired_dead_end_without_retiring_it(machine, ui, scene, clock):
    with machine.context(scene.folder) as ctx:
        project = projects.for_write(ctx)
        seen = Entry("observed", project, content={"text": "The registry cannot be reached."})
        ledger.record(ctx, kinds.DEAD_END.identity("npm publish", project), seen)
        assert "The registry cannot be reached" in ui.read("")
        clock.advance(days=2)
        before = contents(ctx.db)
        assert "The registry cannot be reached" not in ui.read("")
        assert contents(ctx.db) == before


def test_every_answer_carries_a_strict_policy(ui):
    for path in ("", "nowhere", "/", "static/page.js"):
        policy = ui.client.get(ui.address(path)).headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy


def test_stored_markup_is_shown_as_text(machine):
    scene = web.furnish(machine, web.MARKDOWN)
    with web.reader(machine, scene.folder) as ui:
        for path in web.every_page(scene):
            page = ui.get(path)
            assert "<script>window.ran" in web.words(page), path
            assert "<script>" not in page and not re.search(r'<[^>"]*(src|href)="(/loaded|javascript|http)', page), path


def test_a_bad_id_or_parameter_gets_a_plain_page(ui):
    for path in ("lessons/", "traces/", "steps/", "records/", "knowledge/wiki/", "knowledge/graph/"):
        for bad in ("nothing", "a%00b", "%27%3B--", "%ff"):
            assert "Not found" in ui.read(path + bad, 404)
        assert "at most 500 characters" in ui.read(path + "x" * 600, 400)
    for path, name in (
        ("lessons", "page"),
        ("lessons", "kind"),
        ("", "days"),
        ("review", "queue"),
        ("traces", "failed"),
    ):
        for bad in ("-1", "1e99", "<b>"):
            assert f"{name} must be" in ui.read(path, 400, **{name: bad})
    assert "No project is named" in ui.read("", 404, project="nothing")
    assert "session_id is required" in ui.read("work/loop", 400)
    ui.get("work/loop", 404, session_id="../../config")
    ui.get("review/rules", 400, target="../notes.md")
    ui.get("static/%2e%2e/app.py", 404)


def test_an_action_returns_only_to_our_own_pages(ui, scene):
    fields = {"decision": "retire", "back": "//example.com/"}
    answer = ui.client.post(ui.address(f"lessons/{scene.fix}/settle"), data=fields, follow_redirects=False)
    assert answer.headers["Location"].startswith(f"/{web.KEY}/lessons/")


@pytest.mark.sqlite
def test_a_damaged_store_is_explained(machine):
    machine.data.mkdir()
    (machine.data / "memory.db").write_text("not a database " * 100)
    with web.reader(machine) as ui:
        assert "memory.db" in ui.read("", 503)


@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal")
def test_the_command_prints_a_fresh_loopback_address_and_stops_cleanly(machine):
    keys = set()
    for _ in range(2):
        with web.running(machine) as process:
            address = urlsplit(process.address)
            assert address.hostname == "127.0.0.1" and len(address.path) > 30
            keys.add(address.path)
            with closing(http.client.HTTPConnection(address.netloc, timeout=120)) as connection:
                connection.request("GET", address.path)
                assert connection.getresponse().status == 200
            process.send_signal(signal.SIGINT)
            assert process.wait(60) == 0
    assert len(keys) == 2


def test_a_port_in_use_is_named(machine):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}" in machine.run("ui", "--no-browser", "--port", port, status=1).stderr
