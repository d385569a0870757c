"""Setting up Windsurf, now called Devin Desktop. Its older agent, Cascade, has settings of its own."""

from os.path import isdir, join

from hardwon.clients.setup.client import Setup, skill_in
from hardwon.clients.setup.destination import Destination
from hardwon.clients.setup.parts import Part, Server


def setup(dest: Destination) -> Setup:
    devin = dest.app_data("devin") if dest.platform == "win32" else dest.config("devin")
    cascade = dest.home(".codeium", "windsurf")
    folders = [dest.scoped(devin, ".devin")]
    if not dest.project and (isdir(cascade) or not isdir(devin)):
        folders.append(cascade)
    parts: list[Part] = []
    for folder in folders:
        parts += [Server(join(folder, "mcp_config.json"), dest.editor_entry()), skill_in(folder)]
    return Setup("Windsurf", parts, install_paths=[devin, cascade], program="windsurf")
