import json
import re

import pytest
from mcp import MCPError

from hardwon.model.errors import HardwonError
from hardwon.operations.tools import loops
from hardwon.store import projects

TIME = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z"
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def test_a_loop_is_written_in_the_format_of_agent_loop(loop):
    assert re.match(r"Logged step 1\. \(Context size: 11 words\).*loop://task", loop.log("make build", "ok"))
    loop.compact("The parser streams.")
    loop.fail("make load", "No large fixture exists", "Ask for a sample")
    assert loop.do("report_blocker", reason="Where is a sample?").startswith("STATUS_BLOCKED: Where is a sample?")
    assert "resumed" in loop.do("resume_loop", user_input="Run make sample.")

    text = re.sub(TIME, "T", loop.read())
    assert text.startswith(
        "---\nsession_id: task\nstatus: IN_PROGRESS\ncurrent_step: 2\nlast_updated: 'T'\n"
        "self_heal_strategy: Ask for a sample\n---\n# Objective\nMake the upload handle large files.\n\n"
        "# System Instructions (Read Only)\n"
    )
    assert "\n\n# Active Context (Detailed)\nContext was compacted." in text
    assert text.endswith(
        "\n\n---\n**Step 2** [T]\n*Action:* make load\n*Result:* No large fixture exists\n"
        "*Outcome:* failed\n*Strategy:* Ask for a sample\n\n"
        "***\n**BLOCKER REPORTED:**\nWhere is a sample?\n***\n\n"
        "***\n**BLOCK RESOLVED (HUMAN INPUT):**\nRun make sample.\n***\n\n"
        "# Compacted History (Summarized)\n**Summary up to Step 1** [T]\nThe parser streams.\n"
    )


def test_a_strategy_leaves_the_front_matter_but_stays_with_its_step(loop):
    loop.fail("make", "no rule", "Use just:\n- it has the recipe")
    loop.log()
    assert "self_heal_strategy: " not in loop.read()
    assert "*Strategy:* Use just:\n- it has the recipe" in loop.read()


def test_refusals_are_errors_that_name_the_way_out(loop, tools):
    step = {"action": "a", "result": "r"}
    assert re.search("already exists.*loop://task", loop.refused("init_loop", objective="again"))
    assert re.search("not found.*init_loop", tools.error("log_step", session_id="other", failed=False, **step))
    assert "session_id" in tools.error("log_step", session_id=" ", failed=False, **step)
    assert re.match(
        "ERROR:.*self_heal_strategy", loop.refused("log_step", failed="true", self_heal_strategy=" ", **step)
    )
    assert "result" in loop.refused("log_step", action="a", failed=False)
    assert "context_summary" in loop.refused("compact_memory", context_summary="\x1b[0m ")
    assert "not blocked" in loop.refused("resume_loop", user_input="go")
    loop.do("report_blocker", reason="Which bucket?")
    assert re.search("(?s)BLOCKED.*Which bucket.*resume_loop", loop.refused("log_step", failed=True, **step))
    assert "BLOCKED" in loop.refused("compact_memory", context_summary="s")


def test_loops_are_resources_under_their_encoded_ids(start, tools):
    loop = start("csv/上传 100%")
    uri = "loop://csv%2F%E4%B8%8A%E4%BC%A0%20100%25"

    assert [item.uri for item in tools.request("list_resources").resources if item.uri.startswith("loop:")] == [uri]
    templates = tools.request("list_resource_templates").resource_templates
    assert "loop://{session_id}" in [template.uri_template for template in templates]
    assert tools.read(uri) == loop.read()
    with pytest.raises(MCPError, match="not found"):
        tools.read("loop://missing")


def test_secrets_and_huge_results_do_not_reach_the_notes(loop, machine):
    loop.fail(f"curl -H 'Authorization: Bearer {TOKEN}'", "head " + "x " * 400_000 + "tail", f"Use {TOKEN}")
    loop.ask(f"Is {TOKEN} right?", f"Take {TOKEN}")

    assert len(loop.read()) < 34_000 and "head" in loop.read() and "tail" in loop.read()
    assert not [file for file in machine.data.rglob("*") if file.is_file() and TOKEN.encode() in file.read_bytes()]
    assert "session_id" in loop.tools.error("init_loop", session_id=TOKEN, objective="x")


def test_completing_returns_what_ending_a_task_returns(loop, tools):
    loop.log("make build", "built")
    ended = json.loads(loop.do("complete_loop", summary="It streams now."))
    task = tools.call("mem_end_task", tid=tools.call("mem_start_task", d="Another")["tid"])

    assert ended.keys() == task.keys() and ended["ctx"].keys() == task["ctx"].keys()
    assert [step["a"] for step in ended["ctx"]["trace"]["steps"]] == ["make build"]
    assert (
        tools.call("mem_commit_synthesis", tid=ended["ctx"]["trace"]["tid"], patterns=["Stream rows"])["pat_new"] == 1
    )
    assert "status: COMPLETED" in loop.read() and "It streams now." in loop.read()
    assert json.loads(loop.do("complete_loop"))["stored"] is False
    assert "already ended" in loop.refused("complete_loop", outcome="failure")
    assert "marked COMPLETED" in loop.log()


def test_the_list_shows_status_project_and_open_questions(machine, start, clock):
    with machine.connect(machine.repo("shop")) as shop:
        start("given-up", on=shop).do("complete_loop", outcome="failure")
        clock.advance(minutes=1)
        waiting = start("waiting")
        waiting.ask("Old question?", "Answered.")
        waiting.do("report_blocker", reason="Which bucket?")

        listed = shop.call("list_loops")["loops"]
        assert [(row["session_id"], row["status"], row["project"], row.get("blockers")) for row in listed] == [
            ("waiting", "BLOCKED", "", ["Which bucket?"]),
            ("given-up", "FAILED", "shop", None),
        ]
        assert [row["session_id"] for row in shop.call("list_loops", project="shop")["loops"]] == ["given-up"]


def test_a_person_answers_completes_and_deletes_from_a_terminal(loop, machine, tools):
    loop.log("grind the zanzibar beans")
    loop.do("report_blocker", reason="Which bucket?")

    assert "task asks: Which bucket?" in machine.run("loop", "list").stdout
    machine.run("loop", "resume", "task", "Use", "staging")
    assert loop.log().startswith("Logged step 2.")
    machine.run("loop", "complete", "task", "--outcome", "partial")
    shown = machine.run("loop", "show", "task").stdout
    assert "Use staging" in shown and "status: COMPLETED" in shown
    machine.run("loop", "delete", "task")
    assert not loop.file.exists() and tools.call("list_loops")["loops"] == []
    assert tools.call("mem_recall", q="zanzibar")["n"] == 0


def test_a_remote_caller_has_loops_without_files_and_only_in_its_projects(machine):
    with machine.context() as local:
        remote = local._replace(remote=True)
        loops.init_loop(remote, "theirs", "Secret plans", "bank")
        loops.init_loop(remote, "ours", "Ship it", "shop")
        limited = remote._replace(allowed=(projects.for_read(remote, "shop"),))
        loops.log_step(limited, "ours", "make", "ok", False)

        assert "**Step 1**" in loops.read_loop(local, "ours")
        assert not list(machine.data.glob("loops*"))
        assert [row["session_id"] for row in loops.list_loops(limited)["loops"]] == ["ours"]
        for operation in (loops.read_loop, loops.complete_loop, loops.get_tool_suggestions, loops.delete_loop):
            with pytest.raises(HardwonError, match="not found"):
                operation(limited, "theirs")


@pytest.mark.sqlite
def test_a_remote_caller_cannot_reach_a_loop_file(loop, machine):
    with machine.context() as local:
        remote = local._replace(remote=True)
        assert loops.list_loops(remote)["loops"] == []
        for operation in (loops.read_loop, loops.complete_loop, loops.delete_loop):
            with pytest.raises(HardwonError, match="server's machine"):
                operation(remote, "task")
    assert "IN_PROGRESS" in loop.read()


def test_ending_a_loop_by_its_tid_completes_it(loop, tools):
    tid = tools.call("list_loops")["loops"][0]["tid"]
    assert tools.call("mem_end_task", tid=tid, outcome="partial", summary="Half way")["stored"]
    loop.log()
    assert "status: COMPLETED" in loop.read() and "Half way" in loop.read()
    assert tools.call("mem_get_entity", id=tid)["meta"]["outcome"] == "partial"


def test_a_loop_that_has_ended_is_not_reopened_by_a_blocker(tools):
    tools.text("init_loop", session_id="over", objective="Ship it")
    tools.request("call_tool", "complete_loop", {"session_id": "over"})
    refusal = tools.request("call_tool", "report_blocker", {"session_id": "over", "reason": "Which key?"})
    assert refusal.is_error and "init_loop" in refusal.content[0].text
    assert "status: COMPLETED" in tools.read("loop://over")
