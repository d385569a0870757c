"""The scenarios of the official MCP conformance suite that do not need its own fixture tools."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from support.http import serving
from support.machine import Machine

SUITES = os.environ.get("HARDWON_TEST_CONFORMANCE")
NEW_REVISION = ("--spec-version", "2026-07-28")
LISTS = ("tools-list", "resources-list", "prompts-list", "dns-rebinding-protection")
SCENARIOS = [
    *(("stable", name) for name in (*LISTS, "server-initialize", "ping", "server-sse-multiple-streams")),
    *(("alpha", name) for name in (*LISTS, "caching", "http-header-validation", "sep-2164-resource-not-found")),
]

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not SUITES, reason="needs the suites that .ci/setup.d/conformance.sh installs"),
]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(Machine(tmp_path_factory.mktemp("conformance") / "home")) as server:
        yield server


@pytest.mark.parametrize(("suite", "scenario"), SCENARIOS)
def test_the_server_conforms(server, tmp_path, suite, scenario):
    command = [os.environ.get("HARDWON_TEST_NODE", "node"), Path(SUITES, suite, "dist", "index.js"), "server"]
    command += ["--url", f"{server.url}/mcp", "--scenario", scenario, *(NEW_REVISION if suite == "alpha" else ())]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    passed = int(re.search(r"Passed: (\d+)/\d+, 0 failed", done.stdout)[1])
    # That one concerns the streams of a session, and finds nothing to check in a server that has no sessions.
    assert passed or scenario == "server-sse-multiple-streams", done.stdout
