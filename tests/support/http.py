"""A real `hardwon serve` over HTTP on loopback, and plain requests to it."""

import http.client
import json
import re
import subprocess
import time
from contextlib import closing, contextmanager
from typing import NamedTuple
from urllib.parse import urlsplit

from support.machine import executable


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def result(self):
        return json.loads(self.text)["result"]


class Server:
    def __init__(self, process, log_file):
        self.process = process
        self._log_file = log_file
        self.url = re.search(r"http://[^/]+", self.logged("serving on")["message"])[0]

    def log(self):
        return [json.loads(line) for line in self._log_file.read_text().split("\n")[:-1]]

    def logged(self, words):
        """Waits for the first entry that holds `words`."""
        deadline = time.monotonic() + 120
        while not (found := [entry for entry in self.log() if words in json.dumps(entry)]):
            assert self.process.poll() is None and time.monotonic() < deadline, self._log_file.read_text()
            time.sleep(0.05)
        return found[0]

    def request(self, method, path, body=None, token=None, **headers):
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        headers |= {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
        headers |= {"Authorization": f"Bearer {token}"} if token else {}
        with closing(http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=120)) as connection:
            connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body, headers)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read().decode())

    def rpc(self, method, params=None, token=None, **headers):
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params or {}}
        return self.request("POST", "/mcp", message, token, **headers)

    def call(self, tool, token=None, /, **arguments):
        """The text of a call that must succeed."""
        result = self.rpc("tools/call", {"name": tool, "arguments": arguments}, token).result
        assert not result.get("isError"), result
        return result["content"][0]["text"]


@contextmanager
def serving(machine, *arguments, transport="streamable-http", port=0, cwd=None):
    command = [executable("hardwon"), "serve", "--transport", transport, "--port", str(port), *arguments]
    log_file = machine.home.parent / f"server-{time.monotonic_ns()}.log"
    with (
        open(log_file, "wb") as log,
        subprocess.Popen(command, cwd=cwd or machine.home, env=machine.env, stderr=log) as process,
    ):
        try:
            yield Server(process, log_file)
        finally:
            process.kill()
