import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hardwon.operations import catalog
from hardwon.operations.arguments import fields


def test_arguments_are_taken_as_models_send_them(tools):
    tid = tools.call("mem_start_task", description="Work", j=None, wait_for_previous=True)["tid"]
    tools.call("mem_record_step", tid=tid, action="Run it", ok="false", result=404)
    committed = tools.call("mem_commit_synthesis", tid=tid, patterns='[{"d": "Retry it", "c": "0.85"}]', anti=None)
    assert tools.call("mem_get_entity", id=committed["ids"][0])["meta"]["c"] == 85
    assert tools.call("mem_end_task", tid=tid)["ctx"]["trace"]["steps"] == [
        {"a": "Run it", "ok": False, "result": "404"}
    ]
    entity = tools.call("mem_store_entity", t="Solution", nm="Retry", obs="One fact")["id"]
    assert tools.call("mem_get_entity", id=entity)["obs"][0]["x"] == "One fact"
    assert tools.call("mem_recall", q="retry", n="1")["n"] == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"nm": " "}, "nm is required"),
        ({"t": "thing"}, "t must be one of T (task), P (pattern)"),
        ({"nm": ["a"]}, "nm must be text of at most 20,000 characters"),
        ({"d": "x" * 20_001}, "d must be text of at most 20,000 characters; got 20,001 characters"),
        ({"obs": ["x"] * 1001}, "obs must be a list of 0 to 1,000 items"),
        ({"obs": ["fine", {}]}, "obs[1] must be text of at most 20,000 characters; got an object"),
        ({"nm": True}, "got true"),
        ({"obs": '["cut off'}, "obs must be a list"),
    ],
)
def test_a_bad_argument_is_named_with_what_would_do_and_changes_nothing(tools, arguments, message):
    assert message in tools.error("mem_store_entity", **{"t": "C", "nm": "Parser"} | arguments)
    assert tools.call("mem_query_graph")["n"] == 0


def test_an_unknown_tool_is_a_tool_error(tools):
    assert "mem_recall" in tools.error("mem_remember")


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(max_size=20),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["d", "id", "c", "sec", "x"]), inner),
    max_leaves=5,
)
TOOLS = catalog.load().tools


@settings(max_examples=150)
@given(data=st.data())
def test_no_arguments_make_a_tool_fail_unexpectedly(machine, tools, data):
    tool = TOOLS[data.draw(st.sampled_from(sorted(TOOLS)))]
    values = st.text(min_size=1, max_size=20) | JSON
    arguments = data.draw(st.fixed_dictionaries({}, optional={field.name: values for field in fields(tool.function)}))
    tools.request("call_tool", tool.name, arguments)
    log = machine.data / "hardwon.log"
    assert not log.exists(), json.loads(log.read_text().splitlines()[0])
