import json
import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pytest
from support.http import serving
from support.postgres import free_port

from hardwon.exchange.sync import journal, links, remote, wire
from hardwon.exchange.sync.server import answer
from hardwon.model.lessons import Entry, Identity
from hardwon.model.records import Place
from hardwon.operations import sharing, tokens
from hardwon.store import forgetting, ledger, lessons, projects
from hardwon.store.sync import Link, every_link

REMOTE = "git@example.com:acme/shop.git"
HABIT = Identity("habit", "seq:lint->test")
ALL_STATES = ("active", "held", "retired")


def new_token(machine, name, **limits):
    with machine.context() as ctx:
        return tokens.create_token(ctx, name, **limits)["token"]


def test_three_people_meeting_a_trap_once_are_three_pieces_of_evidence(machine, person):
    team = [person(name) for name in ("ana", "bo", "cy")]
    # One clone has no remote and one has another folder name, so the project's id differs between machines.
    folders = [
        team[0].repo("shop", REMOTE),
        team[1].repo("work", "https://example.com/Acme/shop"),
        team[2].repo("shop"),
    ]
    with serving(machine) as server:
        for laptop, folder in zip(team, folders, strict=True):
            with laptop.connect(folder) as tools:
                tid = tools.call("mem_start_task", d="a private prompt")["tid"]
                tools.call("mem_record_step", tid=tid, action="a private step")
                tools.call("mem_record_correction", tid=tid, wrong="pytest", fix="bin/test")
                tools.call("observe", pattern="seq:private->diary", project="diary")
            token = new_token(machine, f"{laptop.env['USER']}@acme", limited_to=["shop"])
            linked = laptop.run("sync", "--server", f"{server.url}/mcp", cwd=folder, env={"HARDWON_TOKEN": token})
            assert "sent 1 lesson" in linked.stdout
        for laptop, folder in zip(team, folders, strict=True):
            with laptop.context(folder) as ctx:
                sharing.sync(ctx)
                assert [lesson.confidence for lesson in lessons.select(ctx, projects.nearby(ctx))] == [3]
                assert [(report["sent"], report["received"]) for report in sharing.sync(ctx)] == [(0, 0)]
    with machine.context() as ctx:
        assert sorted(ctx.db.column("SELECT author FROM evidence")) == ["ana@acme", "bo@acme", "cy@acme"]
        assert "private" not in str([ctx.db.all(f"SELECT * FROM {table}") for table in ("lessons", "steps", "traces")])


def test_a_server_is_told_the_real_host_and_not_an_ssh_alias(person):
    ana = person("ana")
    (ana.home / ".ssh").mkdir()
    (ana.home / ".ssh" / "config").write_text("Host acme\n  HostName example.com\n", encoding="utf-8")
    with ana.context(ana.repo("shop", "git@acme:acme/shop.git")) as ctx:
        assert remote.request(ctx, Link(projects.for_write(ctx), "server"), []).remote == "example.com/acme/shop"


@pytest.mark.slow
def test_a_laptop_works_through_an_outage_and_serve_catches_up_by_itself(machine, person):
    ana, port = person("ana"), free_port()
    folder = ana.repo("shop", REMOTE)
    token = new_token(machine, "ana")
    with serving(machine, port=port) as server:
        assert "needs a token" in ana.run("sync", "--server", server.url, cwd=folder, status=1).stderr
        ana.run("sync", "--server", server.url, "--token", token, cwd=folder)
    with ana.connect(folder) as tools:
        tools.call("observe", pattern=HABIT.key)
    assert "out of reach" in ana.run("sync", cwd=folder, status=1).stderr
    with serving(machine, port=port) as server, ana.serve(cwd=folder):
        deadline = time.monotonic() + 120
        while HABIT.key not in server.call("list_instincts", token, project="shop"):
            assert time.monotonic() < deadline
            time.sleep(0.1)
    assert "No longer shared" in ana.run("sync", "--stop", cwd=folder).stdout
    assert not any(token.encode() in path.read_bytes() for path in ana.data.iterdir() if path.is_file())


def test_a_read_only_token_fetches_and_keeps_its_own_evidence_for_later(machine, person):
    ana, full = person("ana"), new_token(machine, "admin")
    with serving(machine) as server, ana.context(ana.repo("shop", REMOTE)) as ctx:
        server.call("observe", full, pattern=HABIT.key, project="shop")
        ledger.record(ctx, HABIT, Entry("observed", projects.for_write(ctx)))
        sharing.share_with_server(ctx, server.url, new_token(machine, "ana", read_only=True))
        assert [(report["sent"], report["received"], report["read_only"]) for report in sharing.sync(ctx)] == [
            (0, 1, True)
        ]
        sharing.share_with_server(ctx, server.url, full)
        assert sharing.sync(ctx)[0]["sent"] == 1


@pytest.mark.parametrize(
    "body", [b"", b"[]", b'{"format": 2}', b'{"format": 1, "since": -1}', b'{"format": 1, "lessons": [1]}']
)
def test_a_malformed_request_is_refused_with_its_cause(body):
    with pytest.raises(wire.InvalidInput, match=r"JSON|object|must be"):
        wire.read_request(body)


class Cut(Exception):
    """The connection broke."""


class Peer:
    """A store with its own id for the project, which talks to a server in this process through real JSON."""

    def __init__(self, ctx, place):
        self.ctx, self.project = ctx, projects.register(ctx, place)
        links.add(ctx, Link(self.project, "server"))

    def sync(self, server, breaks=lambda: False):
        def post(request):
            if breaks():
                raise Cut
            asked = wire.read_request(json.dumps(wire.dump(request)).encode())
            reply = json.dumps(answer(server.ctx, asked, may_write=True))
            if breaks():
                raise Cut
            return wire.read_reply(reply.encode())

        with suppress(Cut):
            return remote.sync(self.ctx, every_link(self.ctx)[0], post)

    def act(self, chance):
        kind, key = chance.choice([("habit", "seq:a->b"), ("habit", "seq:c->d"), ("pattern", "one"), ("fix", "two")])
        identity = Identity(kind, key, "" if kind == "habit" else self.project)
        lesson = lessons.find(self.ctx, identity)
        stated = Entry("observed", self.project, content={"text": f"text {chance.random()}"})
        changes = [stated, stated._replace(origin="mined"), stated._replace(kind="edited"), None]
        changes += [Entry(kind, self.project, 40) for kind in ("rated", "outcome", "helped", "retired", "approved")]
        if change := chance.choice(changes if lesson else changes[:2]):
            ledger.record(self.ctx, identity, change)
        else:
            forgetting.forget(self.ctx, lesson)

    def state(self):
        found = lessons.select(self.ctx, None, states=ALL_STATES)
        return sorted(lesson._replace(id="", project="", projects=[]) for lesson in found)


@pytest.fixture
def peers(machine, person):
    with ExitStack() as stack:

        def make(name, place=None):
            ctx = stack.enter_context((machine if name == "server" else person(name)).context())
            return Peer(ctx, place or Place("shop", f"/{name}/shop"))

        yield make


@pytest.mark.parametrize("seed", [*range(6), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(6, 60))])
def test_stores_converge_under_any_order_of_broken_and_repeated_syncs(peers, clock, monkeypatch, seed):
    chance = random.Random(seed)
    monkeypatch.setattr(journal, "PAGE", chance.choice([1, 3, 500]))
    server, laptops = peers("server"), [peers(name) for name in ("ana", "bo", "cy")]
    for _ in range(80):
        clock.advance(seconds=chance.choice([-2, 0, 1, 5]))
        if chance.random() < 0.6:
            chance.choice([server, *laptops]).act(chance)
        else:
            chance.choice(laptops).sync(server, lambda: chance.random() < 0.2)
    for laptop in laptops * 3:
        laptop.sync(server)
    latecomer = peers("di")
    latecomer.sync(server)
    assert server.state()
    for laptop in (*laptops, latecomer):
        assert laptop.state() == server.state()


def test_a_sync_carries_only_what_is_new(peers):
    server, ana = peers("server"), peers("ana")
    ledger.record(ana.ctx, HABIT, *[Entry("observed", ana.project)] * 600)
    ana.sync(server)
    ledger.record(server.ctx, HABIT, Entry("observed", server.project))
    reply = answer(server.ctx, remote.request(ana.ctx, every_link(ana.ctx)[0], []), may_write=True)
    assert [len(lesson["evidence"]) for lesson in reply["lessons"]] == [1]
    assert lessons.find(server.ctx, HABIT).confidence == 601


def test_a_new_server_at_the_same_address_gets_everything_again(peers):
    ana, replacement = peers("ana"), peers("replacement")
    ledger.record(ana.ctx, HABIT, Entry("observed", ana.project))
    ana.sync(peers("server"))
    ana.sync(replacement)
    assert replacement.state() == ana.state()


def test_a_teams_forget_spares_a_habits_evidence_in_other_projects(peers):
    server, ana = peers("server"), peers("ana")
    diary = projects.for_write(ana.ctx, "diary")
    ledger.record(ana.ctx, HABIT, Entry("observed", ana.project), Entry("observed", diary))
    ana.sync(server)
    forgetting.forget(server.ctx, lessons.find(server.ctx, HABIT))
    assert ana.sync(server)["forgotten"] == 1
    assert lessons.find(ana.ctx, HABIT).projects == [diary]


def test_linking_again_after_forgetting_the_project_fetches_the_teams_lessons_and_erases_none(peers):
    server, ana = peers("server"), peers("ana")
    ledger.record(ana.ctx, HABIT, Entry("observed", ana.project))
    ana.sync(server)
    forgetting.forget_project(ana.ctx, ana.project)
    ana = peers("ana")
    ana.sync(server)
    assert [lesson.key for lesson in server.state()] == [HABIT.key]
    assert ana.state() == server.state()
    forgetting.forget(ana.ctx, lessons.find(ana.ctx, HABIT))
    peers("ana").sync(server)
    assert server.state() == []


def test_what_a_newcomer_forgot_before_joining_is_not_erased_for_the_team(peers, person):
    server = peers("server")
    ledger.record(server.ctx, HABIT, Entry("observed", server.project))
    with person("ana").context() as ctx:
        forgetting.forget(ctx, ledger.record(ctx, HABIT, Entry("observed", projects.for_write(ctx, "diary"))))
    ana = peers("ana")
    ana.sync(server)
    assert [lesson.key for lesson in server.state()] == [HABIT.key]
    assert ana.state() == server.state()


def test_two_repositories_of_one_name_stay_apart(peers):
    server = peers("server")
    ana, bo = (peers(name, Place("shop", remote=f"example.com/{name}/shop")) for name in ("ana", "bo"))
    ledger.record(ana.ctx, HABIT, Entry("observed", ana.project))
    assert (ana.sync(server)["sent"], bo.sync(server)["received"]) == (1, 0)


@pytest.mark.postgres
def test_a_write_that_began_first_and_commits_last_is_not_missed(machine, postgres_url, peers):
    machine.env["HARDWON_DB"] = postgres_url
    server, ana = peers("server"), peers("ana")
    ana.sync(server)
    later = Identity("habit", "seq:began->later")
    with machine.context() as slow, machine.context() as quick, ThreadPoolExecutor() as threads:
        with slow.db.write():
            ledger.record(slow, HABIT, Entry("observed", server.project))
            overtaking = threads.submit(ledger.record, quick, later, Entry("observed", server.project))
            syncing = threads.submit(ana.sync, server)
            time.sleep(0.3)
        overtaking.result()
        syncing.result()
    ana.sync(server)
    assert [lesson.key for lesson in ana.state()] == [later.key, HABIT.key]
