"""The plugins install from a local folder, pass each client's own checks, and work with and without `init`."""

import shutil
import sysconfig
from pathlib import Path

import pytest
from realclient.script import Say, Shell

from hardwon.clients.setup import plugins

pytestmark = [pytest.mark.realclient, pytest.mark.slow]

ROOT = Path(__file__).parents[2]
RULE = "Never make a marker"
# Codex and Copilot have no validator, and check a plugin as they install it.
INSTALLING = {
    "claude-code": [
        "plugin validate {}",
        "plugin validate {}/plugins/claude-code",
        "plugin marketplace add {}",
        "plugin install hardwon@hardwon",
    ],
    "codex": ["plugin marketplace add {}", "plugin add hardwon@hardwon"],
    "copilot": ["plugin marketplace add {}", "plugin install hardwon@hardwon"],
    "gemini-cli": ["extensions validate {}/plugins/gemini-cli", "extensions link {}/plugins/gemini-cli --consent"],
}
ASKING = {"codex": "$hardwon:ask"}


@pytest.mark.parametrize("client", INSTALLING)
def test_a_plugin_works_alone_adds_nothing_to_init_and_says_what_is_missing(workstation, client):
    clone = workstation.home / "hardwon"
    for name, _ in plugins.files():
        (clone / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, clone / name)
    workstation.configure(client)
    for line in INSTALLING[client]:
        workstation.manage(client, *(word.format(clone) for word in line.split()))
    without_hardwon = workstation.env["PATH"]
    workstation.env["PATH"] += f":{sysconfig.get_path('scripts')}"

    # While there is no briefing yet: a headless Gemini CLI puts that before the prompt, which hides the command.
    [request] = workstation.converse(client, f"{ASKING.get(client, '/hardwon:ask')} why tabs").requests
    # Copilot expands a command only in its terminal, and otherwise lists it for the model.
    assert ("Ask what earlier conversations" if client == "copilot" else "Call hardwon's tool `ask`") in request
    [(typed,)] = workstation.rows("SELECT action FROM steps WHERE kind = 'prompt'")
    assert typed.removeprefix(ASKING.get(client, "/hardwon:ask")).strip() == "why tabs"
    assert "The plugin is installed." in workstation.hardwon("doctor", "--client", client)

    def mentions():
        """How often the rule, a tool and the server's instructions stand in a conversation."""
        last = workstation.converse(client, "Hello.", Shell("touch marker"), Shell("exit 3"), Say("No.")).requests[-1]
        assert not (workstation.project / "marker").exists()
        return [last.count(words) for words in (RULE, "Erase a lesson", "is your memory across")]

    workstation.hardwon("remember", RULE, "--never-run", "touch marker")
    alone = mentions()
    assert alone[0] >= 2 and any(alone[1:])
    workstation.hardwon("init", "--client", client, "--yes")
    assert mentions() == alone
    assert workstation.rows("SELECT count(*) FROM steps WHERE exit_code = 3") == [(2,)]
    assert workstation.rows("SELECT name FROM projects") == [("shop",)]

    workstation.hardwon("uninstall", "--yes")
    workstation.env["PATH"] = without_hardwon
    assert "Tell the user: hardwon is not on the PATH" in workstation.converse(client, "Hello.").requests[0]
