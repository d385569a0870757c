"""Processes die at any moment. What one had acknowledged is there afterwards, once."""

import itertools
import json
import random
import subprocess
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from support.machine import executable
from support.wire import OPENING, tool_call

pytestmark = [pytest.mark.slow, pytest.mark.sqlite]

SERVERS, SERVER_KILLS = 4, 15
HOOKS, HOOK_KILLS = 4, 35


def start(machine, *command):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    return subprocess.Popen(
        [executable(command[0]), *command[1:]], cwd=machine.home, env=machine.env, bufsize=0, **pipes
    )


def write_until_killed(machine, name, lifetime):
    """The server's clock starts at its first answer, so that it dies while writing and not while loading."""
    acknowledged = []
    with start(machine, "hardwon", "serve") as server, suppress(BrokenPipeError, EOFError):

        def ask(*messages):
            server.stdin.write("".join(json.dumps(message) + "\n" for message in messages).encode())
            if not (line := server.stdout.readline()).endswith(b"\n"):
                raise EOFError
            result = json.loads(line)["result"]
            if result.get("isError"):
                server.kill()
                pytest.fail(line.decode())
            return result

        ask(*OPENING)
        tid = json.loads(ask(tool_call(1, "mem_start_task", d=name))["content"][0]["text"])["tid"]
        threading.Timer(lifetime, server.kill).start()
        for n in itertools.count(2):
            ask(tool_call(n, "mem_record_step", tid=tid, action=f"{name} step {n}"))
            acknowledged.append(f"{name} step {n}")
    return acknowledged


def test_200_kills_among_8_writers_lose_nothing_acknowledged(machine, stored_actions, command_payload):
    def servers(writer):
        dice = random.Random(writer)
        runs = [write_until_killed(machine, f"server {writer}.{n}", dice.uniform(0, 0.4)) for n in range(SERVER_KILLS)]
        return [action for run in runs for action in run]

    def hooks(writer):
        dice, acknowledged, kills, usual = random.Random(writer), [], 0, 0.2
        for n in range(100 * HOOK_KILLS):
            command, began = f"make hook-{writer}-{n}", time.monotonic()
            with start(machine, "hardwon-hook", "claude-code") as hook:
                try:
                    hook.communicate(command_payload(machine, command).encode(), dice.uniform(0.5, 1.5) * usual)
                    acknowledged.append(command)
                    usual = time.monotonic() - began
                except subprocess.TimeoutExpired:
                    hook.kill()
                    kills, usual = kills + 1, usual * 1.2
            if kills == HOOK_KILLS:
                return acknowledged
        pytest.fail("The hooks were never caught running.")

    with ThreadPoolExecutor(SERVERS + HOOKS) as pool:
        by_servers, by_hooks = pool.map(servers, range(SERVERS)), pool.map(hooks, range(HOOKS))
        by_servers, by_hooks = list(itertools.chain(*by_servers)), list(itertools.chain(*by_hooks))
    stored = Counter(stored_actions(machine))
    assert by_servers and by_hooks
    assert [action for action in by_servers + by_hooks if stored[action] != 1] == []
    assert max(stored.values()) == 1
