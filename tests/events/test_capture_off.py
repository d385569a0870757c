"""A conversation that has been in an excluded folder is not recorded from then on."""

import pytest
from support.checks import CheckedProject
from support.hooks import Claude, learn, send, steps_of

pytestmark = pytest.mark.sqlite


@pytest.fixture
def acme(machine):
    machine.configure('capture_off = ["~/clients"]')
    return machine.repo("clients/acme")


def test_leaving_the_folder_does_not_switch_capture_on_and_earlier_steps_stay(machine, shop, claude, acme):
    claude.run("make")
    claude.folder = acme
    claude.prompt("Look at their contract")
    claude.folder = shop
    claude.prompt("Sum up the contract")
    claude.run("make report", "their figures")
    assert [step.action for step in claude.steps] == ["make"]
    other = Claude(machine, shop)
    other.run("make")
    assert other.steps


@pytest.mark.parametrize("tool", ["Bash", "Read"])
def test_reaching_into_the_folder_counts_as_being_there(claude, acme, tool):
    claude.tool(tool, {"command": "cd ~/clients/acme && make", "file_path": str(acme / "notes.md")}, {})
    claude.stop("Their notes say so.")
    assert claude.steps == []


def test_a_transcript_is_learned_only_up_to_the_folder(machine, shop, claude, acme):
    for minute, folder in enumerate((shop, acme, shop)):
        claude.folder = folder
        claude.write_call(f"make step{minute}", "ok", timestamp=f"2026-01-01T10:0{minute}:00Z")
    for _ in range(2):
        learn(machine, claude.transcript)
        assert [step.action for step in claude.steps] == ["make step0"]


@pytest.mark.parametrize("entry", ["~/clients", "acme"])
def test_any_of_an_editors_open_folders_counts(machine, shop, acme, entry):
    machine.configure(f'capture_off = ["{entry}"]')
    for roots in ([shop, acme], [shop]):
        payload = {"conversation_id": "c", "workspace_roots": list(map(str, roots)), "prompt": "Read the contract"}
        send(machine, "cursor", payload, "beforeSubmitPrompt")
    assert steps_of(machine, "c") == []


@pytest.mark.parametrize("entry", ["~/clients/*", "~/*/acme", "ac*"])
def test_a_star_stands_for_any_name_and_status_says_where_capture_is_off(machine, shop, acme, entry):
    machine.configure(f'capture_off = ["{entry}"]')
    there, here = Claude(machine, acme), Claude(machine, shop)
    there.run("make")
    here.run("make")
    assert not there.steps and here.steps
    assert "off here" in machine.run("status", cwd=acme).stdout
    assert not machine.json("status", cwd=shop)["capture"]["off_here"]


def test_the_persons_checks_still_apply_outside_the_folder(machine, acme):
    project = CheckedProject(machine)
    project.instruct(everywhere=True, never_run=["git push"])
    project.instruct("Test first.", before="git commit", run_first=["make test"], strict=True)
    agent = project.agent()
    agent.folder = acme
    assert agent.may_run("git push")
    agent.folder = project.folder
    assert [agent.may_run("git push"), agent.may_run("git push")] == [False, True]
    # Nothing is recorded that could show a pass, so even a strict check gives way.
    assert agent.may_run("git commit") or agent.may_run("git commit")
    assert [step.action for step in agent.steps] == ["Work on the cart."]
