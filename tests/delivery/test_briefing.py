"""What earns a line in the briefing, in which order, and how a person sees it."""

import re

import pytest
from support.hooks import Claude
from support.learning import Project

from hardwon.model.lessons import Entry, Identity
from hardwon.store import ledger

pytestmark = pytest.mark.sqlite


@pytest.fixture
def shop(machine):
    return Project(machine)


def add_rules(machine, count):
    with machine.context() as ctx:
        for n in range(count):
            content = {"text": f"Rule number {n} is a sentence of some length, which says how to do thing {n} well"}
            ledger.record(ctx, Identity("habit", f"pref:rule-{n}"), *[Entry("observed", content=content)] * 10)


def test_the_order_is_instructions_rules_commands_work_and_traps(shop, machine):
    machine.git(shop.folder, "switch", "-c", "tax")
    add_rules(machine, 1)
    shop.meet_trap(2)
    claude = shop.talk()
    claude.prompt("remember: write British spelling")
    claude.prompt("Add tax to the cart")
    shop.step(claude, "edit cart.py")
    told = shop.talk().briefing
    places = [told.index(mark) for mark in ("British", "Rule number 0", "Commands that", "Goal:", "Known errors")]
    assert places == sorted(places)


def test_it_says_how_many_rules_were_left_out_and_how_to_get_them(shop, machine):
    add_rules(machine, 60)
    told = shop.talk().briefing
    assert len(told) <= 2_000 and "`hardwon brief --all`" in told
    assert told.count("Rule number") + int(re.search(r"(\d+) rules", told)[1]) == 60
    everything = machine.run("brief", "--all", cwd=shop.folder).stdout
    assert everything.count("Rule number") == 60 and "Not shown" not in everything


def test_brief_shows_exactly_what_the_next_conversation_is_told_and_records_nothing(shop, machine):
    machine.git(shop.folder, "switch", "-c", "tax")
    shop.meet_trap(2)
    shop.play("edit cart.py", "make lint").prompt("remember: write British spelling")
    before = shop.ledger(shop.lessons()[0])
    shown, data = machine.run("brief", cwd=shop.folder).stdout, machine.json("brief", cwd=shop.folder)
    assert shop.ledger(shop.lessons()[0]) == before
    assert shown == shop.talk().briefing + "\n" == data["text"] + "\n"
    assert "make lint" in [one["command"] for one in data["commands"]]


def test_status_counts_the_characters_that_the_hooks_add(shop, machine):
    shop.play("make test")
    said = len(shop.talk().briefing) + len(shop.talk().briefing)
    assert said and f"{said} characters a day" in machine.run("status", cwd=shop.folder).stdout


@pytest.mark.parametrize(
    ("edited", "finding", "is_told"),
    [
        ("src/a.py", "src/a.py:1:8: F401 `os` imported but unused", True),
        ("src/b.py", "src/a.py:1:8: F401 `os` imported but unused", False),
        ("web/a.js", "/ci/web/a.js\n  1:7  error  Unexpected var  no-var", True),
        ("a.ts", "a.ts(1,2): error TS2307: Cannot find module 'x'.", False),
        ("src/a.rs", "error[E0599]: no method named `x` found\n --> src/a.rs:1:2", False),
        ("A.cs", "A.cs(1,2): error CS0103: The name 'x' does not exist", False),
        ("a.py", "a.py:1: error: Incompatible types  [assignment]", False),
    ],
)
def test_only_style_rules_that_the_agents_own_edits_broke_are_named(shop, edited, finding, is_told):
    for _ in range(2):
        shop.play(f"edit {edited}", ("make lint", finding))
    assert ("Lint rules" in shop.talk().briefing) == is_told


def test_a_conversation_in_a_submodule_has_the_parents_instructions(shop, machine):
    shop.talk().prompt("remember: write British spelling")
    library = machine.repo("library")
    machine.git(shop.folder, "-c", "protocol.file.allow=always", "submodule", "add", library, "vendor/library")
    assert "British spelling" in Claude(machine, shop.folder / "vendor/library").start()
    assert "British spelling" in machine.run("brief", cwd=shop.folder / "vendor/library").stdout
    assert Claude(machine, machine.repo("shop/unrelated")).start() == ""


def test_a_subagent_gets_instructions_commands_and_traps_in_800_characters(shop, machine):
    machine.git(shop.folder, "switch", "-c", "tax")
    shop.meet_trap(2)
    claude = shop.play("edit cart.py", "make test")
    for n in range(20):
        claude.prompt(f"remember: keep to convention number {n} in all the code that you write")
    told = claude.send("SubagentStart", agent_id="explorer")
    assert len(told) <= 800 and "cart.py" not in told
    assert all(part in told for part in ("convention number", "`make test`", "Known errors", "Not shown"))
    assert machine.run("brief", "--subagent", cwd=shop.folder).stdout == told + "\n"
