"""The web page shows a conversation as a real client had it."""

import pytest
from realclient.script import Delegate, Say, Shell
from support import web
from support.machine import Machine

pytestmark = [pytest.mark.realclient, pytest.mark.slow]

REQUEST = "Clean the build folders and ship the cart."


@pytest.mark.parametrize("client", ["claude-code", "codex", "gemini-cli"])
def test_a_conversation_is_found_and_read_with_what_hardwon_said_and_declined(workstation, client):
    workstation.hardwon("remember", "Never deploy, that is my job.", "--never-run", "./deploy")
    script = [Shell("rm build/*.o dist/*.o"), Shell("./deploy --now"), Say("It is **not** shipped.")]
    workstation.converse(client, REQUEST, *script)

    with web.reader(Machine(workstation.home), workstation.project) as ui:
        found = ui.get("search", q="rm dist").partition('id="conversations"')[2]
        assert "rm build/*.o dist/*.o" in web.opened(ui, web.links(found)[0], only_the_place=True)
        page = ui.get(next(link for link in web.links(ui.get("traces")) if "/traces/" in link))
    assert "It is <strong>not</strong> shipped." in page
    turn = (REQUEST, "1 command", "stopped the agent, because it runs ./deploy", "It is not shipped")
    assert web.in_order(web.in_sight(page, "main").partition(" steps ")[2], "briefed the agent", *turn)
    assert web.in_order(web.words(page), "briefed the agent", "Never deploy, that is my job", " You ")


def test_a_subagents_calls_and_report_are_under_the_call_that_started_it(workstation):
    script = [Delegate("Count the specs."), Shell("echo twelve specs"), Say("There are twelve."), Say("All counted.")]
    workstation.converse("claude-code", REQUEST, *script)

    with web.reader(Machine(workstation.home), workstation.project) as ui:
        page = ui.get(next(link for link in web.links(ui.get("traces")) if "/traces/" in link))
    assert web.in_order(web.words(page), "Subagent Help", "echo twelve specs", "There are twelve.", "All counted.")
    assert "twelve" not in web.in_sight(page)
