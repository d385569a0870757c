"""Setting up pi."""

from os.path import join

from hardwon.clients.setup.client import Setup, script, skill_in
from hardwon.clients.setup.destination import NAME, Destination
from hardwon.clients.setup.parts import Server


def setup(dest: Destination) -> Setup:
    own = dest.folder("PI_CODING_AGENT_DIR", ".pi", "agent")
    folder = dest.scoped(own, ".pi")
    return Setup(
        "pi",
        [
            # Otherwise only the model's scripts can reach the tools.
            Server(join(folder, "mcp.json"), dest.server_entry(exposure="direct"), unreadable=("comments", "UTF-16")),
            script(dest, "pi", "extension.js", join(folder, "extensions", f"{NAME}.js")),
            skill_in(folder),
        ],
        install_paths=[own],
        next_step="trust the project when asked" if dest.project else "",
    )
