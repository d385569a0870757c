"""Setting up Claude Desktop, which has neither hooks nor projects."""

import glob
from os.path import join

from hardwon.clients.setup.client import Setup
from hardwon.clients.setup.parts import Server
from hardwon.clients.setup.site import Site


def setup(site: Site) -> Setup:
    # The packaged Windows app reads a folder of its own in place of the documented one.
    packages = glob.escape(join(site.folder("LOCALAPPDATA", "AppData", "Local"), "Packages"))
    packaged = glob.glob(join(packages, "Claude_*", "LocalCache", "Roaming", "Claude"))
    folder = min(packaged, default=site.app_data("Claude"))
    parts = [] if site.project else [Server(join(folder, "claude_desktop_config.json"), site.server_entry())]
    return Setup("Claude Desktop", parts, signs=[folder])
