"""Setting up Windsurf, now called Devin Desktop. Its older agent, Cascade, has settings of its own."""

from os.path import isdir, join

from hardwon.clients.setup.client import Setup, skill_in
from hardwon.clients.setup.parts import Part, Server
from hardwon.clients.setup.site import Site


def setup(site: Site) -> Setup:
    devin = site.app_data("devin") if site.platform == "win32" else site.config("devin")
    cascade = site.home(".codeium", "windsurf")
    folders = [site.scoped(devin, ".devin")]
    if not site.project and (isdir(cascade) or not isdir(devin)):
        folders.append(cascade)
    parts: list[Part] = []
    for folder in folders:
        parts += [Server(join(folder, "mcp_config.json"), site.server_entry()), skill_in(folder)]
    return Setup("Windsurf", parts, signs=[devin, cascade], program="windsurf")
