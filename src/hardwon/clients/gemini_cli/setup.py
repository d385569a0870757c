"""Setting up Gemini CLI."""

import os

from hardwon.clients.setup.changes import read_document
from hardwon.clients.setup.client import HOOK_SECONDS, Setup, hook_commands, hook_group, skill_in
from hardwon.clients.setup.destination import NAME, Destination
from hardwon.clients.setup.parts import Hooks, Server
from hardwon.model.clock import SECOND


def setup(dest: Destination) -> Setup:
    own = os.path.join(dest.folder("GEMINI_CLI_HOME"), ".gemini")
    folder = dest.scoped(own, ".gemini")
    settings = os.path.join(folder, "settings.json")
    commands = hook_commands(dest, "gemini-cli")
    groups = {event: hook_group(command, HOOK_SECONDS * SECOND) for event, command in commands.items()}
    return Setup(
        "Gemini CLI",
        [Server(settings, dest.server_entry()), Hooks(settings, groups), skill_in(folder)],
        install_paths=[os.path.join(own, "settings.json")] if _antigravity_lives_in(own) else [own],
        program="gemini",
        next_step="trust your project's folder when asked: no server runs in an untrusted one",
        obstacles=lambda: _obstacles(settings),
        has_plugin=lambda: os.path.isdir(os.path.join(folder, "extensions", NAME)),
    )


def _antigravity_lives_in(folder: str) -> bool:
    return os.path.isdir(folder) and any(name.startswith(("antigravity", "config")) for name in os.listdir(folder))


def _obstacles(settings: str) -> list[str]:
    if read_document(settings).get(("hooksConfig", "enabled")) is False:
        return [f"All hooks are switched off. Remove hooksConfig.enabled from {settings}."]
    return []
