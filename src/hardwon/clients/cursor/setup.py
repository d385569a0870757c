"""Setting up Cursor."""

from os.path import join

from hardwon.clients.setup.client import HOOK_SECONDS, Setup, hook_commands, skill_in
from hardwon.clients.setup.destination import Destination
from hardwon.clients.setup.parts import Hooks, Server


def setup(dest: Destination) -> Setup:
    own = dest.home(".cursor")
    folder = dest.scoped(own, ".cursor")
    commands = hook_commands(dest, "cursor")
    handlers = {event: {"command": command, "timeout": HOOK_SECONDS} for event, command in commands.items()}
    return Setup(
        "Cursor",
        [
            Server(join(folder, "mcp.json"), dest.editor_entry("${workspaceFolder}")),
            Hooks(join(folder, "hooks.json"), handlers, version=1),
            skill_in(folder),
        ],
        install_paths=[own],
        program="cursor-agent",
        next_step="trust the workspace" if dest.project else "",
    )
