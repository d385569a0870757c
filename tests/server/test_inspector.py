import json
import os
import subprocess

import pytest
from support.machine import executable

INSPECTOR = os.environ.get("HARDWON_TEST_INSPECTOR")
pytestmark = [
    pytest.mark.realclient,
    pytest.mark.skipif(not INSPECTOR, reason="needs the MCP Inspector: see .ci/setup.d/inspector.sh"),
]


def test_the_inspector_lists_and_calls_the_tools(machine):
    def inspect(*arguments):
        node = os.environ.get("HARDWON_TEST_NODE", "node")
        command = [node, INSPECTOR, "--cli", executable("hardwon"), "serve", "--method", *arguments]
        done = subprocess.run(command, env=machine.env, cwd=machine.home, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def call(tool, *arguments):
        return json.loads(inspect("tools/call", "--tool-name", tool, "--tool-arg", *arguments)["content"][0]["text"])

    assert len(inspect("tools/list")["tools"]) == 54
    tid = call("mem_start_task", "d=Repair the zeppelin")["tid"]
    assert [hit["id"] for hit in call("mem_recall", "q=zeppelin", "n=5")["r"]] == [tid]
