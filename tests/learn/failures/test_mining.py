"""What one conversation got past, the next is told."""

import pytest
from support.learning import NO_PYTEST, Project
from support.mistakes import FIXED, NO_TABLE, NO_UPSTREAM, NOT_FIXED

pytestmark = pytest.mark.sqlite


@pytest.mark.parametrize("case", FIXED)
def test_the_next_conversation_is_told_the_fix_with_its_own_operands(shop, case):
    failing, output, recovery, again, proposal = FIXED[case]
    first = shop.play((failing, output, 0 if "|" in failing else 1), *recovery)
    assert not any(first.said)
    [hint] = shop.play((again, output, 0 if "|" in again else 1)).said
    assert f"`{proposal}`" in hint
    assert "worked once" in hint
    assert len(hint) <= 400


def test_a_fixer_is_run_first_and_so_outlasts_a_check_that_passes(shop):
    check = "npx prettier --check ."
    shop.play((check, "[warn] Code style issues found in the above file."), "npx prettier --write .", check)
    [hint] = shop.play((check, "[warn] Code style issues found in 2 files.")).said
    assert "run `npx prettier --write .`, then retry" in hint


def test_a_guessed_test_file_gets_its_shorter_real_name(shop):
    failure = ("pytest tests/test_configuration.py", "ERROR: file or directory not found: tests/test_configuration.py")
    shop.play(failure, "pytest tests/test_config.py")
    assert "`pytest tests/test_config.py`" in shop.play(failure).said[0]


def test_a_missing_search_tool_gets_a_stand_in(shop):
    shop.play(("rg a1 src/", "rg: command not found", 127), "ls", "grep -rn a1 src/")
    assert "`grep -rn b2 lib/`" in shop.play(("rg b2 lib/", "rg: command not found", 127)).said[0]


def test_a_query_for_what_is_not_there_teaches_nothing(shop):
    shop.play(("git show v2", "fatal: ambiguous argument 'v2': unknown revision"), "git tag v2", "git show v2")
    assert not shop.lessons()


def test_a_stand_in_is_run_instead_and_not_first(shop):
    failure = ("gradle test", "bash: gradle: command not found", 127)
    shop.play(failure, "./gradlew test")
    assert "run `./gradlew test` instead." in shop.play(failure).said[0]


def test_a_permission_given_to_one_script_is_no_fix_for_another(shop):
    shop.play(("./a.sh", "bash: ./a.sh: Permission denied", 126), "chmod +x a.sh", "./a.sh")
    assert shop.play(("./b.sh", "bash: ./b.sh: Permission denied", 126)).said == [""]


def test_a_fix_for_one_branch_names_the_branch_now_in_use(shop):
    shop.play(("git push", NO_UPSTREAM.format("cart")), "git push -u origin cart")
    assert "`git push -u origin fix/tax`" in shop.play(("git push", NO_UPSTREAM.format("fix/tax"))).said[0]


@pytest.mark.parametrize("case", NOT_FIXED)
def test_what_was_not_seen_to_cure_the_error_is_no_fix(shop, case):
    shop.play(*NOT_FIXED[case])
    assert shop.lessons() == []


def test_a_failure_pairs_only_with_steps_of_its_own_agent(shop):
    claude = shop.talk()
    claude.run("pytest a.py", NO_PYTEST, 127, agent_id="one")
    claude.run("bin/test a.py", agent_id="two")
    assert shop.lessons() == []
    claude.run("bin/test a.py", agent_id="one")
    assert len(shop.lessons()) == 1


def test_a_fix_reaches_another_project_once_it_has_worked_in_two(shop, machine):
    third = Project(machine, "third")
    failure = ("python a.py", "python: command not found")
    for project, told in ((shop, False), (shop, False), (Project(machine, "blog"), True)):
        project.play(failure, "python3 a.py")
        assert ("python3 a.py" in third.play(failure).said[0]) == told


def test_a_workflow_is_held_until_leaving_a_step_out_is_seen_to_fail(shop):
    for _ in range(2):
        shop.play("edit schema.sql", "make generate", "git add -A", "make migrate", "make test", "git commit -m x")
    [habit] = shop.lessons("habit")
    assert (habit.key, habit.confidence, habit.state) == ("seq:make generate->make migrate->make test", 2, "held")
    shop.play("make generate", ("make test", NO_TABLE), "make migrate", "make test")
    assert shop.lessons("habit")[0].state == "active"
