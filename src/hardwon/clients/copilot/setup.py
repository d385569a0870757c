"""Setting up GitHub Copilot, on the command line and in VS Code."""

from os.path import isdir, join

from hardwon.clients.setup.client import HOOK_SECONDS, Setup, enables_plugin, hook_commands, skill_in
from hardwon.clients.setup.destination import NAME, Destination
from hardwon.clients.setup.parts import Hooks, Part, Server


def setup(dest: Destination) -> Setup:
    own, editor = dest.folder("COPILOT_HOME", ".copilot"), dest.app_data("Code", "User")
    folder = dest.scoped(own, ".github")
    handlers = {
        event: {"type": "command", "command": command, "timeoutSec": HOOK_SECONDS}
        for event, command in hook_commands(dest, "copilot").items()
    }
    servers = dest.scoped(join(own, "mcp-config.json"), ".mcp.json")
    parts: list[Part] = [
        Server(servers, dest.server_entry(type="stdio", tools=["*"]), unreadable=("UTF-16",)),
        Hooks(
            join(folder, "hooks", f"{NAME}.json"),
            handlers,
            version=1,
            unreadable=("comments", "byte order mark", "UTF-16"),
        ),
        skill_in(folder),
    ]
    if isdir(editor) and not dest.project:
        parts.append(Server(join(editor, "mcp.json"), dest.server_entry(type="stdio"), "servers"))
    return Setup(
        "Copilot",
        parts,
        install_paths=[own, editor],
        program="copilot",
        next_step="trust the folder when asked: no hook runs in an untrusted one" if dest.project else "",
        has_plugin=lambda: enables_plugin(join(folder, "settings.json")),
    )
