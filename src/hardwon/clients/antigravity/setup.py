"""Setting up Antigravity: the app, the IDE and `agy`."""

from os.path import isdir, join

from hardwon import skill
from hardwon.clients.antigravity.hooks import EVENTS
from hardwon.clients.setup import shell_lines
from hardwon.clients.setup.client import HOOK_SECONDS, Setup, hook_commands, skill_in
from hardwon.clients.setup.destination import NAME, Destination
from hardwon.clients.setup.parts import Hooks, InstructionFile, Part, Server
from hardwon.model.records import Json


def setup(dest: Destination) -> Setup:
    current, app, cli, ide = (
        dest.home(".gemini", name) for name in ("config", "antigravity", "antigravity-cli", "antigravity-ide")
    )
    folder = dest.scoped(current, ".agents")
    commands = hook_commands(dest, "antigravity")
    if dest.platform == "win32":
        # It runs hooks with cmd, and breaks every quote on the way there.
        commands = {event: shell_lines.encoded(command) for event, command in commands.items()}
    entries = {event: _entry(event, command) for event, command in commands.items()}
    parts: list[Part] = [
        Server(join(folder, "mcp_config.json"), dest.editor_entry()),
        Hooks(join(folder, "hooks.json"), entries, section=NAME),
        skill_in(folder),
    ]
    # Nothing on disk tells a build's age, so the folders that older ones read are served as well.
    for older in [] if dest.project else [app, *filter(isdir, (cli, ide))]:
        parts.append(Server(join(older, "mcp_config.json"), dest.server_entry()))
        parts.append(InstructionFile(join(older, "mcp", NAME, "instructions.md"), _instructions(), "guide"))
    return Setup("Antigravity", parts, install_paths=[current, app, cli, ide], program="agy")


def _entry(event: str, command: str) -> Json:
    """Return an event's entry: grouped for tools, flat for the others. A wrong shape disables the whole file."""
    handler = {"type": "command", "command": command, "timeout": HOOK_SECONDS}
    return {"matcher": ".*", "hooks": [handler]} if EVENTS.get(event) == "step" else handler


def _instructions() -> str:
    """Return the skill without its front matter."""
    return skill.text().partition("\n---\n")[2].lstrip()
