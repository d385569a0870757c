"""Start-up, memory and the CLI, each against the least that Python and the MCP SDK allow. Linux.

python -m benchmarks.footprint
"""

import resource
import subprocess
import sys
import time
from statistics import median

from benchmarks import report
from benchmarks.common import executable, scratch_home
from benchmarks.homes import serve
from benchmarks.peers.notes import QUERIES, notes
from benchmarks.process import Server

NOTES, HABITS = 1_000, 20
SERVER_ROUNDS, COMMAND_ROUNDS, CALLS = 5, 11, 100

EMPTY_SERVER = """
from mcp.server.mcpserver import MCPServer

server = MCPServer("empty")

@server.tool()
def mem_recall(q: str) -> str:
    return ""

server.run()
"""
BARE_PYTHON = [sys.executable, "-c", "import json,sqlite3,re"]


def fill(env):
    with serve(env) as server:
        for key, text in notes(0, NOTES).items():
            server.text("mem_store_entity", t="S", nm=key, d=text)
        for query in QUERIES[:HABITS] * 5:
            server.text("observe", pattern=f"pref:{query.replace(' ', '-')}", explain=f"Check the {query} first")


def server_cost(server):
    """Seconds and CPU seconds to the first answer, and resident MB after many."""
    with server:
        server.text("mem_recall", q=QUERIES[0])
        first_answer = time.perf_counter() - server.started, server.cpu_seconds()
        for query in QUERIES[:CALLS]:
            server.text("mem_recall", q=query)
        server.rest(0.3)
        return *first_answer, server.resident_mb()


def command_cost(command, env):
    """Milliseconds, and milliseconds of CPU."""
    cpu, start = _children_cpu(), time.perf_counter()
    subprocess.run(command, env=env, cwd=env["HOME"], capture_output=True, check=True)
    return 1000 * (time.perf_counter() - start), 1000 * (_children_cpu() - cpu)


def _children_cpu():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _compared(names, targets, rounds, ours, baseline):
    """The two take turns, so that a busy moment on the machine hits both."""
    turns = [(ours(), baseline()) for _ in range(rounds)]
    for n, (name, target) in enumerate(zip(names, targets, strict=True)):
        mine, theirs = (median(turn[side][n] for turn in turns) for side in (0, 1))
        yield name, mine, theirs, mine / theirs, f"at most {target}"


def _rows(env):
    yield from _compared(
        ["Start to first answer, s", "The same, CPU", "Resident MB"],
        [1.25, 1.25, 1.3],
        SERVER_ROUNDS,
        lambda: server_cost(serve(env)),
        lambda: server_cost(Server([sys.executable, "-c", EMPTY_SERVER], env)),
    )
    for arguments in (["suggest"], ["observe", "seq:lint->test"]):
        yield from _compared(
            [f"`hardwon {arguments[0]}`, ms", "The same, CPU"],
            [5, 5],
            COMMAND_ROUNDS,
            lambda arguments=arguments: command_cost([executable(), *arguments], env),
            lambda: command_cost(BARE_PYTHON, env),
        )


if __name__ == "__main__":
    with scratch_home() as home:
        fill(home)
        report.table(["", "hardwon", "baseline", "ratio", "target"], _rows(home))
