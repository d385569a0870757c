import json

MISSING = (
    "Traceback (most recent call last):\n  File \"/w/a.py\", line {}\nModuleNotFoundError: No module named 'pandas'"
)


def attempt(strategy="Try again"):
    return {"action": "pytest", "result": MISSING.format(3), "failed": True, "self_heal_strategy": strategy}


def test_a_repeat_is_called_out_and_then_refused_until_the_strategy_changes(loop):
    assert "tried" not in loop.fail("pytest", MISSING.format(1), "Try again")
    loop.log("ls")
    second = loop.fail("pytest", MISSING.format(2), "try  again.")
    assert "REPEAT" in second and "Step 1: pytest → ModuleNotFoundError" in second

    for _ in range(2):
        assert "report_blocker" in loop.refused("log_step", **attempt())
    changed = loop.do("log_step", **attempt("Install pandas"))
    assert changed.startswith("Logged step 4.") and "REPEAT" not in changed
    loop.refused("log_step", **attempt())
    steps = json.loads(loop.do("complete_loop"))["ctx"]["trace"]["steps"]
    assert [step["a"] for step in steps].count("pytest") == 6


def test_compaction_does_not_hide_a_repeat_but_a_blocker_or_a_pass_ends_it(loop):
    for reset in (lambda: loop.ask("Help?", "I installed it."), lambda: loop.log("pytest")):
        assert "REPEAT" not in loop.do("log_step", **attempt())
        loop.do("log_step", **attempt())
        loop.compact()
        loop.refused("log_step", **attempt())
        reset()
    assert "REPEAT" not in loop.do("log_step", **attempt())


def test_another_error_or_another_action_is_no_repeat(loop):
    for name in ("pandas", "numpy", "scipy"):
        assert "REPEAT" not in loop.fail("pytest", f"ModuleNotFoundError: No module named '{name}'", "Install it")
        assert "REPEAT" not in loop.fail(f"pytest {name}", MISSING.format(1), "Install it")


def test_what_healed_one_loop_reaches_briefings_and_the_next_failure_of_its_project(machine, start):
    with machine.connect(machine.repo("shop")) as shop, machine.connect(machine.repo("bank")) as bank:
        first = start("first", "Speed up the report tests", on=shop)
        first.fail("pytest tests/report", MISSING.format(1), "Run it in the project's environment")
        first.log("ls .venv")
        first.log("uv run pytest tests/report")
        first.log("git commit -m done")

        (correction,) = shop.call("mem_get_briefing", d="Fix the report tests under pytest")["cor"]
        assert "project's environment" in str(correction) and "uv run pytest" in str(correction)
        second = start("second", on=shop)
        assert "uv run pytest" in second.fail("python etl.py", MISSING.format(9), "Look around")
        advice = second.do("get_tool_suggestions")
        assert "python etl.py" in advice and "Look around" in advice and "uv run pytest" in advice
        assert "uv run" not in second.fail("node a.js", "Error: No module named 'left-pad'", "Look around")
        assert "From memory" not in second.fail("git push", "fatal: Authentication failed", "Ask")
        assert "uv run" not in start("third", on=bank).fail("python etl.py", MISSING.format(9), "Look around")


def test_a_dangerous_fix_is_not_passed_on(start):
    first = start("first")
    first.fail("git push", "! [rejected] main -> main (non-fast-forward)", "Overwrite it")
    first.log("git push --force")
    assert "--force" not in start("second").fail("git push", "! [rejected] main -> main (non-fast-forward)", "Look")


def test_suggestions_without_a_loop_are_general(tools):
    assert "another route" in tools.text("get_tool_suggestions")


def test_a_lesson_that_an_agent_stated_comes_with_its_error(loop, tools):
    tid = tools.call("mem_start_task", d="Run the integration tests")["tid"]
    wrong, cause = "Ran the tests with the database down", "connect ECONNREFUSED on port 5432"
    tools.call("mem_record_correction", tid=tid, wrong=wrong, fix="Run make db-up first", cause=cause)
    assert "make db-up" in loop.fail("npm test", "Error: connect ECONNREFUSED 127.0.0.1:5432", "Look at the config")


def test_a_remedy_after_which_the_failure_returns_is_withdrawn(start):
    first, error = start("first"), "the upload was turned away"
    first.fail("Upload the report", error, "Clear the cache")
    first.log("Cleared the cache")
    assert "From memory" not in first.fail("Upload the report", error, "Switch to the v2 endpoint")
    first.log("Upload the report")

    advice = start("second").fail("Upload the report", error, "Look")
    assert f'If "Upload the report" fails with "{error}": Switch to the v2 endpoint' in advice
    assert "cache" not in advice
