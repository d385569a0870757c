import json

import pytest

CORE = """ask remember
mem_start_task mem_record_step mem_record_correction mem_end_task mem_recall mem_get_briefing
mem_commit_synthesis mem_get_insights mem_dismiss_insight init_loop log_step report_blocker resume_loop compact_memory
get_tool_suggestions read_loop complete_loop observe suggest feedback forget"""
INSTINCT = """observe search_instincts history consolidate detect_chains session_summary import_patterns export_skill gc
suggest list_instincts get_instinct stats trending effectiveness export_rules export_claude_md export_platform
inject_claude_md import_claude_md find_duplicates alias_pattern housekeep feedback forget"""


def listed(machine, selection):
    with machine.connect(tools=selection) as tools:
        return tools.request("list_tools").tools


@pytest.mark.parametrize(("selection", "budget"), [("core", 2_600), ("all", 5_800)])
def test_the_tool_list_fits_its_budget_of_tokens(machine, selection, budget):
    tools = [tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in listed(machine, selection)]
    assert len(json.dumps({"tools": tools}, separators=(",", ":")).encode()) / 4 <= budget
    assert all(len(tool["description"].split()) >= 4 for tool in tools)


@pytest.mark.parametrize(
    ("selection", "names"), [("core", CORE), ("instinct", INSTINCT), ("core,instinct", f"{CORE} {INSTINCT}")]
)
def test_a_set_offers_exactly_its_tools(machine, selection, names):
    assert {tool.name for tool in listed(machine, selection)} == set(names.split())


def test_a_tool_outside_the_set_cannot_be_called(machine):
    with machine.connect(tools="core") as tools:
        assert "Unknown tool" in tools.error("gc")
