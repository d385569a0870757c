"""Setting up Claude Code."""

from os.path import join

from hardwon.clients.setup.changes import read_document
from hardwon.clients.setup.client import Setup, hook_commands, hook_group, skill_in
from hardwon.clients.setup.parts import Hooks, Server
from hardwon.clients.setup.site import Site


def setup(site: Site) -> Setup:
    own = site.folder("CLAUDE_CONFIG_DIR", ".claude")
    state = join(site.folder("CLAUDE_CONFIG_DIR"), ".claude.json")
    folder = site.scoped(own, ".claude")
    settings = join(folder, "settings.json")
    groups = {event: hook_group(command) for event, command in hook_commands(site, "claude-code").items()}
    return Setup(
        "Claude Code",
        [
            # Without alwaysLoad the first request may go out before the server is up, and has only the tools' names.
            Server(site.scoped(state, ".mcp.json"), site.server_entry(type="stdio", alwaysLoad=True)),
            Hooks(settings, groups, strict=True),
            skill_in(folder),
        ],
        signs=[own, state],
        program="claude",
        then="trust the folder and approve the server when asked" if site.project else "",
        obstacles=lambda: _obstacles(settings),
    )


def _obstacles(settings: str) -> list[str]:
    if read_document(settings).get(("disableAllHooks",)):
        return [f"All hooks are switched off. Remove disableAllHooks from {settings}."]
    return []
