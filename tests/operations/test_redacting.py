"""`doctor --redact` cleans up what a more lenient gate let through."""

import pytest
from support.secrets import made_up

from hardwon import kinds
from hardwon.events import spool
from hardwon.exchange.sync import journal
from hardwon.lessons import statements
from hardwon.model.events import Event
from hardwon.model.lessons import Entry
from hardwon.model.records import Step
from hardwon.operations import backups, redacting, sharing
from hardwon.parsing.secrets import MARK
from hardwon.store import gate, ledger, lessons, projects, reindex, sync, tables, traces

KEY = made_up(32, "0123456789abcdef")
COMMAND = f"OPENAI_KEY={KEY} pytest"


@pytest.fixture
def leaky(machine, shop, monkeypatch):
    """A store that was written with no redaction at all."""
    machine.run("sync", "--init", cwd=shop)
    with monkeypatch.context() as patch, machine.context(shop, "user") as ctx:
        patch.setattr(gate, "redact", lambda text, _hidden: text)
        patch.setattr(gate, "redact_strictly", lambda text, _hidden: text)
        project = projects.for_write(ctx)
        trace = traces.start(ctx, "task", project, "Mend the tests")
        for action, output in ((COMMAND, ""), ("make", f"refused {KEY}"), ("cat .env && make", "A=walrusginger")):
            traces.add_step(ctx, trace, Step(trace.id, action, "command", output=output, outcome="passed"))
        mined = Entry("observed", project, content={"text": f"Run `{COMMAND}`"}, origin="mined")
        ledger.record(ctx, kinds.FIX.identity(f"instead OPENAI_KEY={KEY}", project), mined)
        for key in (KEY, KEY[::-1]):
            identity, content = statements.pattern(project, f"Test with OPENAI_KEY={key} pytest")
            ledger.record(ctx, identity, Entry("observed", project, content=content))
        sharing.sync(ctx)
        sent = journal.read(ctx, project, 0, relay=False).position
        sync.add_link(ctx, sync.Link(project, "https://team.example.com", sent=sent))
        backup = backups.back_up(ctx)
    loops = machine.home / ".hardwon" / "loops"
    loops.mkdir(exist_ok=True)
    (loops / "old.md").write_bytes(f"# Notes\r\n\r\nRan {COMMAND}\r\n".encode())
    return backup


def everything(machine):
    with machine.context() as ctx:
        return str([row for table in tables.every().values() for row in tables.rows(ctx.db, table)])


def test_doctor_finds_secrets_and_shows_them_in_context_before_it_asks(machine, shop, leaky):
    [check] = [check for check in machine.json("doctor", status=None)["checks"] if check["topic"] == "secrets"]
    assert check["verdict"] == "warning" and "--redact" in check["remedy"]
    asked = machine.run("doctor", "--redact", cwd=shop, status=2)
    assert f"OPENAI_KEY={MARK}" in asked.stdout and "--yes" in asked.stderr
    assert leaky in asked.stdout and str(shop / ".hardwon" / "lessons") in asked.stdout
    assert "https://team.example.com" in asked.stdout
    assert KEY not in asked.stdout + asked.stderr
    assert KEY in everything(machine)


def test_redacting_leaves_no_copy_and_a_sound_store(machine, shop, leaky):
    report = machine.json("doctor", "--redact", "--yes", cwd=shop)
    assert len(report["lessons_to_forget"]) == 1
    home = machine.home / ".hardwon"
    files = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file() and str(path) != leaky)
    for value in (KEY, KEY[::-1], "walrusginger"):
        assert value.encode() not in files and value not in everything(machine)
    assert (home / "loops" / "old.md").read_bytes() == f"# Notes\r\n\r\nRan OPENAI_KEY={MARK} pytest\r\n".encode()
    with machine.context(shop) as ctx:
        assert reindex.is_sound(ctx)
        assert [lesson.text for lesson in lessons.select(ctx, None)] == [f"Test with OPENAI_KEY={MARK} pytest"]
        assert redacting.count(ctx, 60) == (0, True)


def test_spooled_events_are_redacted_and_stay_readable(ctx, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(gate, "redact", lambda text, _hidden: text)
        spool.put(ctx.settings.home, Event("step", conversation="c", kind="command", action=COMMAND))
    redacting.apply(ctx, redacting.plan(ctx))
    with spool.trying(ctx.settings.home, spool.waiting(ctx.settings.home)[0]) as event:
        assert event.action == f"OPENAI_KEY={MARK} pytest"


@pytest.mark.sqlite
def test_what_todays_gate_stored_needs_no_redacting(machine, claude):
    claude.prompt(f"The token is {KEY}")
    claude.run(COMMAND, "ok")
    claude.run("gh auth token", KEY)
    assert machine.run("doctor", "--redact").stdout == "No secrets were found in the store.\n"
