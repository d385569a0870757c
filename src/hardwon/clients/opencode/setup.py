"""Setting up OpenCode, in the format of its first version, which the second reads too."""

from os.path import exists, join

from hardwon.clients.setup.client import Setup, script, skill_in
from hardwon.clients.setup.destination import NAME, Destination
from hardwon.clients.setup.parts import Server
from hardwon.model.records import Json


def setup(dest: Destination) -> Setup:
    own = dest.config("opencode")
    folder = dest.scoped(own, ".opencode")
    folders = [dest.project.folder, folder] if dest.project else [folder]
    candidates = [join(parent, name) for parent in folders for name in ("opencode.jsonc", "opencode.json")]
    config = next(filter(exists, candidates), join(folders[0], "opencode.json"))
    standard = dest.server_entry()
    entry: Json = {"type": "local", "command": [standard["command"], *standard["args"]]}
    if dest.variables:
        entry["environment"] = dest.variables
    plugin = script(dest, "opencode", "plugin.js", join(folder, "plugins", f"{NAME}.js"))
    parts = (Server(config, entry, "mcp", env_key="environment"), plugin, skill_in(folder))
    return Setup("OpenCode", parts, install_paths=[own], program="opencode")
