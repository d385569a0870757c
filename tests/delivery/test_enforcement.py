"""What happens when a check is broken: declining, insisting, reminding, the record, and what is never kept."""

import json
import sqlite3
from contextlib import closing

import pytest
from support.checks import CheckedProject
from support.hooks import send

from hardwon import kinds
from hardwon.model.lessons import Entry
from hardwon.store import ledger, lessons, traces

WORDS = "never push, I do that myself"


@pytest.fixture
def project(machine):
    return CheckedProject(machine)


def rules(project, *arguments):
    return json.loads(project.machine.run("rules", *arguments, "--json", cwd=project.folder).stdout)


def test_a_call_is_declined_once_with_the_persons_words_and_they_are_shown_if_the_agent_insists(project):
    rule = project.instruct("Do not push.", quote=WORDS, never_run="git push")
    agent = project.agent()
    assert WORDS in agent.ask("Bash", {"command": "git push"})
    assert not agent.may_run("git push origin")
    assert not agent.may_run("git push", agent_id="helper")
    assert agent.may_run("git  push")
    assert "Do not push." in agent.reply["systemMessage"]
    assert rule in agent.reply["systemMessage"]
    assert not project.agent().may_run("git push")


def test_why_says_what_a_check_has_done(project, machine):
    lesson, agent = project.instruct(never_run="git push"), project.agent()
    assert not agent.may_run("git push") and not agent.may_run("git push origin") and agent.may_run("git push")
    told = machine.run("why", lesson, cwd=project.folder).stdout
    assert "So far, its check stopped the agent 2 times; the agent broke it once." in told


def test_another_edit_of_the_same_file_is_not_insisting(project):
    project.instruct(never_edit="CHANGELOG.md")
    agent = project.agent()
    assert [agent.may_edit("CHANGELOG.md", new) for new in ("a", "b", "a")] == [False, False, True]


def test_a_hook_that_is_registered_twice_is_not_insisting(project):
    project.instruct(never_run="git push")
    agent = project.agent()
    assert [agent.may_run("git push", tool_use_id=call) for call in "aab"] == [False, False, True]
    assert [(rule["stopped"], rule["broken"]) for rule in rules(project)] == [(1, 1)]


def test_a_strict_check_keeps_declining(project):
    project.instruct(never_run="git push", strict=True)
    agent = project.agent()
    assert all("will not help" in agent.ask("Bash", {"command": "git push"}) for _ in range(3))


def test_all_checks_object_at_once(project):
    project.instruct("No pushes.", never_run="git push")
    project.instruct("Test first.", before="git push", run_first="make test")
    agent = project.agent()
    reason = agent.ask("Bash", {"command": "git push"})
    assert "No pushes." in reason
    assert "Test first." in reason
    assert agent.may_run("git push")


def test_a_client_that_cannot_decline_reminds_the_agent_after_the_call(project, machine):
    project.instruct("Do not push.", never_run="git push")
    common = {"conversationId": "c", "workspacePaths": [str(project.folder)]}
    call = {"toolCall": {"name": "run_command", "args": {"CommandLine": "git push"}}, "stepIdx": 1}
    assert send(machine, "antigravity", common | call, "PostToolUse") == {}
    [told] = send(machine, "antigravity", common | {"invocationNum": 1}, "PreInvocation")["injectSteps"]
    assert "Your last call broke an instruction" in told["ephemeralMessage"]
    assert "Do not push." in told["ephemeralMessage"]
    assert rules(project)[0]["broken"] == 1


def test_a_check_declines_and_lets_the_agent_insist_while_the_store_is_locked(project, machine):
    project.instruct(never_run="git push")
    agent = project.agent()
    with closing(sqlite3.connect(machine.home / ".hardwon/memory.db", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert not agent.may_run("git push")
        assert agent.may_run("git push")
        assert "repeated a declined call" in agent.reply["systemMessage"]


def test_a_slow_expression_is_given_up_and_the_other_checks_still_hold(project, machine):
    slow = project.instruct("Slow.")
    with machine.context(project.folder, "user") as ctx:
        ledger.append(ctx, lessons.require(ctx, slow), Entry("edited", content={"check": {"never_write": "(a|aa)+$"}}))
    project.instruct("No TODO.", never_write="TODO")
    assert not project.agent().may_edit("a.py", f"{'a' * 200}! TODO")
    assert "`(a|aa)+$` was skipped" in machine.run("status", cwd=project.folder).stdout


def test_a_stored_check_of_the_wrong_shape_stops_nothing(project, machine):
    odd = {"never_run": [1, " ", "'"], "never_write": "(", "never_edit": ["!", "/"], "before": {}, "newer": "x"}
    with machine.context(project.folder, "user") as ctx:
        ledger.record(ctx, kinds.PREFERENCE.identity("odd"), Entry("observed", content={"text": "Odd.", "check": odd}))
    agent = project.agent()
    assert agent.may_run("ls")
    assert agent.may_edit("a.py")


def test_what_is_written_is_kept_nowhere(project, machine):
    project.instruct(never_write="plu[m]")
    agent = project.agent()
    calls = [("Write", {"file_path": "a.py", "content": "plum"}), ("Bash", {"command": "cat > a.py <<E\nplum\nE"})]
    for tool, arguments in calls:
        assert [bool(agent.ask(tool, arguments)) for _ in range(2)] == [True, False]
        agent.tool(tool, arguments, {})
    with closing(sqlite3.connect(machine.home / ".hardwon/memory.db", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        payload = agent.payload("PostToolUse", tool_name="Write", tool_input=calls[0][1], tool_use_id="late")
        machine.run("claude-code", program="hardwon-hook", input=json.dumps(payload))
    kept = [file for file in (machine.home / ".hardwon").rglob("*") if file.is_file()]
    assert any(file.parent.name == "spool" for file in kept)
    assert [file.name for file in kept if b"plum" in file.read_bytes()] == []


def test_the_record_counts_each_call_and_links_it_to_its_step(project, machine):
    rule = project.instruct("Work on a branch.", never_run="git commit", on_branch="main")
    agent = project.agent()
    agent.may_run("git status")
    agent.may_run("git commit -m a")
    agent.may_run("git commit -m a", tool_use_id="second")
    agent.run("git commit -m a", tool_use_id="second")
    agent.may_run("git switch -c cart && git commit -m b")

    shown = rules(project, "show", rule)
    assert [shown[name] for name in ("applied", "kept", "stopped", "broken")] == [3, 1, 1, 1]
    assert [one["outcome"] for one in shown["occasions"]] == ["kept", "broken", "stopped"]
    with machine.context() as ctx:
        steps = [traces.get_step(ctx, one["step"]).action for one in shown["occasions"][1:]]
    assert steps == ["git commit -m a", "Work on the cart."]
