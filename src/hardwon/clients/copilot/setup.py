"""Setting up GitHub Copilot, on the command line and in VS Code."""

from os.path import isdir, join

from hardwon.clients.setup.client import HOOK_SECONDS, Setup, hook_commands, skill_in
from hardwon.clients.setup.parts import Hooks, Part, Server
from hardwon.clients.setup.site import NAME, Site


def setup(site: Site) -> Setup:
    own, editor = site.folder("COPILOT_HOME", ".copilot"), site.app_data("Code", "User")
    folder = site.scoped(own, ".github")
    handlers = {
        event: {"type": "command", "command": command, "timeoutSec": HOOK_SECONDS}
        for event, command in hook_commands(site, "copilot", powershell=True).items()
    }
    parts: list[Part] = [
        Server(site.scoped(join(own, "mcp-config.json"), ".mcp.json"), site.server_entry(type="stdio", tools=["*"])),
        Hooks(join(folder, "hooks", f"{NAME}.json"), handlers, version=1),
        skill_in(folder),
    ]
    if isdir(editor) and not site.project:
        parts.append(Server(join(editor, "mcp.json"), site.server_entry(type="stdio"), "servers"))
    return Setup("Copilot", parts, signs=[own, editor], program="copilot")
