"""Claude Code's plugin."""

from hardwon.clients.setup.destination import NAME
from hardwon.clients.setup.plugins import Files, Plugin


def files(plugin: Plugin) -> Files:
    return plugin.markdown_commands | {
        "/.claude-plugin/marketplace.json": plugin.marketplace,
        ".claude-plugin/plugin.json": plugin.manifest | {"author": {"name": NAME}},
        ".mcp.json": {"mcpServers": {NAME: plugin.yielding_server}},
        "hooks/hooks.json": {"hooks": plugin.hooks},
    }
