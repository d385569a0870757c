"""What a command prints is true of what will happen, and names the way on."""

import pytest
from support.hooks import Claude
from support.learning import NO_PYTEST, Project

pytestmark = pytest.mark.sqlite


@pytest.fixture
def shop(machine):
    return Project(machine)


@pytest.fixture
def run(invoke, shop):
    return lambda line: invoke(line, cwd=shop.folder).output


@pytest.fixture
def fix(shop):
    shop.meet_trap()
    return shop.lessons()[0].id


def test_a_withheld_fix_names_its_way_back_and_guards_nothing(run, fix):
    way_back = f"`hardwon review --approve {fix}` brings it back"
    for line in ("feedback {} --not-helpful", "feedback {} --helpful", "why {}", "guard {}", "show {}"):
        said = run(line.format(fix))
        assert way_back in said and "Below" not in said
    assert "stops nothing" in run(f"guard {fix}") and "stops nothing" in run(f"show {fix}")
    assert "0 in use, 1 withheld" in run("status")
    run(f"review --approve {fix}")
    assert "stops nothing" not in run(f"guard {fix}") + run(f"show {fix}")


def test_a_reworded_fix_is_told_as_a_sentence(run, shop, fix):
    run(["edit", fix, "Use bin/test"])
    assert "Use bin/test. This has worked" in shop.play(("pytest tests/test_cart.py", NO_PYTEST, 127)).said[0]


def test_a_guard_names_the_command_as_it_was_typed(run, shop):
    shop.play(("bun run typecheck", "bash: tsc: command not found", 127), "bun install", "bun run typecheck")
    run(["guard", shop.lessons()[0].id])
    assert "Declines `bun run typecheck`" in run("rules")


def test_an_instruction_without_a_check_says_so_at_once(run):
    assert "no check" in run("remember 'Never commit on main'")
    assert "no check" not in run("remember 'Never push' --never-run 'git push'")


def test_a_check_for_a_branch_that_is_not_there_is_pointed_out(machine, run, shop):
    machine.git(shop.folder, "branch", "-m", "master")
    said = run("remember 'Use a branch' --never-run 'git commit' --on-branch main")
    assert "no branch `main`" in said and "--on-branch master" in said and "no branch `main`" in run("rules")
    assert "no branch `trunk`" in run("edit 'Use a branch' --on-branch trunk")
    assert "no branch" not in run("edit 'Use a branch' --on-branch 'mas*'") + run("rules")


@pytest.mark.parametrize("setting", ["capture = false", 'capture_off = ["shop"]'])
def test_with_capture_off_nothing_seems_to_be_in_force(machine, run, setting):
    run("remember 'Never push' --never-run 'git push'")
    assert "Capture is off" not in run("rules") + run("brief")
    machine.configure(setting)
    assert "enforce no check" in run("") and "Capture is off" in run("rules") and "Capture is off" in run("brief")


def test_a_misspelt_setting_is_named(machine, run):
    machine.configure("captur = false")
    for line in ("", "status", ""):
        assert "correct `captur`" in run(line) and "Did you mean `capture`?" in run(line)


def test_it_knows_whether_a_client_is_connected(machine, run, shop):
    machine.run("init", "--client", "claude-code", "--yes")
    shop.write(".claude/settings.json", "x")
    assert "hardwon init" not in run("") and "not set up" not in run("")
    shop.talk()
    assert "on; last heard" in run("status")
    assert ".claude.json, which holds only what hardwon put there" in machine.run("uninstall", "--yes").stdout
    for line in ("", "status"):
        assert "no coding agent is connected" in run(line) and "Next: run `hardwon init`" in run(line)
    (machine.home / ".claude.json").write_text("x")
    assert "Next: mend the settings of Claude Code" in run("") and ".claude.json" in run("")


def test_doctor_asks_for_no_set_up_that_a_project_never_had(run, shop):
    shop.write(".claude/settings.json", "x")
    said = run("doctor --client claude-code")
    assert "Fix the file." in said and "--scope project" not in said


def test_past_conversations_are_offered_once_and_their_instructions_can_be_read(machine, run, shop):
    past = Claude(machine, shop.folder)
    past.transcript = machine.home / ".claude/projects/shop/past.jsonl"
    past.transcript.parent.mkdir(parents=True)
    past.write("user", "From now on, always write the changelog in the past tense.")
    offer = "init --client claude-code --dry-run"
    assert "1 past transcript" in run(offer)
    report = run("learn")
    assert "`hardwon review --instructions`" in report and "/mcp__hardwon__enforce_rules" in report
    assert "past transcript" not in run(offer)
    assert "always write the changelog in the past tense" in run("review --instructions")
    past.write("user", "Thanks.")
    assert "1 past transcript" in run(offer)


@pytest.mark.parametrize("command", ["list", "suggest", "recall x", "review"])
def test_an_unknown_project_is_pointed_out_and_stops_no_script(invoke, command):
    unknown = invoke(f"{command} --project chkti")
    assert unknown.exit_code == 0 and "No project is named" in unknown.stderr


def test_a_slip_is_an_error_that_fits_the_terminal(invoke, run):
    assert "Did you mean ask?" in run("aks why")
    for line in ("init --client claude", "remember 'No x' --never-runn x"):
        refused = invoke(line, COLUMNS="80")
        assert refused.exit_code == 2 and max(map(len, refused.stderr.splitlines())) <= 80


def test_answering_no_changes_nothing_and_says_so(machine, run, shop):
    run("remember 'Use tabs'")
    assert "Nothing was changed." in machine.on_terminal("forget", "Use tabs", typed="n\n", cwd=shop.folder, status=1)
    assert "Use tabs" in run("rules")


def test_a_name_that_varies_in_an_error_is_listed_as_a_gap(run, shop):
    error = "ModuleNotFoundError: No module named 'yaml'"
    shop.play(("python3 -c 'import yaml'", error), "uv run python3 -c 'import yaml'")
    assert "No module named '…'" in run("list")


def test_counts_and_levels_say_what_they_mean(run, shop, fix):
    assert "becomes mature, and the `suggest` tool lists it" in run(f"why {fix}")
    for _ in range(3):
        shop.play(("pytest tests/test_cart.py", NO_PYTEST, 127))
    assert "in 3 conversations since its fix was learned" in run("status")
    report = run("init --client claude-code --yes")
    assert "in 4 conversations" in report and f"({fix}, seen 1 time)" in report
