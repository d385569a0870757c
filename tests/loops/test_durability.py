"""Real server processes: many at once, and killed at any moment."""

import gzip
import json
import random
import re
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.machine import executable, shared_data

from hardwon.loops.markup import count_words, tidy
from hardwon.model import limits
from hardwon.operations.tools import loops
from hardwon.store import traces

pytestmark = pytest.mark.slow


class Server:
    """`hardwon serve` over bare pipes, so that the test holds the process and can kill it."""

    def __init__(self, machine):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(
            [executable("hardwon"), "serve"], env=machine.env, cwd=machine.home, bufsize=0, **pipes
        )
        client = {"name": "test", "version": "1"}
        self.request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        self.send({"method": "notifications/initialized"})

    def send(self, message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")

    def request(self, method, params):
        self.send({"id": 1, "method": method, "params": params})
        line = self.process.stdout.readline()
        if not line.endswith(b"\n"):
            raise ConnectionError("the server is gone")
        return json.loads(line)["result"]

    def call(self, tool, **arguments):
        return self.request("tools/call", {"name": tool, "arguments": arguments})["content"][0]["text"]

    def stop(self):
        with self.process:
            self.process.kill()


class KilledNowAndThen:
    """A server that dies at a random moment of its work, and is started again."""

    def __init__(self, machine):
        self.machine, self.random = machine, random.Random(4)
        self.server, self.calls, self.kills = Server(machine), 0, 0

    def call(self, tool, **arguments):
        self.calls += 1
        if self.calls % 90 == 0:
            threading.Timer(self.random.uniform(0, 0.03), self.server.process.kill).start()
        try:
            return self.server.call(tool, **arguments)
        except OSError:
            self.server.stop()
            self.server, self.kills = Server(self.machine), self.kills + 1
            return self.server.call(tool, **arguments)


def number_in(reply):
    return int(re.match(r"Logged step (\d+)\.", reply)[1])


def test_eight_processes_lose_no_step_and_repeat_no_number(machine, loop):
    def log(writer):
        server = Server(machine)
        try:
            step = {"session_id": "task", "result": "ok", "failed": False}
            return [
                (number_in(server.call("log_step", action=f"w{writer}-{n}", **step)), f"w{writer}-{n}")
                for n in range(25)
            ]
        finally:
            server.stop()

    with ThreadPoolExecutor(8) as pool:
        acknowledged = sorted(step for steps in pool.map(log, range(8)) for step in steps)

    assert [number for number, _ in acknowledged] == list(range(1, 201))
    written = re.findall(r"\*\*Step (\d+)\*\*.*\n\*Action:\* (.*)", loop.read())
    assert [(int(number), action) for number, action in written] == acknowledged


def longest_tasks(name, count):
    with gzip.open(shared_data(f"trajectories/{name}.jsonl.gz"), "rt", encoding="utf-8") as lines:
        return sorted(map(json.loads, lines), key=lambda task: -len(task["steps"]))[:count]


def play(server, session_id, task):
    """Returns the actions that were acknowledged, by number."""
    server.call("init_loop", session_id=session_id, objective=task["task"] or "No prompt was recorded.")
    acknowledged = {}
    for n, step in enumerate(task["steps"]):
        action, failed = step["action"].strip() or step["tool"], step["failed"]
        logged = {"action": action, "result": step["output"], "failed": failed}
        reply = server.call("log_step", session_id=session_id, self_heal_strategy=f"Idea {n}" * failed, **logged)
        assert number_in(reply) > max(acknowledged, default=0)
        acknowledged[number_in(reply)] = tidy(action, limits.ACTION)
        if "\n\nWARNING:" in reply:
            assert "Compacted" in server.call("compact_memory", session_id=session_id, context_summary=f"Up to {n}.")
    return acknowledged


def test_the_longest_real_tasks_lose_no_acknowledged_step_to_kills(machine):
    tasks = longest_tasks("developer-sessions", 3) + longest_tasks("swebench-verified", 2)
    server = KilledNowAndThen(machine)
    try:
        played = {f"task-{n}": play(server, f"task-{n}", task) for n, task in enumerate(tasks)}
    finally:
        server.server.stop()

    print(f"{sum(map(len, played.values()))} steps, {server.kills} kills")
    assert server.kills >= 5
    with machine.context() as ctx:
        for row in loops.list_loops(ctx)["loops"]:
            acknowledged = played.pop(row["session_id"])
            stored = [step.action for step in traces.steps(ctx, row["tid"]) if not step.tool]
            assert {number: stored[number - 1] for number in acknowledged} == acknowledged
            brain = loops.read_loop(ctx, row["session_id"])
            shown = [int(number) for number in re.findall(r"\*\*(?:Summary up to )?Step (\d+)", brain)]
            assert max(shown) == row["step"] == len(stored) and count_words(brain) < 6000
    assert not played
