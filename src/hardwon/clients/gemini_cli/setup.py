"""Setting up Gemini CLI."""

import os

from hardwon.clients.setup.changes import read_document
from hardwon.clients.setup.client import HOOK_SECONDS, Setup, hook_commands, hook_group, skill_in
from hardwon.clients.setup.parts import Hooks, Server
from hardwon.clients.setup.site import Site
from hardwon.model.clock import SECOND


def setup(site: Site) -> Setup:
    own = os.path.join(site.folder("GEMINI_CLI_HOME"), ".gemini")
    folder = site.scoped(own, ".gemini")
    settings = os.path.join(folder, "settings.json")
    commands = hook_commands(site, "gemini-cli", powershell=True)
    groups = {event: hook_group(command, HOOK_SECONDS * SECOND) for event, command in commands.items()}
    return Setup(
        "Gemini CLI",
        [Server(settings, site.server_entry()), Hooks(settings, groups), skill_in(folder)],
        signs=[os.path.join(own, "settings.json")] if _antigravity_lives_in(own) else [own],
        program="gemini",
        then="trust your project's folder when asked: no server runs in an untrusted one",
        obstacles=lambda: _obstacles(settings),
    )


def _antigravity_lives_in(folder: str) -> bool:
    return os.path.isdir(folder) and any(name.startswith(("antigravity", "config")) for name in os.listdir(folder))


def _obstacles(settings: str) -> list[str]:
    if read_document(settings).get(("hooksConfig", "enabled")) is False:
        return [f"All hooks are switched off. Remove hooksConfig.enabled from {settings}."]
    return []
