"""Hooks, tools and commands give the same standing lessons."""

import pytest
from support.hooks import Claude


@pytest.mark.sqlite
def test_a_remembered_preference_reaches_the_hook_the_tool_and_the_command(machine, shop):
    Claude(machine, shop).prompt("remember: write British spelling")
    assert "British spelling" in Claude(machine, shop).start()
    assert "British spelling" in machine.run("brief", cwd=shop).stdout
    with machine.connect(shop) as tools:
        assert "British spelling" in tools.text("mem_get_briefing", d="Add a column to the orders table")
    assert "British" not in machine.run("brief", cwd=machine.repo("other")).stdout
