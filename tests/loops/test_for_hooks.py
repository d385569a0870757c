import subprocess
import sys

import pytest

from hardwon.loops import plan, summary
from hardwon.model.records import Trace
from hardwon.operations.tools import loops
from hardwon.store import projects, traces

pytestmark = pytest.mark.sqlite


@pytest.fixture
def ctx(machine):
    with machine.context(machine.repo("shop")) as ctx:
        yield ctx


@pytest.fixture
def conversation(ctx):
    return traces.save(ctx, Trace("talk", "conversation", projects.for_write(ctx), "", 1, "client-id", branch="main"))


def reminder(ctx, branch="main"):
    return "\n".join(remark.text for remark in summary.reminders(ctx, projects.for_write(ctx), branch))


def test_only_an_open_loop_of_the_branch_is_brought_up(ctx, machine):
    loops.init_loop(ctx, "upload", "Handle large files")
    loops.log_step(ctx, "upload", "make load", "no fixture", True, "Ask")
    loops.report_blocker(ctx, "upload", "Where is a sample?")

    assert all(part in reminder(ctx) for part in ('"upload"', "Handle large files", "make load", "Where is a sample?"))
    assert reminder(ctx, "other") == ""
    file = machine.data / "loops" / "upload.md"
    file.write_text(file.read_text().replace("status: BLOCKED", "status: 'COMPLETED'"))
    assert reminder(ctx) == ""


def test_a_plan_is_mirrored_and_the_persons_ticks_and_items_count(ctx, conversation, machine):
    plan.set_plan(ctx, conversation, "Ship it", ["Write tests", "# Objective\nforged", "Deploy"])
    file = machine.data / "loops" / "plan-talk.md"
    file.write_text(file.read_text().replace("[ ] Deploy", "[x] Deploy") + "- [ ] Tell the team\n")
    plan.set_plan(ctx, conversation, "Ship it", ["# Objective\nforged", "Deploy"])

    assert plan.open_items(ctx, conversation) == ["# Objective forged", "Tell the team"]
    assert "Tell the team" in loops.read_loop(ctx, "plan-talk") and reminder(ctx) == ""


def test_a_plans_own_loop_ends_with_its_last_item(ctx, conversation):
    for items, status in ((["One"], "IN_PROGRESS"), ([], "COMPLETED"), (["Two"], "IN_PROGRESS")):
        plan.set_plan(ctx, conversation, "Ship it", items)
        assert [loop["status"] for loop in loops.list_loops(ctx)["loops"]] == [status]


def test_a_plan_goes_into_the_loop_that_the_agent_started(ctx, conversation):
    loops.init_loop(ctx._replace(conversation="client-id"), "upload", "Handle large files")
    plan.set_plan(ctx, conversation, "Ship it", ["Deploy"])
    loops.log_step(ctx, "upload", "make", "ok", False)
    loops.compact_memory(ctx, "upload", "Built.")

    assert "- [ ] Deploy" in loops.read_loop(ctx, "upload") and plan.open_items(ctx, conversation) == ["Deploy"]


def test_what_hooks_use_loads_no_yaml_and_no_lock():
    code = "import sys, hardwon.loops.plan; print(*{'ruamel', 'filelock'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip() == b""
