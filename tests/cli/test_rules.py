"""`hardwon rules`: seeing and changing instructions."""

import json

import pytest
from support.checks import CheckedProject


@pytest.fixture
def project(machine):
    return CheckedProject(machine)


@pytest.fixture
def rules(machine, project):
    return lambda *arguments, **options: machine.run("rules", *arguments, cwd=project.folder, **options)


def test_the_list_has_each_instruction_with_its_id_source_check_and_record(project, rules):
    assert "hardwon remember" in rules().stderr
    rule = project.instruct(f"Leave the changelog alone{', really' * 20}.", never_edit="CHANGELOG.md")
    project.instruct("Write British English.")
    project.agent().may_edit("CHANGELOG.md")
    listed = rules().stdout
    assert listed.startswith(f"{rule}  Leave the changelog alone")
    for words in ("From you", "Declines edits to `CHANGELOG.md`.", "kept 0, stopped 1, broken 0", "No check"):
        assert words in listed
    assert max(map(len, rules(env={"COLUMNS": "80"}).stdout.splitlines())) <= 80


def test_an_edit_changes_only_what_it_names_and_applies_at_once(project, rules):
    rule = project.instruct("Work on a branch.", quote="use a branch", never_run="git commit", on_branch="develop")
    agent = project.agent()
    agent.run("git commit -m a")
    edited = json.loads(rules("edit", rule, "--on-branch", "main", "--on-branch", "master", "--json").stdout)
    assert edited["check"] == {"never_run": "git commit", "on_branch": ["main", "master"]}
    assert "would have stopped 1 call in 1 of 1 recorded conversation" in edited["past"]
    rules("edit", rule, "--text", "Never commit.", "--on-branch", "")
    reason = agent.ask("Bash", {"command": "git switch -c a && git commit"})
    assert "Never commit." in reason
    assert "use a branch" not in reason
    rules("edit", rule, "--no-check")
    assert agent.may_run("git commit -m b")


def test_a_bad_edit_names_its_cause_and_changes_nothing(project, rules):
    rule = project.instruct("No prints.", never_write="print")
    refused = rules("edit", rule, "--text", "Other words.", "--never-write", "print(", status=1)
    assert "not a valid regular expression" in refused.stderr
    [kept] = json.loads(rules("--json").stdout)
    assert (kept["text"], kept["check"]) == ("No prints.", {"never_write": "print"})


def test_a_paused_instruction_is_neither_told_nor_enforced(project, rules):
    rule = project.instruct("Do not push.", never_run="git push")
    assert "Paused" in rules("pause", rule).stdout
    agent = project.agent()
    assert "Do not push." not in agent.start()
    assert agent.may_run("git push")
    rules("resume", rule)
    assert "Do not push." in project.agent().start()
    assert not agent.may_run("git push")
