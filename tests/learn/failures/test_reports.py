"""Steps that an agent reports through a tool, on either database."""

from support.learning import NO_PYTEST

from hardwon.learn.failures import figures


def test_steps_that_an_agent_reports_in_words_are_mined_too(machine, shop):
    with machine.connect(shop.folder) as tools:

        def task(*steps):
            tid = tools.call("mem_start_task", task="Add tax")["tid"]
            return [tools.text("mem_record_step", tid=tid, **step) for step in steps]

        failure = {"action": "Ran `pytest a.py`", "result": NO_PYTEST, "ok": False}
        task(failure, {"action": "Read the README"}, {"action": "bin/test a.py", "tool": "terminal"})
        first, second = task(*[{"action": "pytest b.py", "result": NO_PYTEST, "ok": False}] * 2)
    assert "bin/test b.py" in first
    assert "bin/test" not in second


def test_a_sentence_is_never_passed_on_as_a_command(machine, shop):
    connect = {"action": "Tried to connect to the database"}
    with machine.connect(shop.folder) as tools:
        for cure in ("Started the tunnel", "make tunnel-up"):
            tid = tools.call("mem_start_task", task="Add tax")["tid"]
            for step in (connect | {"result": "connection refused", "ok": False}, {"action": cure}, connect):
                tools.call("mem_record_step", tid=tid, **step)
    assert [lesson.detail["command"] for lesson in shop.lessons()] == ["make tunnel-up"]


def test_a_failure_behind_a_pipe_is_found_in_a_loop_too(machine, shop):
    with machine.connect(shop.folder) as tools:
        tools.text("init_loop", session_id="tax", objective="Add tax")

        def log(action, result):
            return tools.text("log_step", session_id="tax", action=action, result=result, failed=False)

        log("pytest a.py | tail", NO_PYTEST)
        log("bin/test a.py", "1 passed")
        assert "`bin/test b.py`" in log("pytest b.py | tail", NO_PYTEST)


def test_tasks_are_briefed_with_the_traps_and_dead_ends_of_earlier_ones(machine, shop):
    steps = [
        {"action": "make test", "result": "Error: schema is stale", "ok": False},
        {"action": "make schema"},
        {"action": "make test"},
        {"action": "git push", "result": "fatal: Authentication failed", "ok": False},
    ]
    with machine.connect(shop.folder) as tools:
        for _ in range(2):
            tid = tools.call("mem_start_task", task="Add tax")["tid"]
            for step in steps:
                tools.call("mem_record_step", tid=tid, **step)
        briefing = tools.text("mem_get_briefing", d="Rename a column")
    assert "run `make schema`" in briefing
    assert "`git push` keeps failing" in briefing
    assert [habit.state for habit in shop.lessons("habit")] == ["active"]
    with machine.context(shop.folder) as ctx:
        assert figures.of_fixes(ctx, None)["helped"] == 1
