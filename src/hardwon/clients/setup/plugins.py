"""The plugins that this repository holds, made from what each client's `setup.py` has `init` write.

A plugin cannot know where hardwon is installed, so it finds the programs on the PATH.
"""

import json
import os
from collections.abc import Iterator
from importlib.metadata import metadata
from typing import NamedTuple

from hardwon import __version__, clients, skill
from hardwon.clients.setup.client import setup_of
from hardwon.clients.setup.destination import HOW_TO_INSTALL, NAME, Destination
from hardwon.clients.setup.parts import Hooks, Server
from hardwon.model.records import Json
from hardwon.model.remarks import LABEL
from hardwon.model.settings import Settings

FOLDER = "plugins"
Files = dict[str, str | Json]
"""By path. One that starts with `/` lies at the repository's root, the others in the plugin's folder."""


class Command(NamedTuple):
    name: str
    description: str
    hint: str
    prompt: str

    def text(self, typed: str) -> str:
        """Return the prompt around the person's words, marked so that hooks take only those as typed."""
        return (
            f"{LABEL} {self.prompt}\n\n<user_query>{typed}</user_query>\n\n"
            f"If hardwon's tools are missing, tell me only this: {HOW_TO_INSTALL}\n"
        )

    def as_markdown(self, typed: str, **front: str) -> str:
        lines = (f"{key}: {json.dumps(value)}\n" for key, value in (front | {"description": self.description}).items())
        return f"---\n{''.join(lines)}---\n\n{self.text(typed)}"


COMMANDS = (
    Command(
        "remember",
        "Keep an instruction for all later conversations, in every client",
        "INSTRUCTION",
        "Call hardwon's tool `remember` for this instruction of mine, with my exact words as `quote`. Add a `check` if"
        " one can enforce it exactly. Then tell me in one line what was saved.",
    ),
    Command(
        "ask",
        "Ask what earlier conversations in this project decided, found or ran",
        "QUESTION",
        "Call hardwon's tool `ask` with this question. Answer from what it returns, with the dates, and say so if it"
        " holds no answer.",
    ),
    Command(
        "enforce",
        "Turn the rules in a rule file into checks",
        "[FILE]",
        "Read the rule file named below, or if none is, this project's own, such as AGENTS.md. For each rule that a"
        " check can enforce exactly, call hardwon's tool `remember` with the rule as `text`, its line verbatim as"
        " `quote`, and the `check`. Skip the others. Then list what was saved, and what waits for my approval.",
    ),
)


class Plugin(NamedTuple):
    """What a client's `plugin.py` lays out as files."""

    client: str
    server: Json
    hooks: Json

    @property
    def manifest(self) -> Json:
        return {"name": NAME, "version": __version__, "description": metadata(NAME)["Summary"]}

    @property
    def yielding_server(self) -> Json:
        """The server for a client that would start it beside the one from `init`. It then offers nothing."""
        return self.server | {"args": [*self.server["args"], "--plugin", self.client]}

    @property
    def source(self) -> str:
        return f"./{FOLDER}/{self.client}"

    @property
    def marketplace(self) -> Json:
        """The list of plugins, in the form that Claude Code began."""
        about = {"description": self.manifest["description"]}
        listed = [{"name": NAME, "source": self.source, **about}]
        return {"name": NAME, "owner": {"name": NAME}, "metadata": about, "plugins": listed}

    @property
    def markdown_commands(self) -> Files:
        return {
            f"commands/{command.name}.md": command.as_markdown("$ARGUMENTS", **{"argument-hint": command.hint})
            for command in COMMANDS
        }


def files() -> Iterator[tuple[str, str]]:
    """Yield each file's path from the repository's root, and its text."""
    home = os.path.abspath(os.sep)
    own = os.path.join(home, f".{NAME}")
    settings = Settings(own, home, os.path.join(own, "memory.db"))
    for client in clients.names("plugin"):
        parts = setup_of(client, Destination(settings, {}, platform="linux", is_plugin=True)).parts
        server = next(part.entry for part in parts if isinstance(part, Server))
        hooks = {event: [entry] for part in parts if isinstance(part, Hooks) for event, entry in part.entries.items()}
        laid_out: Files = clients.load(client, "plugin").files(Plugin(client, server, hooks))
        for path, content in (laid_out | {f"skills/{skill.NAME}/SKILL.md": skill.text()}).items():
            text = content if isinstance(content, str) else json.dumps(content, indent=2) + "\n"
            yield path[1:] if path.startswith("/") else f"{FOLDER}/{client}/{path}", text
