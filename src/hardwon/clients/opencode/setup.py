"""Setting up OpenCode, in the format of its first version, which the second reads too."""

from os.path import exists, join

from hardwon.clients.setup.client import Setup, skill_in
from hardwon.clients.setup.parts import Server
from hardwon.clients.setup.site import Site
from hardwon.model.records import Json


def setup(site: Site) -> Setup:
    own = site.config("opencode")
    folder = site.scoped(own, ".opencode")
    folders = [site.project.folder, folder] if site.project else [folder]
    candidates = [join(parent, name) for parent in folders for name in ("opencode.jsonc", "opencode.json")]
    config = next(filter(exists, candidates), join(folders[0], "opencode.json"))
    standard = site.server_entry()
    entry: Json = {"type": "local", "command": [standard["command"], *standard["args"]]}
    if site.variables:
        entry["environment"] = site.variables
    parts = (Server(config, entry, "mcp", env_key="environment"), skill_in(folder))
    return Setup("OpenCode", parts, signs=[own], program="opencode")
