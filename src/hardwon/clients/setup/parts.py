"""The things that hardwon puts into a client's files. Each can add itself, be recognised, and take itself out."""

import shlex
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from hardwon.clients.setup import shell_lines
from hardwon.clients.setup.destination import HOOK_PROGRAM, NAME, STORE_VARIABLES
from hardwon.clients.setup.documents import Document, Form
from hardwon.clients.setup.jsonc import Keys
from hardwon.model.records import Json

SCRIPT_HEADING = "// Written by `hardwon init`"


class Server(NamedTuple):
    """The MCP server's entry. Keys that the person added to it are kept."""

    file: str
    entry: Json
    section: str = "mcpServers"
    env_key: str = "env"
    unreadable: tuple[Form, ...] = ()

    @property
    def keys(self) -> Keys:
        return (self.section, NAME)

    @property
    def summary(self) -> str:
        return f"server: {shlex.join(_command_line(self.entry))}"

    def is_in(self, document: Document) -> bool:
        return document.get(self.keys) is not None and not self.is_remote(document)

    def is_remote(self, document: Document) -> bool:
        """Whether the person has registered a team's server under our name. That entry is theirs."""
        return any(document.get((*self.keys, key)) for key in ("url", "httpUrl", "serverUrl"))

    def add(self, document: Document) -> None:
        document.require_none_of(self.unreadable)
        existing = document.require(self.keys, dict)
        if existing is None:
            document.put(self.keys, self.entry)
        elif not self.is_remote(document):
            variables = (*self.keys, self.env_key)
            for name in STORE_VARIABLES:
                if value := self.entry.get(self.env_key, {}).get(name):
                    document.put((*variables, name), value)
                else:
                    document.remove((*variables, name))
            for key, value in self.entry.items():
                # What starts the server is ours to keep current. The other keys are defaults.
                if key in ("command", "args") or key not in existing:
                    document.put((*self.keys, key), value)

    def take_out(self, document: Document, original: Document) -> None:
        if self.is_in(document):
            document.remove(self.keys)
            document.prune(self.keys[:-1], original)
            # OpenCode adds this to any file that it loads, and so to one that `init` made.
            if list(document.data) == ["$schema"] and not original.text:
                document.remove(("$schema",))

    def launch(self, document: Document) -> tuple[list[str], dict[str, str]]:
        """Return the command line and the variables as registered."""
        entry = document.require(self.keys, dict)
        variables = document.require((*self.keys, self.env_key), dict) or {}
        return _command_line(entry), {name: str(value) for name, value in variables.items()}


class Hooks(NamedTuple):
    """One handler for each event. Ours go last and are updated in place, since Codex trusts hooks by position."""

    file: str
    entries: Mapping[str, Json]
    """By event: a handler, or a group with one handler under `hooks`."""
    section: str = "hooks"
    version: int | None = None
    """The `version` that the file must declare."""
    unreadable: tuple[Form, ...] = ()

    @property
    def summary(self) -> str:
        return f"hooks: {', '.join(self.entries)}"

    @property
    def wanted(self) -> dict[str, str]:
        """The command for each event."""
        return {event: entry.get("hooks", [entry])[0]["command"] for event, entry in self.entries.items()}

    def is_in(self, document: Document) -> bool:
        return bool(self.commands(document))

    def commands(self, document: Document) -> dict[str, str]:
        """Return the registered command of each event."""
        return {str(keys[1]): document.get((*keys, "command")) for keys in self.handlers(document)}

    def add(self, document: Document) -> None:
        document.require_none_of(self.unreadable)
        if self.version and document.get(("version",)) is None:
            document.put(("version",), self.version)
        for event, entry in self.entries.items():
            if ours := [keys for keys in self.handlers(document) if keys[1] == event]:
                handler = entry.get("hooks", [entry])[0]
                for key in handler.keys() & {"command", "shell"}:
                    document.put((*ours[0], key), handler[key])
            else:
                count = len(document.require((self.section, event), list) or ())
                document.put((self.section, event, count), entry)
        for keys in reversed(list(self.handlers(document))):
            if keys[1] not in self.entries:
                _remove_handler(document, keys)
                if document.get(keys[:2]) == []:
                    document.remove(keys[:2])

    def take_out(self, document: Document, original: Document) -> None:
        for keys in reversed(list(self.handlers(document))):
            _remove_handler(document, keys)
            document.prune(keys[:2], original)
        if self.version and list(document.data) == ["version"] and "version" not in original.data:
            document.remove(("version",))

    def handlers(self, document: Document) -> Iterator[Keys]:
        for event in document.require((self.section,), dict) or ():
            for entry in _items(document, (self.section, event)):
                for keys in (entry, *_items(document, (*entry, "hooks"))):
                    command = document.get((*keys, "command"))
                    if isinstance(command, str) and HOOK_PROGRAM in shell_lines.decoded(command):
                        yield keys


class MinimumSetting(NamedTuple):
    """A numeric setting of the client's own that must be high enough."""

    file: str
    key: str
    least: int

    @property
    def summary(self) -> str:
        return f"{self.key}: at least {self.least}"

    def is_in(self, document: Document) -> bool:
        value = document.get((self.key,))
        return isinstance(value, int) and value >= self.least

    def add(self, document: Document) -> None:
        if not self.is_in(document):
            document.put((self.key,), self.least)

    def take_out(self, document: Document, original: Document) -> None:
        if document.get((self.key,)) != self.least:
            return
        if self.key in original.data:
            document.put((self.key,), original.data[self.key])
        else:
            document.remove((self.key,))


class InstructionFile(NamedTuple):
    """A whole file of instructions for the agent, in a folder named for hardwon."""

    file: str
    text: str
    summary: str = "skill"

    def is_in(self, document: Document) -> bool:
        return bool(document.text)

    def add(self, document: Document) -> None:
        if document.text.splitlines() != self.text.splitlines():
            document.text = self.text

    def take_out(self, document: Document, original: Document) -> None:
        document.text = ""


class Script(NamedTuple):
    """A file of JavaScript that the client loads, and that forwards its events to the hook."""

    file: str
    text: str
    summary: str = "hooks"

    def is_in(self, document: Document) -> bool:
        return document.text.startswith(SCRIPT_HEADING)

    def add(self, document: Document) -> None:
        if document.text.splitlines() != self.text.splitlines():
            document.text = self.text

    def take_out(self, document: Document, original: Document) -> None:
        if self.is_in(document):
            document.text = original.text


Part = Server | Hooks | MinimumSetting | InstructionFile | Script


def _command_line(entry: Json) -> list[str]:
    command, arguments = entry.get("command", ""), entry.get("args")
    words = command if isinstance(command, list) else [command, *(arguments if isinstance(arguments, list) else ())]
    return [str(word) for word in words]


def _items(document: Document, keys: Keys) -> list[Keys]:
    value = document.get(keys)
    return [(*keys, index) for index in range(len(value))] if isinstance(value, list) else []


def _remove_handler(document: Document, keys: Keys) -> None:
    alone_in_group = keys[-2] == "hooks" and len(document.get(keys[:-1])) == 1
    document.remove(keys[:-2] if alone_in_group else keys)
