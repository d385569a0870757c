"""A check from another store waits until it is accepted, however it arrives."""

import gzip
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from support.checks import Agent, CheckedProject


class Teammate(CheckedProject):
    def hardwon(self, *arguments):
        return self.machine.run(*arguments, cwd=self.folder).stdout

    def receive(self, other):
        other.hardwon("sync", "--init")
        shutil.copytree(other.folder / ".hardwon", self.folder / ".hardwon", dirs_exist_ok=True)
        self.hardwon("sync", "--accept")

    @property
    def rule(self):
        [rule] = json.loads(self.hardwon("rules", "--json"))
        return rule


def test_a_shared_check_is_held_until_accepted_and_again_when_it_changes(person):
    ann, bo = Teammate(person("ann")), Teammate(person("bo"))
    rule = ann.instruct("Do not push.", never_run="git push")
    ann.hardwon("rules", "share", rule)
    ann.hardwon("rules", "pause", rule)
    bo.receive(ann)
    assert bo.agent().may_run("git push")
    assert "Declines `git push`" in bo.hardwon("review")

    # Ann's change is older than Bo's approval, and reaches him after it.
    ann.hardwon("rules", "edit", rule, "--never-run", "git")
    bo.hardwon("review", "--approve", bo.rule["id"])
    assert not bo.agent().may_run("git push")
    bo.receive(ann)
    assert (bo.rule["state"], bo.rule["source"]["who"]) == ("held", "ann")
    assert bo.agent().may_run("git status")
    bo.hardwon("review", "--approve", bo.rule["id"])
    assert not bo.agent().may_run("git status")


@pytest.mark.slow
def test_a_remembered_instruction_is_shared_under_its_id_and_forgotten_by_all(person):
    ann, bo = Teammate(person("ann")), Teammate(person("bo"))
    ann.hardwon("remember", "Do not push.", "--never-run", "git push")
    rule = ann.rule["id"]
    ann.hardwon("rules", "share", rule)
    bo.receive(ann)
    assert (bo.rule["text"], bo.rule["check"], bo.rule["state"]) == ("Do not push.", {"never_run": "git push"}, "held")

    # Neither her own files nor saying it again make a second one.
    ann.hardwon("sync")
    ann.hardwon("remember", "Do not push.")
    assert ann.rule["id"] == rule and not ann.agent().may_run("git push")
    assert Agent(ann.machine, ann.machine.repo("blog")).may_run("git push")

    ann.hardwon("forget", rule, "--yes")
    bo.receive(ann)
    assert json.loads(ann.hardwon("rules", "--json")) == json.loads(bo.hardwon("rules", "--json")) == []


def test_an_imported_check_is_held_once(person, tmp_path):
    ann, bo = Teammate(person("ann")), Teammate(person("bo"))
    rule = ann.instruct("Do not push.", everywhere=True, never_run="git push")
    ann.agent().may_run("git push")
    archive = tmp_path / "ann.jsonl"
    ann.hardwon("export", archive)
    bo.hardwon("import", archive)
    assert bo.agent().may_run("git push")
    bo.hardwon("review", "--approve", rule)
    bo.hardwon("import", archive)
    assert not bo.agent().may_run("git push")


@pytest.mark.sqlite
def test_a_check_that_the_first_release_stored_unseen_is_held(machine):
    machine.data.mkdir()
    stored = Path(__file__).parents[1] / "compatibility/format-1/memory.db.gz"
    (machine.data / "memory.db").write_bytes(gzip.decompress(stored.read_bytes()))
    with closing(sqlite3.connect(machine.data / "memory.db")) as db, db:
        [(rule,)] = db.execute("SELECT id FROM lessons WHERE kind = 'preference'")
        check = '{"never_run":"git push"}'
        db.execute("UPDATE lessons SET detail = json_set(detail, '$.check', json(?)) WHERE id = ?", (check, rule))
        db.execute(
            "UPDATE evidence SET content = json_set(content, '$.check', json(?))"
            " WHERE lesson = ? AND kind = 'observed'",
            (check, rule),
        )
    assert rule in machine.run("review").stdout
    assert machine.json("doctor")["ok"]
    assert Agent(machine, Path("/home/dev/shop")).may_run("git push")
    machine.run("review", "--approve", rule)
    assert not Agent(machine, Path("/home/dev/shop")).may_run("git push")
