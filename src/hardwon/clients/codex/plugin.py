"""Codex's plugin. Codex has no slash commands for plugins, and calls a skill by `$name` instead."""

from hardwon.clients.setup.destination import NAME
from hardwon.clients.setup.plugins import COMMANDS, Files, Plugin


def files(plugin: Plugin) -> Files:
    listed = {"name": NAME, "source": {"source": "local", "path": plugin.source}}
    skills: Files = {
        f"skills/{command.name}/SKILL.md": command.as_markdown("the rest of my message", name=command.name)
        for command in COMMANDS
    }
    return skills | {
        "/.agents/plugins/marketplace.json": {"name": NAME, "plugins": [listed]},
        ".codex-plugin/plugin.json": plugin.manifest,
        ".mcp.json": {"mcpServers": {NAME: plugin.server}},
        "hooks/hooks.json": {"hooks": plugin.hooks},
    }
