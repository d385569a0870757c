"""Gemini CLI's extension."""

import tomlkit

from hardwon.clients.setup.destination import NAME
from hardwon.clients.setup.plugins import COMMANDS, Files, Plugin


def files(plugin: Plugin) -> Files:
    commands: Files = {
        f"commands/{NAME}/{command.name}.toml": tomlkit.dumps(
            {"description": command.description, "prompt": tomlkit.string(command.text("{{args}}"), multiline=True)}
        )
        for command in COMMANDS
    }
    return commands | {
        # Under the name that `init` uses, it would be started with that entry's arguments.
        "gemini-extension.json": plugin.manifest | {"mcpServers": {f"{NAME}-plugin": plugin.yielding_server}},
        "hooks/hooks.json": {"hooks": plugin.hooks},
    }
