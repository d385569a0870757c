"""Setting up Claude Code."""

from os.path import join

from hardwon.clients.setup.changes import read_document
from hardwon.clients.setup.client import HOOK_SECONDS, Setup, enables_plugin, hook_commands, hook_group, skill_in
from hardwon.clients.setup.destination import Destination
from hardwon.clients.setup.parts import Hooks, Server


def setup(dest: Destination) -> Setup:
    own = dest.folder("CLAUDE_CONFIG_DIR", ".claude")
    state = join(dest.folder("CLAUDE_CONFIG_DIR"), ".claude.json")
    folder = dest.scoped(own, ".claude")
    settings = join(folder, "settings.json")
    # Left to itself, it takes Git Bash where that is installed and PowerShell elsewhere. No line suits both.
    shell = {"shell": "powershell"} if dest.platform == "win32" else {}
    groups = {
        event: hook_group(command, HOOK_SECONDS, **shell)
        for event, command in hook_commands(dest, "claude-code").items()
    }
    return Setup(
        "Claude Code",
        [
            # Without alwaysLoad the first request may go out before the server is up, and has only the tools' names.
            Server(dest.scoped(state, ".mcp.json"), dest.server_entry(type="stdio", alwaysLoad=True)),
            Hooks(settings, groups, unreadable=("comments", "UTF-16")),
            skill_in(folder),
        ],
        install_paths=[own, state],
        program="claude",
        next_step="trust the folder and approve the server when asked" if dest.project else "",
        obstacles=lambda: _obstacles(settings),
        has_plugin=lambda: enables_plugin(settings),
    )


def _obstacles(settings: str) -> list[str]:
    if read_document(settings).get(("disableAllHooks",)):
        return [f"All hooks are switched off. Remove disableAllHooks from {settings}."]
    return []
