import json
import tomllib

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from hardwon.model import toml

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


PIECES = [
    "a",
    "b_2",
    " = ",
    "=",
    "\n",
    "\r\n",
    "# c",
    "true",
    "null",
    "1",
    "-0",
    "01",
    "1.5",
    '"x#"',
    '"\\/"',
    "[",
    "]",
    ",",
]


@given(st.lists(st.sampled_from(PIECES), max_size=5).map(lambda pieces: "a = " + "".join(pieces)))
@example('a = ["x", "é"]  # note\r\n\n# b = 1\nb = false')
@example("a = 1\na = 2")
def test_the_quick_reader_of_toml_agrees_with_the_full_one(text):
    try:
        expected = tomllib.loads(text)
    except ValueError:
        with pytest.raises(ValueError):
            toml.loads(text)
    else:
        assert toml.loads(text) == expected
