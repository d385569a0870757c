"""The plugins in this repository. tests/realclient installs them in their clients."""

import io
import json
import os
import subprocess
from pathlib import Path

import pytest
from support.hooks import send, steps_of
from support.machine import executable

from hardwon import clients
from hardwon.clients.setup import plugins
from hardwon.hook.run import Run

ROOT = Path(__file__).parents[3]


def hook_lines(client):
    [file] = (ROOT / plugins.FOLDER / client).rglob("hooks.json")
    entries = json.loads(file.read_text())["hooks"]
    return {event: entry.get("hooks", [entry])[0]["command"] for event, [entry] in entries.items()}


def test_no_file_of_a_plugin_is_stale_or_left_over():
    generated = dict(plugins.files())
    held = {path.relative_to(ROOT).as_posix() for path in (ROOT / plugins.FOLDER).rglob("*") if path.is_file()}
    found = {name: (ROOT / name).read_text(encoding="utf-8") for name in held | generated.keys()}
    assert found == generated, "Run `python docs/generate.py`."


@pytest.mark.sqlite
@pytest.mark.parametrize("client", clients.names("plugin"))
@pytest.mark.parametrize("shell", ["sh", "bash", pytest.param("powershell", marks=pytest.mark.slow)])
def test_a_start_says_how_to_install_hardwon_only_while_it_is_missing(machine, shop, request, client, shell):
    def in_shell(line, stdin, path):
        env = machine.env | {"PATH": f"/usr/bin:/bin:{path}".rstrip(":")}
        return subprocess.run([shell, "-c", line], env=env, input=stdin, capture_output=True, text=True)

    run = request.getfixturevalue("powershell") if shell == "powershell" else in_shell
    start, prompt, *_ = hook_lines(client).values()
    payload = json.dumps({"session_id": "c", "prompt_id": "1", "cwd": str(shop)})
    missing = run(start, payload, "")
    assert missing.returncode == run(prompt, payload, "").returncode == 0
    assert "pipx install" in str(json.loads(missing.stdout))
    present = run(start, payload, os.path.dirname(executable("hardwon")))
    assert (present.returncode, present.stderr) == (0, "") and "pipx" not in str(json.loads(present.stdout))


@pytest.mark.parametrize("scope", ["user", "project"])
@pytest.mark.parametrize("client", clients.names("plugin"))
def test_a_plugins_hook_stands_aside_while_init_has_registered_one(machine, hardwon, shop, client, scope):
    moved = {name: str(machine.home / name) for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME")}
    line = list(hook_lines(client).values())[1]

    def is_captured(conversation):
        payload = {"session_id": conversation, "prompt_id": "1", "cwd": str(shop), "prompt": "Add tax"}
        run = Run(line.partition(";")[0].split()[1:], machine.env | moved)
        assert not run.attempt(io.BytesIO(json.dumps(payload).encode()))
        return bool(steps_of(machine, conversation))

    hardwon("init", "--client", client, "--scope", scope, "--yes", cwd=shop, env=moved)
    assert not is_captured("a")
    hardwon("uninstall", "--scope", scope, "--yes", cwd=shop, env=moved)
    assert is_captured("b")


def test_claude_codes_hook_stands_aside_for_a_client_that_has_its_own(machine, hardwon, shop):
    payload = {"conversation_id": "c", "cursor_version": "3", "workspace_roots": [str(shop)], "prompt": "Add tax"}
    hardwon("init", "--client", "cursor", "--yes")
    send(machine, "claude-code", payload | {"hook_event_name": "beforeSubmitPrompt"})
    assert not steps_of(machine, "c")
    send(machine, "cursor", payload, "beforeSubmitPrompt")
    assert steps_of(machine, "c")
