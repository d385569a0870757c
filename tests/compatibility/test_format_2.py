"""What format 2 added opens whole, from a store, an archive and a repository's shared files. See depot.py."""

import gzip
import json
import os
import shlex
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
from compatibility import depot
from compatibility.surface import PLACES
from compatibility.test_released import HERE, install, query
from support.checks import Agent
from support.filled import contents, take

from hardwon.model import clock as the_clock
from hardwon.store import reindex
from hardwon.store.context import Context
from hardwon.store.opening import open_sqlite

FROZEN = HERE / "format-2"
NEW_TABLES = (
    *("notices", "running_conversations", "running_commands", "passages", "passage_files", "passage_backlog", "told"),
    *("command_runs", "prior_failures", "context_added", "unread_commands"),
)


@pytest.fixture
def clone(machine, clock):
    """A new clone of the depot, an hour after it was frozen."""
    the_clock.fix(json.loads((FROZEN / "ids.json").read_text())["time"] + the_clock.HOUR)
    return machine.repo("depot", depot.REMOTE)


def approve_all(machine, clone):
    for rule in machine.json("rules", cwd=clone):
        machine.run("review", "--approve", rule["id"], cwd=clone)


def assert_answers(machine, clone):
    answers = {
        "Why were the labels blank?": "the thermal printer has no fonts",
        "What does the printer's driver drop?": "every font that is not embedded",
        "Why is a pallet limited to 40 boxes?": "forklift tips over",
        "Where are the scales read?": "dock/scales.py",
        "When is each box weighed?": "at the dock",
    }
    with machine.connect(cwd=clone) as tools:
        for question, answer in answers.items():
            assert answer in tools.text("ask", question=question)


def assert_checks_and_fixes(machine, clone):
    agent = Agent(machine, clone)
    briefing = agent.start()
    assert "Leave the changelog alone" in briefing
    agent.prompt("Work on the crates.")
    assert [agent.may_run("git push --force") for _ in range(2)] == [False, False]
    assert not agent.may_edit("CHANGELOG.md") and not agent.may_edit("crates.py", new="breakpoint()")
    assert agent.may_edit("crates.py") and agent.may_run("git push")
    agent.edit("plans/crates.md")
    assert not agent.may_run("git add -A && git commit -m Crates")
    assert "make verify" in agent.ask("Bash", {"command": "gh pr create"})
    assert "notes/*.md" in agent.ask("Bash", {"command": "make release"})
    assert "Quote every name" in agent.tool("Read", {"file_path": str(clone / "db/crates.sql")}, {})
    assert "make schema" in agent.run("make", depot.STALE_SCHEMA, exit_code=2)
    return briefing


@pytest.mark.sqlite
def test_opening_the_store_keeps_every_row_of_every_table(machine, tmp_path):
    (frozen := tmp_path / "frozen.db").write_bytes(gzip.decompress((FROZEN / "memory.db.gz").read_bytes()))
    with closing(open_sqlite(str(install(machine, 2)))) as db, closing(sqlite3.connect(frozen)) as before:
        assert reindex.is_sound(Context(db, machine.settings))
        now, before.row_factory = contents(db), sqlite3.Row
        for table in (*NEW_TABLES, "steps", "evidence"):
            rows = [dict(row) for row in before.execute(f"SELECT * FROM {table}")]
            assert rows, table
            kept = [{column: row[column] for column in rows[0]} for row in now[table]]
            assert [row for row in rows if row not in kept] == []
    assert len(query(frozen, "SELECT DISTINCT kind FROM lessons")) == 9
    assert len(query(frozen, "SELECT DISTINCT kind FROM passages")) == 8


@pytest.mark.sqlite
def test_the_store_answers_checks_and_briefs(machine, clone):
    install(machine, 2)
    assert_answers(machine, clone)
    briefing = assert_checks_and_fixes(machine, clone)
    assert "Label the crates in capitals" in briefing and "`pnpm install`" in briefing
    assert "python -m pytest <path>" in briefing


def test_the_archive_imports_whole_and_answers(machine, clone):
    take(machine, FROZEN / "archive.jsonl")
    assert_answers(machine, clone)
    machine.run("export", again := machine.home / "again.jsonl")
    frozen, kept = (_ids(path) for path in (FROZEN / "archive.jsonl", again))
    assert frozen - kept == set() != frozen


def _ids(archive):
    records = map(json.loads, archive.read_text(encoding="utf-8").splitlines()[1:-1])
    return {(record["table"], *map(record["row"].get, ("id", "trace", "step", "passage"))) for record in records}


@pytest.mark.slow
@pytest.mark.sqlite
@pytest.mark.parametrize("source", ["archive", "sync"])
def test_checks_from_another_store_work_once_approved(machine, clone, source):
    if source == "archive":
        take(machine, FROZEN / "archive.jsonl")
    else:
        shutil.copytree(FROZEN / "sync", clone / ".hardwon")
        machine.run("sync", "--accept", cwd=clone)
    assert Agent(machine, clone).may_run("git push --force")
    approve_all(machine, clone)
    assert_checks_and_fixes(machine, clone)


@pytest.mark.sqlite
@pytest.mark.skipif(os.name == "nt", reason="needs sh")
@pytest.mark.parametrize("line", (HERE / "hook-lines.txt").read_text().splitlines())
def test_a_hook_line_that_a_release_registered_still_records(machine, claude, line):
    for slot, path in PLACES.items():
        line = line.replace(slot, shlex.quote(path))
    payload = json.dumps(claude.payload("UserPromptSubmit", prompt="Count the crates"))
    done = subprocess.run(line, shell=True, input=payload, env=machine.env, capture_output=True, text=True)
    assert done.stderr == ""
    assert [step.action for step in claude.steps] == ["Count the crates"]
