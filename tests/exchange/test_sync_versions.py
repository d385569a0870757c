"""Sharing between versions: with the first release, run from git's history, and with versions yet to come."""

import io
import json
import subprocess
import sys
import tarfile
from contextlib import contextmanager
from pathlib import Path
from typing import get_args

import pytest
from support.http import Server, serving
from support.postgres import free_port

from hardwon import kinds
from hardwon.exchange.sync import links, remote, shared, wire
from hardwon.exchange.sync.server import answer
from hardwon.model.lessons import Entry, Origin
from hardwon.operations import sharing
from hardwon.store import ledger, lessons, projects
from hardwon.store.sync import Link, every_link

RELEASE = "48ae16c"
CHECK = {"never_run": "npm", "strict": True}
SEEN = {"time": "2026-03-02T09:15:00.000Z", "kind": "observed", "origin": "user", "id": "a", "content": {"text": "Hi"}}
FROM_THE_FUTURE = [
    {"kind": "recipe", "key": "one", "evidence": [SEEN]},
    {"kind": "pattern", "key": "two", "colour": "red", "evidence": [
        SEEN | {"mood": "glad", "content": {"text": "Use pnpm", "omen": CHECK}},
        SEEN | {"id": "b", "kind": "pondered", "value": "any shape"},
        SEEN | {"id": "c", "origin": "oracle"},
    ]},
]  # fmt: skip


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """The command line of the first release."""
    packed = subprocess.run(["git", "archive", RELEASE, "src"], cwd=Path(__file__).parents[2], capture_output=True)
    if packed.returncode:
        pytest.skip("git's history does not hold the first release")
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(fileobj=io.BytesIO(packed.stdout)) as archive:
        archive.extractall(folder, filter="data")
    start = f"import sys; sys.path.insert(0, {str(folder / 'src')!r}); from hardwon.cli.main import main; main()"
    return [sys.executable, "-c", start]


@pytest.fixture
def newer(monkeypatch):
    """Makes this process a later version, in which corrections and ratings are new."""
    later = shared.newest_format() + 1
    correction = kinds.CORRECTION._replace(sync_format=later)
    monkeypatch.setitem(kinds.BY_NAME, correction.name, correction)
    monkeypatch.setitem(shared.TRAVELLING, "rated", shared.Travel("at once", sync_format=later))


def run(command, laptop, folder, *arguments):
    done = subprocess.run([*command, *arguments], cwd=folder, env=laptop.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


@contextmanager
def serving_with(command, host, port):
    log = host.home / "released.log"
    arguments = [*command, "serve", "--transport", "streamable-http", "--port", str(port)]
    with open(log, "wb") as file, subprocess.Popen(arguments, cwd=host.home, env=host.env, stderr=file) as process:
        try:
            yield Server(process, log)
        finally:
            process.kill()


def learn(ctx):
    """Records one entry that every version reads, and two that need the `newer` one."""
    project = projects.for_write(ctx)
    stated = Entry("observed", project, content={"text": "Use pnpm", "omen": CHECK})
    ledger.record(ctx, kinds.PATTERN.identity("pnpm", project), stated, Entry("rated", project, 90))
    ledger.record(ctx, kinds.CORRECTION.identity("test", project), stated._replace(content={"text": "Run bin/test"}))


def stored(laptop):
    with laptop.context() as ctx:
        return {lesson.key: lesson for lesson in lessons.select(ctx, None)}


def test_format_1_is_what_the_first_release_reads():
    assert set(kinds.names(lambda kind: kind.sync_format == 1 and kind.can_be_shared)) == {
        "lint", "fix", "veto", "preference", "habit", "correction", "anti", "pattern",
    }  # fmt: skip
    assert {name for name, travel in shared.TRAVELLING.items() if travel.sync_format == 1} == {
        "observed", "verified", "recurred", "imported", "rated", "edited", "retired", "restored", "helped", "refuted",
        "followed", "outcome", "decayed",
    }  # fmt: skip
    first = {origin for origin, number in shared.ORIGIN_FORMATS.items() if number == 1}
    assert first == {"user", "agent", "mined", "imported"}
    assert set(shared.ORIGIN_FORMATS) == set(get_args(Origin)) - {"team"}, "a teammate's entry travels as a user's"


@pytest.mark.parametrize("kind", kinds.names(lambda kind: kind.can_be_shared))
def test_no_kind_gives_a_field_a_type_that_peers_refuse(kind):
    blank = kinds.BY_NAME[kind].blank
    content = dict(zip(getattr(blank, "_fields", ()), blank, strict=True))
    read = wire.read_file(
        json.dumps({"format": 1, "kind": kind, "key": "k", "evidence": [SEEN | {"content": content}]})
    )
    assert (len(read.entries), read.skipped, read.unknown_fields) == (1, 0, 0)


def test_a_server_takes_what_it_knows_of_a_batch(person):
    host = person("host")
    with serving(host) as server:
        batch = {"format": 1, "reads": 200, "project": "shop", "lessons": FROM_THE_FUTURE}
        reply = json.loads(server.request("POST", "/sync", batch).text)
    assert reply["skipped"] == 3
    assert [entry["content"] for item in reply["lessons"] for entry in item["evidence"]] == [
        {"text": "Use pnpm", "omen": CHECK}
    ]


def test_files_from_the_future_are_counted_and_outlive_a_forget(person):
    ana = person("ana")
    folder = ana.repo("shop")
    files = folder / ".hardwon" / "lessons"
    (files / "format-200").mkdir(parents=True)
    (files / "format-200" / "new.json").write_text('{"format": 200}')
    for item in FROM_THE_FUTURE:
        (files / f"{item['key']}.json").write_text(json.dumps({"format": 1} | item))
    before = {path: path.read_bytes() for path in files.rglob("*.json")}
    told = ana.run("sync", "--accept", cwd=folder).stderr
    assert "Skipped 4 pieces of evidence from a newer hardwon" in told
    assert "Ignored 3 fields" in told
    ((key, lesson),) = stored(ana).items()
    assert (key, lesson.detail) == ("two", {"omen": CHECK})
    ana.run("forget", lesson.id, cwd=folder)
    ana.run("sync", cwd=folder)
    assert {path: path.read_bytes() for path in before} == before


def test_an_older_laptop_is_told_what_it_misses_and_gets_it_after_an_upgrade(person, request):
    ana, host = person("ana"), person("host")
    reads = shared.newest_format()
    request.getfixturevalue("newer")
    with ana.context(ana.repo("shop")) as ctx, host.context(host.repo("shop")) as hosted:
        learn(hosted)
        links.add(ctx, Link(projects.for_write(ctx), "server"))

        def sync(version):
            def post(asked):
                with pytest.MonkeyPatch.context() as patch:
                    patch.setattr(shared, "newest_format", lambda: reads + 1)
                    return wire.read_reply(json.dumps(answer(hosted, asked, may_write=True)).encode())

            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(shared, "newest_format", lambda: version)
                return remote.sync(ctx, every_link(ctx)[0], post)["skipped"]

        assert [sync(reads), sync(reads)] == [2, 2]
        assert set(stored(ana)) == {"pnpm"}
        assert sync(reads + 1) == 0
        assert set(stored(ana)) == {"pnpm", "test"}


@pytest.mark.slow
def test_a_released_server_is_sent_only_what_it_reads_until_it_is_upgraded(person, released, newer):
    ana, host, port = person("ana"), person("host"), free_port()
    with ana.context(ana.repo("shop")) as ctx:
        learn(ctx)
        with serving_with(released, host, port) as server:
            sharing.share_with_server(ctx, server.url)
            (report,) = sharing.sync(ctx)
        assert (report["sent"], report["unsent"], report["problems"]) == (1, 2, [])
        assert stored(host)["pnpm"].detail == {"omen": CHECK}
        upgrade = "from hardwon.exchange.sync import shared; shared.ORIGIN_FORMATS['oracle'] = 200"
        with serving_with([sys.executable, "-c", f"{upgrade}; from hardwon.cli.main import main; main()"], host, port):
            assert sharing.sync(ctx)[0]["unsent"] == 0
    assert set(stored(host)) == {"pnpm", "test"}


@pytest.mark.slow
def test_a_released_laptop_syncs_with_a_newer_server(person, released):
    ana, host = person("ana"), person("host")
    folder = ana.repo("shop")
    with host.context(host.repo("shop")) as ctx:
        learn(ctx)
    upgrade = "from hardwon import kinds; kinds.BY_NAME['correction'] = kinds.CORRECTION._replace(sync_format=200)"
    command = [sys.executable, "-c", f"{upgrade}; from hardwon.cli.main import main; main()"]
    run(released, ana, folder, "observe", "seq:lint->test")
    with serving_with(command, host, 0) as server:
        assert "sent 1 lesson, received 1" in run(released, ana, folder, "sync", "--server", server.url).stdout
    assert set(stored(ana)) == {"pnpm", "seq:lint->test"}


@pytest.mark.slow
def test_a_released_teammate_reads_the_older_files_and_gets_the_rest_after_an_upgrade(person, released, newer):
    ana, bo = person("ana"), person("bo")
    folder = ana.repo("shop")
    with ana.context(folder) as ctx:
        learn(ctx)
        sharing.share_through_git(ctx)
        sharing.sync(ctx)
    assert "received 1." in run(released, bo, folder, "sync", "--accept").stdout
    with bo.context(folder) as ctx:
        assert sharing.sync(ctx)[0]["received"] == 2
    assert stored(bo)["pnpm"].score == 90
