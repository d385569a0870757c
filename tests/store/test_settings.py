import json

import pytest

pytestmark = pytest.mark.sqlite


@pytest.mark.parametrize("value", ["soon", "-1", "nan"])
def test_a_bad_variable_stops_the_server_and_is_named(machine, value):
    done = machine.run("serve", env={"SELF_LEARNING_MCP_PROACTIVE_MIN": value}, status=1)
    assert "SELF_LEARNING_MCP_PROACTIVE_MIN must be a number" in done.stderr
    assert done.stdout == ""


def test_a_missing_original_database_becomes_the_store_and_stays_it(machine):
    env = {"SELF_LEARNING_MCP_DB": str(machine.home / "new" / "memory.db")}
    for _ in range(2):
        with machine.connect(env=env) as tools:
            tools.call("mem_start_task", d="Work")
            total = json.loads(tools.read("memory://stats"))["traces"]["total"]
    assert total == 2
    assert not (machine.data / "memory.db").exists()


def test_hardwon_db_wins(machine):
    ours, theirs = machine.home / "ours.db", machine.home / "theirs.db"
    with machine.connect(env={"HARDWON_DB": str(ours), "SELF_LEARNING_MCP_DB": str(theirs)}) as tools:
        tools.call("mem_start_task", d="Work")
    assert ours.exists() and not theirs.exists()
