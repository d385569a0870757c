"""What a piped command costs against a bare interpreter, in CPU time, and what the tool list costs in tokens."""

import json
import resource
import statistics
import subprocess
import sys

import anyio

from benchmarks.common import executable, scratch_home, server

ROUNDS = 15
TARGET = 5


def cpu_ms(command, env, stdin=b""):
    def spent():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return 1000 * (usage.ru_utime + usage.ru_stime)

    before = spent()
    subprocess.run(command, env=env, cwd=env["HOME"], input=stdin, capture_output=True, check=True)
    return spent() - before


def commands(habits):
    with scratch_home() as env:
        items = [{"pattern": f"pref:option-{n}=value", "confidence": 1 + n % 12} for n in range(habits)]
        cpu_ms([executable(), "import-patterns", "-"], env, json.dumps(items).encode())
        timed = {
            "baseline": [sys.executable, "-c", "import json,sqlite3,re"],
            "suggest": [executable(), "suggest"],
            "observe": [executable(), "observe", "pref:option-7=value"],
        }
        rounds = [{name: cpu_ms(command, env) for name, command in timed.items()} for _ in range(ROUNDS)]
    baseline, *others = (statistics.median(spent[name] for spent in rounds) for name in timed)
    for name, cost in zip(list(timed)[1:], others, strict=True):
        print(
            f"{name}, {habits:,} habits: {cost:.0f} ms, {cost / baseline:.1f} times {baseline:.0f} ms (target {TARGET})"
        )


async def tool_lists():
    for selection in ("core", "all"):
        with scratch_home() as env:
            async with server(env, "--tools", selection) as client:
                listed = (await client.list_tools()).tools
        tools = [tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in listed]
        size = len(json.dumps({"tools": tools}, separators=(",", ":")).encode())
        print(f"tools/list, {selection}: {len(tools)} tools, {size / 4:,.0f} tokens")


if __name__ == "__main__":
    for habits in (100, 10_000):
        commands(habits)
    anyio.run(tool_lists)
