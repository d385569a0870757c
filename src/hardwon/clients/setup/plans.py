"""Installing and uninstalling, client by client. A client is changed as a whole, or left alone."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from hardwon import clients
from hardwon.clients.setup import changes
from hardwon.clients.setup.changes import Change
from hardwon.clients.setup.client import Setup, setup_of
from hardwon.clients.setup.destination import Destination
from hardwon.clients.setup.parts import Hooks, Part, Server
from hardwon.model.errors import InvalidInput, Refused
from hardwon.store.context import Context


class Plan(NamedTuple):
    client: str
    setup: Setup
    changes: Sequence[Change] = ()
    refusal: str = ""
    """Why the client's files are left alone."""


def to_install(dest: Destination, client: str) -> Plan:
    setup = setup_of(client, dest)
    return _plan(client, setup, lambda: changes.to_install(dest, setup.parts))


def keeping_tools(dest: Destination, client: str) -> Destination:
    """Return `dest` with the set of tools that the client's server is registered with, if it names one."""
    for server in (part for part in setup_of(client, dest).parts if isinstance(part, Server)):
        with suppress(InvalidInput):  # the plan reports a file that cannot be read
            document = changes.read_document(server.file)
            command = server.launch(document)[0] if server.is_in(document) else []
            if "--tools" in command[:-1]:
                return dest._replace(tools=command[command.index("--tools") + 1])
    return dest


def to_uninstall(dest: Destination, client: str, leaving: Sequence[str]) -> Plan:
    """Plan the removal from one client. A file that two clients read stays as it is, unless both are `leaving`."""
    setup = setup_of(client, dest)
    others = [setup_of(other, dest) for other in clients.names() if other not in leaving]

    def is_needed(part: Part) -> bool:
        sharers = (other for other in others if any(theirs.file == part.file for theirs in other.parts))
        return any(other.is_registered(ignored_files=[part.file]) for other in sharers)

    return _plan(client, setup, lambda: changes.to_uninstall(dest, [p for p in setup.parts if not is_needed(p)]))


def carry_out(dest: Destination, plan: Plan) -> Plan:
    """Write the changes. A refusal is returned in the plan, not raised, so that the other clients are still served."""
    try:
        changes.apply(dest, plan.changes)
    except (InvalidInput, Refused) as error:
        return plan._replace(changes=(), refusal=str(error))
    return plan


def without_pre_tool_hook(ctx: Context) -> list[str]:
    """Return the command that mends each set-up of this store whose hooks cannot decline a call."""
    return [
        f"hardwon init --client {client}" + (" --scope project" if dest.project else "")
        for dest, client, _ in _lacking_pre_tool_hook(ctx)
    ]


def add_pre_tool_hooks(ctx: Context) -> list[str]:
    """Add the pre-tool hook to each set-up of this store that lacks it. Returns what to tell the person."""
    told = []
    for dest, client, hooks in _lacking_pre_tool_hook(ctx):
        plan = carry_out(dest, _plan(client, setup_of(client, dest), partial(changes.to_install, dest, [hooks])))
        if plan.refusal:
            told.append(f"{plan.setup.title} was left alone: {plan.refusal}")
        else:
            then = f" and {plan.setup.next_step}" if plan.setup.obstacles() and plan.setup.next_step else ""
            told.append(f"{plan.setup.title} has the pre-tool hook now. Restart it{then}.")
    return told


def _lacking_pre_tool_hook(ctx: Context) -> Iterator[tuple[Destination, str, Hooks]]:
    user = Destination(ctx.settings, os.environ)
    for dest in (user, user._replace(project=ctx.place)) if ctx.place else (user,):
        for client in clients.names("hooks"):
            event = clients.hook_adapter(client).pre_tool_event
            for hooks in (part for part in setup_of(client, dest).parts if event and isinstance(part, Hooks)):
                try:
                    registered = hooks.commands(changes.read_document(hooks.file))
                except InvalidInput:  # `doctor` reports a file that cannot be read
                    continue
                # The line of an older version is the end of today's.
                is_ours = any(hooks.wanted.get(name, "").endswith(line) for name, line in registered.items())
                if is_ours and event not in registered:
                    yield dest, client, hooks


def _plan(client: str, setup: Setup, work_out: Callable[[], list[Change]]) -> Plan:
    try:
        return Plan(client, setup, work_out())
    except InvalidInput as error:
        return Plan(client, setup, refusal=str(error))
