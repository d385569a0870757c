import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import hardwon


@pytest.fixture
def memory(machine):
    with hardwon.Memory(machine.repo("shop"), home=machine.data) as memory:
        yield memory


@pytest.mark.sqlite
def test_it_shares_the_store_and_the_project_with_the_command_line(memory, machine):
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(memory.observe, ["pref:pm=pnpm"] * 6))
    (record,) = machine.json("suggest", cwd=machine.home / "shop")["suggestions"]
    assert (record["confidence"], record["project"]) == (6, "shop")


def test_a_task_teaches_the_next(memory):
    task = memory.start_task("Import the orders")["tid"]
    memory.record_correction(task, wrong="Read the orders at once", fix="Stream the orders")
    memory.end_task(task, "success")
    assert [item["fix"] for item in memory.briefing("Import more orders")["cor"]] == ["Stream the orders"]


def test_a_model_can_be_handed_the_tools(machine):
    with hardwon.Memory(machine.home, home=machine.data, tools="core") as memory:
        offered = {tool["name"]: tool for tool in memory.tools()}
        assert offered["observe"]["input_schema"]["required"] == ["pattern"]
        assert memory.call("observe", pattern="fix:x", stray=1)["confidence"] == 1
        with pytest.raises(hardwon.NotFound, match="gc"):
            memory.call("gc")


def test_mistakes_raise(memory):
    with pytest.raises(hardwon.InvalidInput, match="pattern"):
        memory.observe("")
    with pytest.raises(TypeError, match="explian"):
        memory.observe("fix:x", explian="A slip")


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, hardwon; print(*sys.modules); [getattr(hardwon, name) for name in hardwon.__all__]"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"sqlite3", "click", "rich", "mcp", "pydantic", "numpy", "hardwon.api"} & set(loaded)


def test_the_documented_example_prints_what_it_says(machine):
    page = (Path(__file__).parents[1] / "docs" / "agents.md").read_text(encoding="utf-8")
    code, printed = re.findall(r"```(?:python|text)\n(.*?)```", page, re.DOTALL)
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=machine.home, env=machine.env, capture_output=True, text=True
    )
    assert done.stdout == printed, done.stderr
