"""What a handoff says of the goal, the checks and the files."""

import pytest
from support.hooks import Claude
from support.learning import Project

from hardwon.store import checkouts

pytestmark = pytest.mark.sqlite

TASK = "Add retries to the invoice uploader"
FAILED = "FAILED tests/test_upload.py::test_timeout\n1 failed, 11 passed"


@pytest.fixture
def shop(machine, monkeypatch):
    monkeypatch.setattr(checkouts, "PATIENCE_SECONDS", 60)  # the machine may be busy
    project = Project(machine)
    machine.git(project.folder, "switch", "-c", "retries")
    return project


def turn(shop, prompt, *steps, answer="The uploader now retries three times.", claude=None):
    claude = claude or shop.talk()
    claude.prompt(prompt)
    for step in steps:
        shop.step(claude, step)
    claude.stop(answer)
    return claude


def handoff(shop):
    """The lines of the next conversation's handoff, by their labels."""
    text = shop.talk().briefing.partition(" UTC:\n")[2]
    return dict(line.split(": ", 1) for line in text.splitlines() if ": " in line)


def test_a_side_question_changes_nothing(shop):
    turn(shop, TASK, *(f"edit src/{n}.py" for n in range(7)), ("pytest", FAILED))
    before = handoff(shop)
    turn(shop, "what time zone does the server use?", "grep -r TZ deploy", answer="UTC.")
    assert handoff(shop) == before and before["Goal"] == f'"{TASK}"' and before["Tests"] == "`pytest` failed"


def test_a_word_to_go_on_with_no_recorded_past_is_no_goal(shop):
    claude = turn(shop, "continue", "edit upload.py", answer="The upload is retried three times.")
    assert "Goal" not in handoff(shop) and "three times" in handoff(shop)["Agent said"]
    turn(shop, TASK, "edit backoff.py", claude=claude)
    assert handoff(shop)["Goal"] == f'"{TASK}"'


def test_the_goal_lasts_over_the_conversations_of_a_branch(shop):
    turn(shop, TASK, "edit upload.py")
    turn(shop, "continue", "edit backoff.py")
    assert handoff(shop)["Goal"] == f'"{TASK}"' and "Latest request" not in handoff(shop)
    turn(shop, "Also document the new settings", "edit README.md", answer="The README describes both settings.")
    told = handoff(shop)
    assert (told["Goal"], told["Latest request"]) == (f'"{TASK}"', '"Also document the new settings"')
    assert "both settings" in told["Agent said"] and "README.md, backoff.py, upload.py" in told.values()


def test_on_a_long_lived_branch_the_goal_is_the_last_task(shop, machine):
    machine.git(shop.folder, "switch", "-c", "develop")
    turn(shop, TASK, "edit upload.py")
    turn(shop, "Make the checkout button green", "edit button.css")
    assert handoff(shop)["Goal"] == '"Make the checkout button green"'


@pytest.mark.parametrize(
    ("request_", "nod"), [(TASK, "yes"), ("幫我在上傳失敗的時候自動重試", "好"), (TASK, "Fix 1-3")]
)
def test_a_word_to_go_ahead_is_not_the_goal(shop, request_, nod):
    claude = turn(shop, request_, answer="There are three ways to do it. Shall I start?")
    turn(shop, nod, "edit upload.py", claude=claude)
    assert handoff(shop)["Goal"] == f'"{request_}"'


def test_a_question_before_the_task_is_not_the_goal(shop):
    claude = turn(shop, "what time zone does the server use?", "date", answer="UTC.")
    turn(shop, TASK, "edit upload.py", claude=claude)
    assert handoff(shop)["Goal"] == f'"{TASK}"'


def test_work_that_is_moved_to_a_new_branch_brings_its_goal(shop, machine):
    machine.git(shop.folder, "switch", "main")
    claude = turn(shop, TASK, "edit upload.py")
    claude.prompt("put that on a branch")
    machine.git(shop.folder, "switch", "-c", "uploads")
    claude.run("git switch -c uploads && git commit -am Retry")
    assert handoff(shop)["Goal"] == f'"{TASK}"'


@pytest.mark.parametrize(
    "notice",
    [
        "<bash-notification>\n<shell-id>b1</shell-id>\n</bash-notification>\nRead the output file.",
        "<task-notification><status>completed</status></task-notification>\nRead the output file.",
    ],
)
def test_the_clients_notices_are_no_prompts(shop, notice):
    claude = turn(shop, TASK, "edit upload.py")
    turn(shop, notice, answer="The background job has finished.", claude=claude)
    assert [step.action for step in claude.steps if step.kind == "prompt"] == [TASK]
    assert "three times" in handoff(shop)["Agent said"]


@pytest.mark.parametrize(
    ("steps", "states"),
    [
        ([("pytest -q && git commit -m x", "12 passed\nnothing to commit")], {"Tests": "`pytest -q` passed"}),
        ([("ruff check . && git push", "All checks passed!\nrejected")], {"Lint": "`ruff check .` passed"}),
        ([("pytest", FAILED), "ruff check ."], {"Tests": "`pytest` failed", "Lint": "`ruff check .` passed"}),
        ([("pytest", FAILED), *(f"ls {n}" for n in range(41))], {"Tests": "`pytest` failed"}),
        ([("mypy . && pytest", FAILED)], {"Tests": "`pytest` failed", "Types": "`mypy .` passed"}),
        ([("mypy . && pytest", "a.py:1: error: Bad  [misc]")], {"Types": "`mypy .` failed"}),
        ([("pytest | tail -2", FAILED, 0)], {"Tests": "`pytest` failed"}),
        ([("bazel test //... | tail", "2 tests pass and 1 fails locally.", 0)], {"Tests": "`bazel test //...` failed"}),
        ([("pytest | grep cart", "cart.py 90%", 0)], {"Tests": "`pytest`, result not shown"}),
        ([("pytest", FAILED), "pytest a.py"], {"Tests": "`pytest` failed, then `pytest a.py` passed"}),
        ([("pytest a.py::test_b", FAILED), "uv run pytest a.py"], {"Tests": "`uv run pytest a.py` passed"}),
        ([("pytest", FAILED), "yarn test"], {"Tests": "`pytest` failed, then `yarn test` passed"}),
        (["pytest", "edit upload.py"], {"Tests": "`pytest` passed, but files changed since"}),
    ],
)
def test_each_kind_of_check_has_its_last_state(shop, steps, states):
    turn(shop, TASK, "edit upload.py", *steps)
    assert {kind: state for kind, state in handoff(shop).items() if kind in ("Tests", "Lint", "Types")} == states


def test_a_check_in_a_later_conversation_counts(shop):
    turn(shop, TASK, "edit upload.py", ("pytest", FAILED))
    turn(shop, "run the tests again", "pytest")
    assert handoff(shop)["Tests"] == "`pytest` passed"


def test_git_says_which_files_are_uncommitted(shop, machine):
    turn(shop, TASK, "edit upload.py", "edit backoff.py")
    shop.write("upload.py")
    shop.write("backoff.py")
    machine.git(shop.folder, "add", "upload.py")
    machine.git(shop.folder, "commit", "-m", "Retry")
    told = handoff(shop)
    assert (told["Uncommitted (1)"], told["Also edited (1)"]) == ("backoff.py", "upload.py")


def test_paths_start_at_the_repository_and_none_lies_outside(shop, machine):
    other = machine.home / "elsewhere"
    machine.git(shop.folder, "worktree", "add", "-b", "errand", other)
    edits = (f"edit {other}/src/upload.py", f"edit {machine.home}/.claude/plans/plan.md", "edit .worktrees/x/cart.py")
    turn(shop, f"Fix {shop.folder}/src/upload.py", *edits, answer=f"I changed {other}/src/upload.py as you asked.")
    told = shop.talk().briefing
    assert "cart.py, src/upload.py" in told and "Fix src/upload.py" in told and "changed src/upload.py" in told
    assert str(machine.home) not in told and "plan.md" not in told


def test_a_short_opening_sentence_of_the_answer_is_kept(shop):
    answer = "It still fails. The retries are in, and the timeout is now a setting."
    turn(shop, "Make the upload survive a slow network", "edit upload.py", answer=answer)
    assert handoff(shop)["Agent said"] == f'"{answer}"'


def test_no_sentence_is_cut(shop):
    sentences = [f"Requirement number {n} has to hold for every invoice." for n in range(40)]
    turn(shop, " ".join(sentences), "edit upload.py", answer="## Summary\n\nDone. " + " ".join(sentences[::-1]))
    told = handoff(shop)
    assert told["Goal"].startswith(f'"{sentences[0]}') and told["Agent said"].startswith(f'"Done. {sentences[-1]}')
    assert told["Goal"].endswith('invoice."') and told["Agent said"].endswith('invoice."')


def test_compaction_and_recap_have_the_same_text(shop, machine):
    claude = turn(shop, TASK, "edit upload.py", ("pytest", FAILED))
    [recap] = machine.json("recap", cwd=shop.folder)["branches"]
    assert recap["text"] in claude.start("compact") and recap["text"] in Claude(machine, shop.folder).start()
    assert recap["text"].partition("\n")[2] in machine.run("recap", cwd=shop.folder).stdout
    assert (recap["request"], recap["files"], recap["check_outcome"]) == (TASK, ["upload.py"], "failed")


def test_moving_files_is_work_too(shop):
    turn(shop, "Move the skills to where they are found", "git mv skills .agents/skills")
    assert handoff(shop)["Goal"] == '"Move the skills to where they are found"'


def test_on_the_default_branch_a_conversation_that_was_told_to_go_on_keeps_the_goal(shop, machine):
    machine.git(shop.folder, "switch", "main")
    turn(shop, TASK, "edit upload.py")
    turn(shop, "pick up where we left off in the last conversation", "edit backoff.py")
    assert f'Goal: "{TASK}"' in shop.talk().prompt("continue")
