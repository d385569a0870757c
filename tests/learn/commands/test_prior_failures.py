"""Failures that were there before any edit."""

import pytest
from support.learning import Project

pytestmark = pytest.mark.sqlite

OLD = "FAILED tests/test_dates.py::test_leap - AssertionError\n1 failed, 11 passed"
NEW = "FAILED tests/test_cart.py::test_total - AssertionError\n"
SAID = "Already failing on main before any edit"


@pytest.fixture
def shop(machine):
    return Project(machine)


def on_a_branch(shop, *steps):
    shop.machine.git(shop.folder, "switch", "-C", "tax")
    shop.machine.git(shop.folder, "commit", "--allow-empty", "-m", "Start on tax")
    return shop.play("edit cart.py", *steps).said[1:]


@pytest.mark.parametrize(
    ("command", "before", "again", "name"),
    [
        ("pytest", OLD, OLD, "tests/test_dates.py::test_leap"),
        ("go test ./...", "--- FAIL: TestLeap (0.00s)", "--- FAIL: TestLeap (0.01s)", "TestLeap"),
        ("cargo test", "test dates::leap ... FAILED", "test dates::leap ... FAILED", "dates::leap"),
        ("npm test", "  ✕ leaps a year (3 ms)", "  ✕ leaps a year (5 ms)", "leaps a year"),
        ("mypy .", "old.py:3: error: Bad type  [misc]", "old.py:9: error: Bad type  [misc]", "old.py: error: Bad type"),
        ("ruff check .", "F401 Unused\n --> old.py:1:8", "F401 Unused\n --> old.py:2:8", "old.py: F401 Unused"),
    ],
)
def test_a_failure_from_before_any_edit_is_pointed_out_once(shop, command, before, again, name):
    assert shop.play((command, before)).said == [""]
    first, second = on_a_branch(shop, (command, again), (command, again))
    assert SAID in first and f'"{name}' in first and "not the cause" in first
    assert SAID not in second


def test_new_failures_beside_it_are_not_excused(shop):
    shop.play(("pytest", OLD))
    both, only_new = on_a_branch(shop, ("pytest", NEW + OLD), ("pytest -x", NEW + "1 failed"))
    assert "test_leap" in both and "test_total" not in both and "1 other failure" in both
    assert "not the cause" not in both and SAID not in only_new


def test_the_conversation_that_saw_it_first_is_reminded_after_its_edits(shop):
    said = shop.play(("pytest", OLD), "edit cart.py", ("pytest", OLD)).said
    assert [SAID in one for one in said] == [False, False, True]


@pytest.mark.parametrize("edit", ["edit cart.py", "sed -i s/a/b/ cart.py"])
def test_a_failure_after_an_edit_was_not_there_before(shop, edit):
    shop.play(edit, ("pytest", OLD))
    assert SAID not in on_a_branch(shop, ("pytest", OLD))[0]


def test_nor_was_one_beside_the_persons_uncommitted_changes(shop, machine):
    shop.write("cart.py")
    machine.git(shop.folder, "add", "cart.py")
    shop.play(("pytest", OLD))
    assert SAID not in on_a_branch(shop, ("pytest", OLD))[0]


def test_nor_one_on_a_branch_with_commits_of_its_own(shop):
    on_a_branch(shop)
    shop.play(("pytest", OLD))
    assert SAID not in shop.play("edit cart.py", ("pytest", OLD)).said[1]


@pytest.mark.parametrize(("passing", "is_mended"), [("pytest", True), ("pytest tests/test_cart.py", False)])
def test_it_is_dropped_once_it_passes_on_the_default_branch(shop, passing, is_mended):
    shop.play(("pytest", OLD))
    shop.play(passing)
    assert (SAID not in on_a_branch(shop, ("pytest", OLD))[0]) == is_mended


GO = "--- FAIL: TestLeap (0.00s)\n"


@pytest.mark.parametrize(
    ("command", "before", "now", "is_said"),
    [
        ("pytest", OLD, OLD.replace("AssertionError", "TypeError: bad operand"), False),
        ("pytest", "ERROR tests/a.py - KeyError: 'TZ'", "ERROR tests/a.py - SyntaxError: invalid syntax", False),
        ("pytest", "FAILED a.py::test_a - KeyError: 'TIMEZONE'", "FAILED a.py::test_a - KeyError: 'TI...", True),
        ("go test ./...", GO, GO + "panic: runtime error: invalid memory address or nil pointer dereference", False),
        ("go test ./...", GO + "panic: unknown time zone CET", GO + "panic: unknown time zone CET", True),
    ],
)
def test_a_test_that_now_fails_with_another_error_is_not_excused(shop, command, before, now, is_said):
    shop.play((command, before))
    assert (SAID in on_a_branch(shop, (command, now))[0]) == is_said


def test_nor_is_another_finding_in_the_same_file(shop):
    shop.play(("tsc --noEmit", "a.ts(3,1): error TS2304: Cannot find name 'tax'."))
    assert SAID not in on_a_branch(shop, ("tsc --noEmit", "a.ts(3,1): error TS2304: Cannot find name 'fee'."))[0]
