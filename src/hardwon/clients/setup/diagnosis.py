"""What `doctor` finds out about each client."""

import os
import shlex
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from typing import TextIO

import anyio
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from hardwon import clients
from hardwon.clients.setup import changes, shell_lines
from hardwon.clients.setup.client import setup_of
from hardwon.clients.setup.destination import HOOK_PROGRAM, NAME, STORE_VARIABLES, Destination
from hardwon.clients.setup.documents import Document
from hardwon.clients.setup.parts import Hooks, Part, Script, Server
from hardwon.model import clock
from hardwon.model.errors import InvalidInput, Refused
from hardwon.model.records import Check, Verdict
from hardwon.model.text import counted, one_line
from hardwon.store import heartbeat

PATIENCE_SECONDS = 30

Handshakes = dict[str, tuple[Verdict, str]]
"""By command line and variables, since most clients start the same server."""


def of_clients(dest: Destination, named: Sequence[str]) -> Iterator[Check]:
    """Check the named clients, else all installed ones, in the user's settings and in those of `dest`'s project."""
    user = dest._replace(project=None)
    handshakes: Handshakes = {}
    for client in named or clients.names():
        examiners = [ClientChecks(client, scope, handshakes) for scope in ([user, dest] if dest.project else [user])]
        checks = [check for examiner in examiners for check in examiner.checks()]
        yield from checks
        if not checks and (named or examiners[0].setup.is_installed(user)):
            yield examiners[0].found("registration", "fault" if named else "warning", "hardwon is not set up.")


class ClientChecks:
    """The checks of one client in one scope."""

    def __init__(self, client: str, dest: Destination, handshakes: Handshakes) -> None:
        self.client, self.dest, self.handshakes = client, dest, handshakes
        self.setup = setup_of(client, dest)

    def checks(self) -> Iterator[Check]:
        """Check each registered part. Yields nothing if hardwon is not registered at all."""
        # Most projects have no set-up of their own, and need none.
        needs_init = not self.dest.project
        try:
            if not self.setup.is_registered(self._shared_files()):
                yield from self._of_plugin() if self.setup.has_plugin() else ()
                return
            needs_init = True
            for part in self.setup.parts:
                yield from self._of_part(part, changes.read_document(part.file))
            for obstacle in self.setup.obstacles():
                problem, _, remedy = obstacle.partition(". ")
                yield self.found("hooks", "warning", f"{problem}.", remedy)
        except InvalidInput as error:
            remedy = f"Fix the file, then run `{self._init}`." if needs_init else "Fix the file."
            yield self.found("registration", "fault", str(error), remedy)

    def found(self, topic: str, verdict: Verdict, detail: str, remedy: str = "") -> Check:
        subject = f"{self.client} (project)" if self.dest.project else self.client
        return Check(subject, topic, verdict, detail, "" if verdict == "ok" else remedy or f"Run `{self._init}`.")

    @property
    def _init(self) -> str:
        return f"hardwon init --client {self.client}" + (" --scope project" if self.dest.project else "")

    def _shared_files(self) -> list[str]:
        """Return the other clients' files. An entry in one of these may have been made for another client."""
        return [
            part.file for other in clients.names() if other != self.client for part in setup_of(other, self.dest).parts
        ]

    def _of_plugin(self) -> Iterator[Check]:
        if all(shutil.which(name, path=self.dest.environ.get("PATH", "")) for name in (NAME, HOOK_PROGRAM)):
            yield self.found("registration", "ok", "The plugin is installed.")
            yield self._of_last_event()
        else:
            yield self.found("registration", "fault", "The plugin is installed, but hardwon is not on the PATH.")

    def _of_part(self, part: Part, document: Document) -> Iterator[Check]:
        if isinstance(part, Server):
            yield from self._of_server(part, document)
        elif isinstance(part, Hooks):
            yield self._of_hooks(part, document)
            yield self._of_last_event()
        elif isinstance(part, Script):
            yield self._of_script(part, document)
            yield self._of_last_event()
        elif changes.to_install(self.dest, [part]):
            topic = part.summary.partition(":")[0]
            yield self.found(topic, "warning", f"{part.file} is missing, or differs from what `hardwon init` writes.")

    def _of_server(self, server: Server, document: Document) -> Iterator[Check]:
        document.require_none_of(server.unreadable)
        if server.is_remote(document):
            yield self.found("registration", "ok", f"{server.file} names a server by its URL, which was not tested.")
            return
        if not server.is_in(document):
            yield self.found("registration", "fault", f"The server is missing from {server.file}.")
            return
        command, variables = server.launch(document)
        store = {name: variables[name] for name in STORE_VARIABLES if name in variables}
        if not command or not shutil.which(command[0]):
            yield self.found("registration", "fault", f"{server.file} starts a missing program: {shlex.join(command)}")
        elif self.dest.project and command[:2] != [self.dest.server_entry()["command"], "serve"]:
            # A repository's settings may be anybody's, so nothing but this very installation is started for them.
            yield self.found("registration", "warning", f"{server.file} starts another program: {shlex.join(command)}")
        else:
            if store == self.dest.variables:
                yield self.found("registration", "ok", server.file)
            else:
                yield self.found(
                    "registration",
                    "warning",
                    f"{server.file} starts the server on a different store from the one that this command uses.",
                )
            yield self.found("handshake", *self._handshake(command, store if self.dest.project else variables))

    def _handshake(self, command: list[str], variables: dict[str, str]) -> tuple[Verdict, str]:
        key = repr((command, variables))
        if key not in self.handshakes:
            try:
                tools = _offered_tools(command, variables)
                self.handshakes[key] = (
                    "ok" if tools else "fault",
                    f"The server answered with {counted(tools, 'tool')}.",
                )
            except Refused as error:
                self.handshakes[key] = ("fault", f"`{shlex.join(command)}` did not answer: {error}")
        return self.handshakes[key]

    def _of_hooks(self, hooks: Hooks, document: Document) -> Check:
        document.require_none_of(hooks.unreadable)
        registered = hooks.commands(document)
        if missing := [event for event in hooks.entries if event not in registered]:
            events = clients.hook_adapter(self.client).events
            # A set-up by an older version lacks only these, and goes on working without them.
            is_older = {events.get(event) for event in missing} <= {"before_step", "subagent_start"}
            detail = f"Hooks are missing from {hooks.file}: {', '.join(missing)}."
            if clients.hook_adapter(self.client).pre_tool_event in missing:
                detail += " Without the pre-tool hook, checks cannot decline a call."
            return self.found("hooks", "warning" if is_older else "fault", detail)
        if gone := [program for program in map(_hook_program, registered.values()) if not shutil.which(program)]:
            return self.found("hooks", "fault", f"{hooks.file} runs a missing program: {gone[0]}")
        if self.dest.platform == "win32" and changes.to_install(self.dest, [hooks]):
            return self.found(
                "hooks",
                "warning",
                f"The hooks in {hooks.file} differ from what `hardwon init` writes, and may not run.",
            )
        return self.found("hooks", "ok", f"{counted(len(registered), 'event')} in {hooks.file}")

    def _of_script(self, script: Script, document: Document) -> Check:
        if not script.is_in(document):
            return self.found("hooks", "fault", f"{script.file} is missing.")
        if changes.to_install(self.dest, [script]):
            return self.found("hooks", "warning", f"{script.file} is for another version, installation or store.")
        return self.found("hooks", "ok", script.file)

    def _of_last_event(self) -> Check:
        if moment := heartbeat.last_events(self.dest.settings.home).get(self.client):
            return self.found("last event", "ok", f"{clock.iso(moment)} ({clock.age(moment)})")
        return self.found("last event", "warning", "None yet.", f"Restart {self.setup.title} and send it a prompt.")


def _hook_program(command: str) -> str:
    try:
        words = shell_lines.words(command)
    except ValueError:
        return command
    return os.path.expanduser(next((word for word in words if HOOK_PROGRAM in word), command))


def _offered_tools(command: Sequence[str], variables: Mapping[str, str]) -> int:
    """Start a server as its client would, and count its tools. Raises Refused, with the last line of its stderr."""
    server = StdioServerParameters(command=command[0], args=list(command[1:]), env=dict(variables))
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as complaints:
        try:
            return anyio.run(_count_tools, server, complaints)
        except Exception as error:  # whatever the program does, it is a finding
            complaints.seek(0)
            last_words = complaints.read().strip().rpartition("\n")[2]
            raise Refused(one_line(last_words or _cause(error), 300)) from error


async def _count_tools(server: StdioServerParameters, complaints: TextIO) -> int:
    with anyio.fail_after(PATIENCE_SECONDS):
        async with Client(stdio_client(server, complaints)) as client:
            return len((await client.list_tools()).tools)


def _cause(error: BaseException) -> str:
    if isinstance(error, BaseExceptionGroup):
        return _cause(error.exceptions[0])
    return f"no answer in {PATIENCE_SECONDS} s" if isinstance(error, TimeoutError) else str(error)
