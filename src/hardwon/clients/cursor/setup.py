"""Setting up Cursor."""

from os.path import join

from hardwon.clients.setup.client import HOOK_SECONDS, Setup, hook_commands, skill_in
from hardwon.clients.setup.parts import Hooks, Server
from hardwon.clients.setup.site import Site


def setup(site: Site) -> Setup:
    own = site.home(".cursor")
    folder = site.scoped(own, ".cursor")
    commands = hook_commands(site, "cursor", powershell=True)
    handlers = {event: {"command": command, "timeout": HOOK_SECONDS} for event, command in commands.items()}
    return Setup(
        "Cursor",
        [
            Server(join(folder, "mcp.json"), site.server_entry()),
            Hooks(join(folder, "hooks.json"), handlers, version=1),
            skill_in(folder),
        ],
        signs=[own],
        program="cursor-agent",
        then="trust the workspace" if site.project else "",
    )
