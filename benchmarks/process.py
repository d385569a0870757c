"""An MCP server as a child process, spoken to in bare JSON-RPC so that no client library's time is counted. Linux."""

import json
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple


class Cost(NamedTuple):
    wall_ms: float
    """The median."""
    cpu_ms: float
    """The mean, over all of the server's threads."""


class Server:
    def __init__(self, command, env):
        self.started = time.perf_counter()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self._child = subprocess.Popen(list(map(str, command)), env=env, cwd=env["HOME"], **pipes)
        self._requests = 0
        client = {"name": "benchmark", "version": "1"}
        self._ask("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
        self._send({"method": "notifications/initialized"})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._child.stdin.close()
        try:
            self._child.wait(15)
        except subprocess.TimeoutExpired:
            self._child.kill()
            self._child.wait()
        self._child.stdout.close()

    def text(self, tool, /, **arguments):
        result = self._ask("tools/call", {"name": tool, "arguments": arguments})
        text = "\n".join(block.get("text", "") for block in result["content"])
        if result.get("isError"):
            raise RuntimeError(f"{tool}: {text[:300]}")
        return text

    def call(self, tool, /, **arguments):
        return json.loads(self.text(tool, **arguments))

    def cpu_seconds(self):
        # The kernel's clock of another process, which counts finished threads too and is finer than /proc's ticks.
        return time.clock_gettime(~self._child.pid << 3 | 2)

    def resident_mb(self):
        status = Path(f"/proc/{self._child.pid}/status").read_text()
        return int(status.partition("VmRSS:")[2].split()[0]) * 1024 / 1e6

    def rest(self, seconds=1.0):
        """Wait until the server has finished whatever it does in the background."""
        before = -1
        while (now := self.cpu_seconds()) - before > 0.02 * seconds:
            before = now
            time.sleep(seconds)

    def cost(self, action, inputs):
        """Of calling `action` on each input, with what the server then goes on to do in the background."""
        self.rest()
        before, times = self.cpu_seconds(), []
        for item in inputs:
            start = time.perf_counter()
            action(item)
            times.append(time.perf_counter() - start)
        self.rest()
        return Cost(1000 * median(times), 1000 * (self.cpu_seconds() - before) / len(times))

    def _send(self, message):
        self._child.stdin.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")
        self._child.stdin.flush()

    def _ask(self, method, parameters):
        self._requests += 1
        self._send({"id": self._requests, "method": method, "params": parameters})
        for line in self._child.stdout:
            # Some servers log to stdout.
            with suppress(ValueError, AttributeError):
                message = json.loads(line)
                if message.get("id") == self._requests and "method" not in message:
                    if "error" in message:
                        raise RuntimeError(f"{method}: {message['error']}")
                    return message["result"]
        raise RuntimeError(f"{self._child.args[0]} ended during {method}")
