"""Two tasks over MCP: what the first records, the second is briefed with."""

import json
import sys
from functools import partial

from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import Client, StdioServerParameters

from hardwon.cli import output
from hardwon.cli.demo.stage import Stage, expect, show
from hardwon.model.errors import HardwonError
from hardwon.model.records import Json

_FIRST_TASK = "Add a discount to the cart total"
_SECOND_TASK = "Add a coupon discount to the cart total"
_PATTERN = "Keep a cart total and its discount in whole cents"
_MISTAKE = {"wrong": "Took the discount off the total after tax", "fix": "Take a discount off before adding tax"}


def tell(stage: Stage) -> None:
    server = StdioServerParameters(
        command=sys.executable, args=["-m", "hardwon", "serve"], cwd=stage.project, env=stage.env
    )
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        call = partial(_call, portal, client)

        output.heading("Task 1: the agent works, is corrected, and records what it learned")
        tid = call("mem_start_task", d=_FIRST_TASK)["tid"]
        call("mem_record_step", tid=tid, action="Edited src/shop/__init__.py")
        call("mem_record_correction", tid=tid, **_MISTAKE)
        call("mem_end_task", tid=tid, outcome="success")
        call("mem_commit_synthesis", tid=tid, patterns=[{"d": _PATTERN}])

        output.say()
        output.heading("Task 2: a similar task is briefed from the first")
        tid = call("mem_start_task", d=_SECOND_TASK)["tid"]
        briefing = call("mem_get_briefing", tid=tid, d=_SECOND_TASK)
    for section, content in briefing.items():
        if content:
            show("hardwon", f"{section}: {json.dumps(content)}")
    expect(_PATTERN, json.dumps(briefing))
    expect(_MISTAKE["fix"], json.dumps(briefing))


def _call(portal: BlockingPortal, client: Client, tool: str, /, **arguments: object) -> Json:
    shown = ", ".join(f"{name}={json.dumps(value)}" for name, value in arguments.items() if name != "tid")
    show("agent", f"{tool}({shown})")
    result = portal.call(client.call_tool, tool, arguments)
    text = "".join(part.text for part in result.content if part.type == "text")
    if result.is_error:
        raise HardwonError(f"The demo's call to {tool} failed: {text}")
    reply: Json = json.loads(text)
    return reply
