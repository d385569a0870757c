"""A command that the briefing names is explained, removed and corrected by its text."""

import re

import pytest
from support.learning import Project

pytestmark = pytest.mark.sqlite


@pytest.fixture
def shop(machine):
    shop = Project(machine)
    shop.play("npx vitest run", "npx vitest run --reporter=dot", "ruff check .")
    return shop


@pytest.mark.parametrize("command", ["why", "show"])
def test_it_leads_to_the_steps_in_which_it_passed(shop, invoke, command):
    done = invoke([command, "`npx vitest run`"], cwd=shop.folder)
    assert "All tests: `npx vitest run`" in done.stdout and "hardwon forget 'npx vitest run'" in done.stderr
    step = re.findall(r"^[\d-]{10}  (\w{12}) ", done.stdout, re.M)[-1]
    assert "npx vitest run" in invoke(["show", step], cwd=shop.folder).stdout


def test_it_is_removed_with_its_variants_until_it_passes_again(machine, shop, invoke):
    assert invoke("forget 'npx vitest run'", cwd=shop.folder).exit_code == 2
    assert "Only the user" in invoke("forget -y 'npx vitest run'", cwd=shop.folder, CLAUDECODE="1").stderr
    assert "Nothing has" in invoke("forget -y 'npx vitest run'", cwd=machine.repo("blog")).stderr
    assert "vitest" in shop.talk().briefing
    assert "no longer names" in invoke("forget -y 'npx vitest run'", cwd=shop.folder).stdout
    briefing = shop.talk().briefing
    assert "vitest" not in briefing and "ruff check ." in briefing
    shop.play("npx vitest run")
    assert "vitest" in shop.talk().briefing


def test_a_correction_takes_its_place(shop, invoke):
    for unfit in ("", "x" * 600):
        assert invoke(["edit", "npx vitest run", unfit], cwd=shop.folder).exit_code == 1
    assert invoke(["edit", "npx vitest run", "bun run test"], cwd=shop.folder).exit_code == 0
    (line,) = (line for line in shop.talk().briefing.splitlines() if "vitest" in line)
    assert "All tests: use `bun run test`, not `npx vitest run`." in line


@pytest.mark.parametrize(
    ("instruction", "is_contrary"),
    [
        ("Run the tests with bun test, not vitest", True),
        ("Don't use `npx vitest`.", True),
        ("Run the tests with vitest, not jest", False),
        ("Never use jest; vitest is quicker", False),
    ],
)
def test_an_instruction_against_it_says_how_to_remove_it(shop, invoke, instruction, is_contrary):
    said = invoke(["remember", instruction], cwd=shop.folder).stderr
    assert ("`hardwon forget 'npx vitest run'`" in said) == is_contrary and "ruff" not in said
