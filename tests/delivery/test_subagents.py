import pytest
from support.hooks import Claude, send


@pytest.mark.sqlite
@pytest.mark.parametrize("client", ["claude-code", "codex"])
def test_each_subagent_hears_the_persons_instructions_at_its_start(machine, shop, client):
    main = Claude(machine, shop)
    main.prompt("remember: write British spelling")
    for agent in ("first", "second"):
        reply = send(machine, client, main.payload("SubagentStart", agent_id=agent, agent_type="default"))
        assert reply["hookSpecificOutput"]["hookEventName"] == "SubagentStart"
        assert "British spelling" in reply["hookSpecificOutput"]["additionalContext"]
