"""Setting up Claude Desktop, which has neither hooks nor projects."""

import glob
from os.path import join

from hardwon.clients.setup.client import Setup
from hardwon.clients.setup.destination import Destination
from hardwon.clients.setup.parts import Server


def setup(dest: Destination) -> Setup:
    # The packaged Windows app reads a folder of its own in place of the documented one.
    packages = glob.escape(join(dest.folder("LOCALAPPDATA", "AppData", "Local"), "Packages"))
    packaged = glob.glob(join(packages, "Claude_*", "LocalCache", "Roaming", "Claude"))
    folder = min(packaged, default=dest.app_data("Claude"))
    parts = [] if dest.project else [Server(join(folder, "claude_desktop_config.json"), dest.server_entry())]
    return Setup("Claude Desktop", parts, install_paths=[folder])
