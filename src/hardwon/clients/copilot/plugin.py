"""The Copilot CLI's plugin."""

from hardwon.clients.setup.destination import NAME
from hardwon.clients.setup.plugins import Files, Plugin


def files(plugin: Plugin) -> Files:
    return plugin.markdown_commands | {
        "/.github/plugin/marketplace.json": plugin.marketplace,
        "plugin.json": plugin.manifest | {"commands": "commands/", "hooks": "hooks.json", "mcpServers": ".mcp.json"},
        # Otherwise it starts in the plugin's folder.
        ".mcp.json": {"mcpServers": {NAME: plugin.server | {"cwd": "."}}},
        "hooks.json": {"version": 1, "hooks": plugin.hooks},
    }
