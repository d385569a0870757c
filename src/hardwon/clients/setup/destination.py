"""Where hardwon is being set up, and the command lines that clients are given."""

import json
import os
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Mapping
from typing import NamedTuple

import hardwon
from hardwon import clients
from hardwon.clients.setup import shell_lines
from hardwon.model.errors import Refused
from hardwon.model.records import Json, Place
from hardwon.model.remarks import LABEL, Speech
from hardwon.model.settings import Settings

NAME = "hardwon"
HOOK_PROGRAM = "hardwon-hook"
_HOOK_SCRIPT = os.path.join(os.path.dirname(hardwon.__file__), "hook", "start.py")
HOW_TO_INSTALL = (
    "hardwon is not on the PATH. Run pipx install . in a clone of its repository, then restart this client."
)
STORE_VARIABLES = ("HARDWON_HOME", "HARDWON_DB")


class Destination(NamedTuple):
    settings: Settings
    environ: Mapping[str, str]
    project: Place | None = None
    """None for the user's own settings."""
    tools: str = "core"
    platform: str = sys.platform
    is_plugin: bool = False
    """Whether it is for a plugin, which holds no path and runs on any system."""

    def home(self, *names: str) -> str:
        return os.path.join(self.settings.user_home, *names)

    def folder(self, variable: str, *default: str) -> str:
        """Return the folder that `variable` names, else `default` under the home folder."""
        named = self.environ.get(variable)
        return os.path.abspath(named) if named else self.home(*default)

    def app_data(self, *names: str) -> str:
        """Return a path where desktop programs keep their settings."""
        if self.platform == "darwin":
            return self.home("Library", "Application Support", *names)
        if self.platform == "win32":
            return os.path.join(self.folder("APPDATA", "AppData", "Roaming"), *names)
        return self.config(*names)

    def config(self, *names: str) -> str:
        return os.path.join(self.folder("XDG_CONFIG_HOME", ".config"), *names)

    def scoped(self, for_user: str, in_project: str) -> str:
        return os.path.join(self.project.folder, *in_project.split("/")) if self.project else for_user

    @property
    def variables(self) -> dict[str, str]:
        """The variables that lead to this store. A client started from the desktop does not inherit the shell's."""
        variables = {}
        if self.settings.home != self.home(".hardwon"):
            variables["HARDWON_HOME"] = self.settings.home
        if self.settings.sqlite_file != os.path.join(self.settings.home, "memory.db"):
            variables["HARDWON_DB"] = self.settings.sqlite_file
        return variables

    def server_entry(self, **extra: object) -> Json:
        """Return the settings that start the server, in the form that most clients share."""
        entry: Json = {
            "command": NAME if self.is_plugin else _program(NAME),
            "args": ["serve", "--tools", self.tools],
            **extra,
        }
        return entry | ({"env": self.variables} if self.variables else {})

    def editor_entry(self, open_folder: str = "") -> Json:
        """Return `server_entry` for an editor, which may start it anywhere. `open_folder` is its variable for that."""
        entry, folder = self.server_entry(), open_folder or (self.project.folder if self.project else "")
        return entry | {"args": [*entry["args"], "--project", folder]} if folder else entry

    @property
    def hook_program(self) -> str:
        return _program(HOOK_PROGRAM)

    def hook_command(self, client: str, event: str) -> str:
        """Return a hook's command line. It succeeds even once hardwon is gone, since a failure can block the client."""
        if self.is_plugin:
            return _plugin_line(client, event)
        program = self.hook_program
        if self.platform != "win32":
            assignments = "".join(f"{name}={shlex.quote(value)} " for name, value in self.variables.items())
            # The same program, started without `site`, costs half as much. An upgrade can move its file, though.
            starts = ([sys.executable, "-EPS", _HOOK_SCRIPT], [program])
            return "".join(f"{assignments}{shlex.join(start)} {client} {event} || " for start in starts) + "true"
        return shell_lines.for_powershell(program, f"{client} {event}", self.variables)


def _plugin_line(client: str, event: str) -> str:
    """Return a plugin's hook line. The one for a conversation's start says how to install hardwon if it is missing."""
    command, adapter = f"{HOOK_PROGRAM} {client} {event} --plugin", clients.hook_adapter(client)
    if adapter.events[event] != "start":
        return f"{command}; exit 0"
    missing = Speech(to_agent=f"{LABEL} Tell the user: {HOW_TO_INSTALL}", to_person=HOW_TO_INSTALL)
    return shell_lines.for_any_shell(command, otherwise=f"echo '{json.dumps(adapter.reply(event, missing))}'")


def _program(name: str) -> str:
    """Find one of our programs, keeping links: they outlive an upgrade, and Codex distrusts a changed command."""
    folders = (os.path.dirname(os.path.abspath(sys.argv[0])), sysconfig.get_path("scripts"))
    for folder in folders:
        if shutil.which(HOOK_PROGRAM, path=folder) and (found := shutil.which(name, path=folder)):
            return os.path.abspath(found)
    if found := shutil.which(name):
        return os.path.abspath(found)
    raise Refused(f"The program `{name}` was not found. Install hardwon as a package, so that clients can start it.")
