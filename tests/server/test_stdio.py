import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.wire import OPENING, tool_call

from hardwon.model import limits
from hardwon.store import heartbeat


def test_stdout_holds_only_answers_and_each_request_gets_one_before_the_server_exits(machine):
    requests = [
        tool_call(1, "mem_start_task", d="Half an emoji \ud83d and a NUL \0"),
        tool_call(2, "mem_start_task", d="x" * limits.REQUEST_BYTES),
        {"jsonrpc": "2.0", "id": 3, "method": "no/such-method"},
        {"jsonrpc": "2.0", "id": 4, "method": "resources/read", "params": {"uri": "memory://nothing"}},
    ]
    lines = [*map(json.dumps, OPENING + requests), "", "not JSON", json.dumps(tool_call(5, "mem_recall", q="x"))]
    done = machine.run("serve", input="\n".join(lines))
    replies = {reply["id"]: reply for reply in map(json.loads, done.stdout.splitlines())}
    assert set(replies) - {None} == set(range(6))
    assert "tid" in replies[1]["result"]["content"][0]["text"]
    assert "structuredContent" not in replies[1]["result"]
    assert "8,388,608 bytes" in replies[2]["error"]["message"]
    assert (replies[3]["error"]["code"], replies[4]["error"]["code"]) == (-32601, -32602)


def test_the_opening_of_the_instructions_stands_alone_and_names_only_offered_tools(machine):
    with machine.connect() as tools:
        opening = tools.client.instructions.partition("\n")[0]
    assert len(opening) <= 250 and "mem_get_briefing" in opening
    with machine.connect(tools="loop") as tools:
        assert "mem_" not in tools.client.instructions


def test_the_instructions_name_the_clients_whose_hooks_have_run_lately(machine):
    def instructions():
        return json.loads(machine.run("serve", input=json.dumps(OPENING[0])).stdout)["result"]["instructions"]

    assert "Hooks are on if" in instructions()
    for client in ("codex", "cursor"):
        heartbeat.note_event(machine.settings.home, client)
    os.utime(os.path.join(machine.settings.home, "last-event", "cursor"), (0, 0))
    assert "Hooks are on in codex." in instructions()


def test_annotations_say_which_tools_only_read_and_which_destroy(tools):
    hints = {
        tool.name: tool.annotations and tool.annotations.model_dump(by_alias=True, exclude_none=True)
        for tool in tools.request("list_tools").tools
    }
    assert sum(name.startswith("mem_") for name in hints) == 18
    assert hints["mem_recall"] == {"readOnlyHint": True}
    assert hints["mem_record_step"] == {"destructiveHint": False, "openWorldHint": False}
    assert hints["forget"] is None  # the protocol's default is destructive


@pytest.mark.slow
def test_eight_servers_on_one_new_store_lose_nothing(machine):
    def work(writer):
        with machine.serve() as tools:
            tid = tools.call("mem_start_task", d=f"Writer {writer}", j="shop")["tid"]
            for n in range(25):
                tools.call("mem_record_step", tid=tid, action=f"Step {n}")
            return tools.call("mem_store_entity", t="C", nm="Shared", j="shop", obs=[f"Seen by {writer}"])["id"]

    with ThreadPoolExecutor(8) as pool:
        (entity,) = set(pool.map(work, range(8)))
    with machine.connect() as tools:
        traces = json.loads(tools.read("memory://stats"))["traces"]
        assert (traces["total"], traces["avgStepsPerTrace"]) == (8, 25)
        assert len(tools.call("mem_get_entity", id=entity)["obs"]) == 8
    assert not (machine.data / "hardwon.log").exists()


@pytest.mark.sqlite
def test_a_server_that_outlives_an_upgrade_says_restart(machine, tools):
    tools.call("mem_start_task", d="Before")
    with machine.context() as ctx:
        ctx.db.set_schema_version(ctx.db.schema_version() + 1)
    assert "Restart" in tools.error("mem_start_task", d="After")


def test_a_server_whose_files_were_replaced_asks_to_be_restarted(tools, monkeypatch):
    def answer(*_):
        import hardwon.renamed_by_an_upgrade  # noqa: F401

    monkeypatch.setattr("hardwon.operations.asking.answer", answer)
    assert "restart this client" in tools.error("ask", question="Why?")
