"""A subagent of a real client knows how to run the tests before it does anything."""

import pytest
from realclient.script import Delegate, Say, Shell

pytestmark = [pytest.mark.realclient, pytest.mark.slow]

TASK = "Look over the invoice code."


@pytest.mark.parametrize("client", ["claude-code", "codex"])
def test_a_subagents_first_request_holds_the_test_command(workstation, client):
    (workstation.project / "specs.sh").write_text("echo 12 passed")
    workstation.converse(client, "Run the tests.", Shell("sh ./specs.sh"), Say("They pass."))

    requests = workstation.converse(client, "Get a second opinion.", Delegate(TASK)).requests
    first = next(request for request in requests if TASK in request and "second opinion" not in request)
    assert "All tests: `sh ./specs.sh`" in first
