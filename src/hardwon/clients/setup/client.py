"""What setting up one client amounts to, and the pieces that several clients share."""

import json
import os
import shutil
from collections.abc import Callable, Sequence
from importlib import resources
from typing import NamedTuple

from hardwon import clients, skill
from hardwon.clients.setup.changes import holds_any, read_document
from hardwon.clients.setup.destination import NAME, Destination
from hardwon.clients.setup.parts import SCRIPT_HEADING, InstructionFile, Part, Script
from hardwon.model.records import Json

HOOK_SECONDS = 10
"""The hook keeps a deadline of its own. This one only has to outlast a slow start of Python."""


class Setup(NamedTuple):
    title: str
    parts: Sequence[Part]
    """Empty for a scope that the client does not have."""
    install_paths: Sequence[str]
    """Files and folders that show that the client is installed."""
    program: str = ""
    next_step: str = ""
    """What is left for the person to do, besides restarting the client."""
    obstacles: Callable[[], list[str]] = list
    """Settings of the client's own that keep hardwon from working, each with its remedy."""
    has_plugin: Callable[[], bool] = bool
    """Whether the user has installed hardwon's plugin."""

    def is_installed(self, dest: Destination) -> bool:
        on_path = self.program and shutil.which(self.program, path=dest.environ.get("PATH", ""))
        return bool(on_path) or any(map(os.path.exists, self.install_paths))

    def is_registered(self, ignored_files: Sequence[str] = ()) -> bool:
        """Whether hardwon is in any of the client's files. Raises InvalidInput for one that cannot be parsed."""
        return any(holds_any(read_document(part.file), [part]) for part in self.parts if part.file not in ignored_files)


def setup_of(name: str, dest: Destination) -> Setup:
    setup: Setup = clients.load(name, "setup").setup(dest)
    return setup


def installed(dest: Destination) -> list[str]:
    return [name for name in clients.names() if setup_of(name, dest).is_installed(dest)]


def enables_plugin(file: str, section: str = "enabledPlugins") -> bool:
    """Whether a settings file switches hardwon's plugin on, from whichever marketplace."""
    listed = read_document(file).require((section,), dict) or {}
    states = (state for name, state in listed.items() if name.startswith(f"{NAME}@"))
    return any(state.get("enabled") if isinstance(state, dict) else state for state in states)


def skill_in(folder: str) -> InstructionFile:
    return InstructionFile(os.path.join(folder, "skills", skill.NAME, "SKILL.md"), skill.text())


def script(dest: Destination, name: str, source: str, file: str) -> Script:
    """Return the script in a client's package, below the code that starts the hook."""
    scope = "project" if dest.project else "user"
    hook = json.dumps({"program": dest.hook_program, "client": name, "env": dest.variables, "scope": scope})
    heading = f"{SCRIPT_HEADING}, which replaces any edits. It only forwards events.\nconst HOOK = {hook}\n"
    pieces = (resources.files(__package__) / "forward.js", resources.files(clients.load(name)) / source)
    return Script(file, "\n".join([heading, *(piece.read_text("utf-8") for piece in pieces)]))


def hook_commands(dest: Destination, name: str) -> dict[str, str]:
    """Return each event's command line."""
    return {event: dest.hook_command(name, event) for event in clients.hook_adapter(name).events}


def hook_group(command: str, timeout: int = HOOK_SECONDS, **extra: str) -> Json:
    """Return a hook in the shape that Claude Code, Codex and Gemini CLI share. With no matcher it takes every tool."""
    return {"hooks": [{"type": "command", "command": command, "timeout": timeout, **extra}]}
