"""When a lesson is said, what becomes of it, and when it stops being said."""

import pytest
from support.learning import NO_PYTEST

from hardwon.learn.failures import figures
from hardwon.lessons import review
from hardwon.parsing import signatures

pytestmark = pytest.mark.sqlite

TRAP = ("pytest tests/test_tax.py", NO_PYTEST, 127)
DENIED = ("git push", "git@example.com: Permission denied (publickey).\nfatal: Could not read from remote repository.")


def test_a_fix_is_said_once_to_each_agent_of_a_conversation(shop):
    shop.meet_trap()
    claude = shop.play(TRAP, TRAP)
    assert [bool(hint) for hint in claude.said] == [True, False]
    assert "bin/test" in claude.run(*TRAP, agent_id="helper")


def test_the_briefing_warns_of_a_trap_that_two_conversations_met(shop):
    shop.meet_trap()
    assert "Known errors" not in shop.play(TRAP).briefing
    assert "run `bin/test {args}` instead" in shop.talk().briefing


def test_a_trap_that_has_gone_quiet_leaves_the_briefing_but_is_still_hinted(shop):
    shop.meet_trap(2)
    briefings = [shop.play("ls").briefing for _ in range(14)]
    assert "run `bin/test" in briefings[11]
    assert "Known errors" not in briefings[-1]
    assert "bin/test" in shop.play(TRAP).said[0]


def test_the_briefing_names_the_five_rules_broken_most(shop):
    rules = ["errcheck", "wrapcheck", "gosec", "unused", "revive", "dupl"]
    for count in (6, 6, 5):
        findings = "\n".join(f"a.go:1:2: what {rule} says ({rule})" for rule in rules[:count])
        shop.play("edit a.go", ("make lint | tail", findings, 0))
    briefing = shop.talk().briefing
    assert all(f"{rule}: what {rule} says" in briefing for rule in rules[:5])
    assert "dupl" not in briefing


def test_the_third_identical_failure_brings_advice_to_change_course(shop):
    failure = ("make test", "ValueError: tax rate is negative")
    said = shop.play(failure, "edit tax.py", failure, "make seed", failure, failure).said
    assert [bool(hint) for hint in said] == [False, False, False, False, True, False]
    assert all(part in said[4] for part in ("tax.py", "`make seed`", "Change course"))


def test_a_success_ends_a_row_of_failures(shop):
    failure = ("make test", "ValueError: tax rate is negative")
    assert not any(shop.play(failure, failure, "make test", failure).said)


def test_a_dead_end_stays_on_this_machine_and_clears_at_the_first_success(shop):
    assert shop.play(DENIED).said == [""]
    assert "ask the user" in shop.play(DENIED).said[0]
    assert shop.lessons("dead_end")[0].audience == "machine"
    assert "`git push` keeps failing" in shop.play("git push").briefing
    claude = shop.play(DENIED)
    assert "keeps failing" not in claude.briefing + claude.said[0]


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("kubectl get pods", "error: You must be logged in to the server (Unauthorized)"),
        ("gh pr create", "To get started with GitHub CLI, please run:  gh auth login"),
        ("pip install x", "WARNING: Retrying: Temporary failure in name resolution\nERROR: No matching distribution"),
    ],
)
def test_an_obstacle_is_found_where_it_is_worded_as_advice_or_a_warning(shop, command, output):
    assert "Stop retrying" in shop.play((command, output), (command, output)).said[1]


def test_a_dead_end_clears_within_a_day(shop, clock):
    shop.play(DENIED, DENIED)
    clock.advance(hours=23)
    assert "keeps failing" in shop.talk().briefing
    clock.advance(hours=2)
    assert "keeps failing" not in shop.talk().briefing


def test_advice_that_is_followed_and_works_promotes_its_lesson(shop):
    shop.play(TRAP, "ls", "ls bin", "cat bin/test", "bin/test tests/test_tax.py")
    shop.meet_trap()
    shop.play(TRAP, "git status")
    shop.play("bin/test tests/test_cart.py")
    [lesson] = shop.lessons()
    assert lesson.confidence == 3
    with shop.machine.context(shop.folder) as ctx:
        seen, totals = figures.of_lesson(ctx, lesson), figures.of_fixes(ctx, None)
    expected = {"met": 3, "shown": 3, "followed": 2, "helped": 2, "refuted": 0, "recurred": 2}
    for found in (seen, totals):
        assert found.items() >= (expected | {"steps_before": 4, "steps_after": 1}).items()


def test_a_trap_that_is_met_again_is_no_failure_of_its_fix(shop):
    shop.meet_trap(4)
    status = shop.machine.json("status", cwd=shop.folder)
    assert (status["advice"]["failed"], status["fixes"]["refuted"], status["fixes"]["recurred"]) == (0, 0, 3)


def test_a_persons_approval_ends_the_doubt_about_a_fix(shop):
    failure = ("make test", "Error: schema is stale")
    shop.play(failure, "make schema", "make test")
    for _ in range(2):
        shop.play(failure, "make schema", failure)
    [lesson] = shop.lessons()
    assert not lesson.is_usable
    shop.machine.run("review", "--approve", lesson.id, cwd=shop.folder)
    assert "make schema" in shop.play(failure).said[0]


def test_a_fix_that_keeps_failing_is_withheld_and_then_retired(shop):
    failure = ("make test", "Error: schema is stale")
    shop.play(failure, "make schema", "make test")
    hints = [shop.play(failure, "make schema", failure).said[0] for _ in range(2)]
    assert "worked 1 of 2 times" in hints[1]
    assert "make schema" not in shop.talk().briefing
    assert shop.lessons()[0].state == "active"
    assert shop.play(failure).said == [""]
    assert shop.lessons()[0].state == "retired"


def test_a_fix_whose_script_has_gone_is_withheld_and_then_retired(shop):
    script = shop.write("bin/test")
    shop.meet_trap()
    script.unlink()
    assert shop.play(TRAP).said == [""]
    shop.write("bin/test")
    assert "bin/test" in shop.play(TRAP, "bin/test tests/test_tax.py").said[0]
    script.unlink()
    assert not any("bin/test" in shop.talk().briefing for _ in range(3))
    assert shop.lessons()[0].state == "retired"


def test_previewing_the_briefing_changes_no_fix(shop):
    script = shop.write("bin/test")
    shop.meet_trap(2)
    before = shop.lessons()
    script.unlink()
    assert "bin/test" not in shop.machine.run("brief", cwd=shop.folder).stdout
    assert shop.lessons() == before


def test_a_fix_whose_task_has_left_the_manifest_is_withheld(shop):
    failure = ("npm test", "Error: client is not generated")
    shop.write("package.json", '{"scripts": {"codegen": "x"}}')
    shop.play(failure, "npm run codegen", "npm test")
    shop.write("package.json", '{"scripts": {}}')
    assert shop.play(failure).said == [""]


def test_a_fix_whose_failing_command_now_passes_is_withheld_and_then_retired(shop):
    shop.meet_trap(2)
    briefings = [shop.play("pytest tests/test_tax.py").briefing for _ in range(3)]
    assert ["run `bin/test" in briefing for briefing in briefings] == [True, False, False]
    assert shop.lessons()[0].state == "retired"


def test_a_command_that_passes_only_after_an_activation_keeps_its_fix(shop):
    shop.meet_trap()
    shop.play("source .venv/bin/activate && pytest tests/test_cart.py")
    assert shop.lessons()[0].is_usable


def test_a_command_that_fails_only_sometimes_keeps_its_fix(shop):
    failure = ("git pull --rebase", "error: cannot pull with rebase: You have unstaged changes.")
    shop.play(failure, "git pull --rebase --autostash")
    shop.play("git pull --rebase")
    assert "--autostash" in shop.play(failure).said[0]
    for _ in range(3):
        shop.play("git pull --rebase")
    assert "--autostash" in shop.talk().briefing


def test_the_next_briefing_says_that_an_exported_lesson_has_retired(shop):
    shop.meet_trap(10)
    shop.machine.run("export-platform", "codex", "--write", cwd=shop.folder)
    for _ in range(3):
        shop.play("pytest")
    briefing = shop.talk().briefing
    assert all(part in briefing for part in ("No longer true", "bin/test", "AGENTS.md"))
    assert "No longer true" not in shop.talk().briefing


def test_better_masking_orphans_no_lesson(shop, monkeypatch):
    shop.meet_trap()
    monkeypatch.setattr(signatures, "VERSION", signatures.VERSION + 1)
    assert "bin/test" in shop.meet_trap().said[0]
    assert [lesson.confidence for lesson in shop.lessons()] == [2]


def test_the_person_is_told_once_of_a_trap_that_keeps_coming_back(shop):
    shop.write("CLAUDE.md", "# Shop\n\nRun `pytest` before each commit.\n")
    shop.meet_trap()
    messages = []
    for _ in range(5):
        claude = shop.play(TRAP)
        messages.append(claude.reply.get("systemMessage", ""))
    assert [bool(message) for message in messages] == [False, False, True, False, False]
    assert "CLAUDE.md:3: Run `pytest` before each commit." in messages[2]
    guard = f"hardwon guard {shop.lessons()[0].id}"
    assert guard in messages[2]
    assert guard in shop.machine.run("status", cwd=shop.folder).stdout


def refusal(claude, command):
    claude.send("PreToolUse", tool_name="Bash", tool_input={"command": command}, tool_use_id=command)
    decision = claude.reply.get("hookSpecificOutput", {})
    assert decision.get("permissionDecision", "deny") == "deny"
    assert "updatedInput" not in decision
    return decision.get("permissionDecisionReason", "")


def test_a_guard_declines_once_with_the_fix_and_lets_a_retry_through(shop):
    shop.machine.run("init", "--client", "claude-code", "--yes", cwd=shop.folder)
    shop.meet_trap()
    [lesson] = shop.lessons()
    assert not refusal(shop.talk(), "pytest a.py")

    shop.machine.run("guard", lesson.id, cwd=shop.folder)
    claude = shop.talk()
    elsewhere = (".venv/bin/pytest a.py", "source .venv/bin/activate && pytest a.py")
    for harmless in ("bin/test a.py", "grep pytest a.py", "uv run pytest", "pip install pytest", *elsewhere):
        assert not refusal(claude, harmless)
    assert "`bin/test a.py`" in refusal(claude, "cd . && pytest a.py")
    assert not refusal(claude, "cd . && pytest a.py")

    shop.machine.run("guard", lesson.id, "--off", cwd=shop.folder)
    assert not refusal(shop.talk(), "pytest a.py")


def test_a_guard_lets_a_command_through_once_what_it_needs_has_been_run(shop):
    shop.play(("make test", "Error: schema is stale"), "make schema", "make test")
    shop.machine.run("guard", shop.lessons()[0].id, cwd=shop.folder)
    assert not refusal(shop.play("make schema"), "make test")
    assert not refusal(shop.talk(), "make schema && make test")
    assert "`make schema`" in refusal(shop.talk(), "make test")


def test_the_fix_for_a_missing_interpreter_is_not_tied_to_one_script(shop):
    script = shop.write("try.py")
    shop.play(("python try.py", "python: command not found", 127), "python3 try.py")
    script.unlink()
    [lesson] = shop.lessons()
    assert "`python3 {args}`" in lesson.text
    shop.machine.run("guard", lesson.id, cwd=shop.folder)
    claude = shop.talk()
    assert "`python3 tools/other.py`" in refusal(claude, "python tools/other.py")
    claude.run("python3 tools/other.py")
    assert "helped" in shop.ledger(lesson)
    shop.play("python tools/other.py")
    assert not shop.lessons()[0].is_usable


def test_what_was_mined_once_and_lies_idle_is_not_put_up_for_review(shop, clock):
    shop.meet_trap()
    clock.advance(days=100)
    with shop.machine.context(shop.folder) as ctx:
        assert shop.lessons() and not review.stale(ctx, None)
