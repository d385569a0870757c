"""The lines that `init` writes on Windows, run by PowerShell from a path with spaces and quotes."""

import json
import os
import sys

import pytest
from support.machine import executable

from hardwon import clients
from hardwon.clients.setup import plans
from hardwon.clients.setup.changes import read_document
from hardwon.clients.setup.client import setup_of
from hardwon.clients.setup.destination import Destination
from hardwon.clients.setup.diagnosis import of_clients
from hardwon.clients.setup.parts import Hooks
from hardwon.store.opening import load_settings

AWKWARD = "Jo O'Neil\u2019s $HOME & (100%)"
PAYLOAD = '{"prompt": "caf\\u00e9"}'


@pytest.fixture
def programs(machine, monkeypatch):
    """An installation whose hook prints what it was given."""
    folder = machine.home / AWKWARD
    folder.mkdir()
    (folder / "hardwon").symlink_to(executable("hardwon"))
    (folder / "hardwon-hook").write_text("#!/bin/sh\necho \"$* $HARDWON_HOME $(cat | tr -d '\\\\')\"\n")
    (folder / "hardwon-hook").chmod(0o755)
    monkeypatch.setattr(sys, "argv", [str(folder / "hardwon")])
    return folder


@pytest.fixture
def windows(machine, programs):
    environ = machine.env | {"HARDWON_HOME": str(programs / "store")}
    return Destination(load_settings(environ), environ, platform="win32")


def registered(dest, client):
    plans.carry_out(dest, plans.to_install(dest, client))
    parts = (part for part in setup_of(client, dest).parts if isinstance(part, Hooks))
    return {event: line for part in parts for event, line in part.commands(read_document(part.file)).items()}


@pytest.mark.slow
@pytest.mark.parametrize("client", ["claude-code", "codex", "gemini-cli", "cursor", "antigravity", "copilot"])
def test_each_line_reaches_the_hook_with_its_store_and_succeeds_without_it(powershell, programs, windows, client):
    lines = registered(windows, client)
    assert lines.keys() == clients.hook_adapter(client).events.keys()
    for event, line in lines.items():
        done = powershell(line, PAYLOAD)
        expected = f'{client} {event} {programs / "store"} {{"prompt": "cafu00e9"}}'
        assert (done.returncode, done.stdout.strip()) == (0, expected), done.stderr
    (programs / "hardwon-hook").unlink()
    assert powershell(line, PAYLOAD).returncode == 0


def test_antigravity_gets_no_character_that_cmd_would_change(windows):
    assert not any(set(line) & set("\"'%&^|<>()") for line in registered(windows, "antigravity").values())


@pytest.mark.parametrize("client", ["claude-code", "codex", "antigravity"])
def test_init_mends_a_line_of_the_first_release_in_its_place(windows, programs, client):
    [hooks] = (part for part in setup_of(client, windows).parts if isinstance(part, Hooks))
    old = {
        event: [
            {"hooks": [{"type": "command", "command": f'"{executable("hardwon-hook")}" {client} {event} || exit 0'}]}
        ]
        for event in hooks.entries
    }
    os.makedirs(os.path.dirname(hooks.file))
    with open(hooks.file, "w") as file:
        json.dump({hooks.section: old}, file)

    def verdict():
        return next(check.verdict for check in of_clients(windows, [client]) if check.topic == "hooks")

    assert verdict() == "warning"
    assert registered(windows, client) == hooks.wanted
    [[handler]] = (group["hooks"] for group in read_document(hooks.file).data[hooks.section]["Stop"])
    assert handler.get("shell") == ("powershell" if client == "claude-code" else None)
    assert verdict() == "ok"
    plans.carry_out(windows, plans.to_uninstall(windows, client, [client]))
    assert not os.path.exists(hooks.file)
