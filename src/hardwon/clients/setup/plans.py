"""Installing and uninstalling, client by client. A client is changed as a whole, or left alone."""

import os
from collections.abc import Callable, Sequence
from typing import NamedTuple

from hardwon.clients.setup import changes
from hardwon.clients.setup.changes import Change
from hardwon.clients.setup.client import NAMES, Setup, setup_of
from hardwon.clients.setup.parts import Hooks, Part
from hardwon.clients.setup.site import Site
from hardwon.model.errors import InvalidInput, Refused
from hardwon.store.context import Context


class Plan(NamedTuple):
    client: str
    setup: Setup
    changes: Sequence[Change] = ()
    refusal: str = ""
    """Why the client's files are left alone."""


def to_install(site: Site, client: str) -> Plan:
    setup = setup_of(client, site)
    return _plan(client, setup, lambda: changes.to_install(site, setup.parts))


def to_uninstall(site: Site, client: str, leaving: Sequence[str]) -> Plan:
    """A file that two clients read stays as it is, unless both are `leaving`."""
    setup = setup_of(client, site)
    others = [setup_of(other, site) for other in NAMES if other not in leaving]

    def is_needed(part: Part) -> bool:
        sharers = (other for other in others if any(theirs.file == part.file for theirs in other.parts))
        return any(other.is_registered(ignored_files=[part.file]) for other in sharers)

    return _plan(client, setup, lambda: changes.to_uninstall(site, [p for p in setup.parts if not is_needed(p)]))


def carry_out(site: Site, plan: Plan) -> Plan:
    """The plan as it went. A refusal is returned rather than raised, so that the other clients are still served."""
    keep = [site.project.folder if site.project else site.settings.user_home, *plan.setup.signs]
    try:
        changes.apply(plan.changes, keep)
    except (InvalidInput, Refused) as error:
        return plan._replace(changes=(), refusal=str(error))
    return plan


def has_guard(ctx: Context) -> bool:
    return ctx.db.one("SELECT 1 FROM lessons WHERE guard <> 0 AND state = 'active' LIMIT 1") is not None


def update_guard_hooks(ctx: Context) -> list[str]:
    """Add the pre-tool hook wherever this store's hooks are registered, or remove it if no guard is left.

    Returns what to tell the person.
    """
    user = Site(ctx.settings, os.environ, guarded=has_guard(ctx))
    told = []
    for site in (user, user._replace(project=ctx.place)) if ctx.place else (user,):
        for client in NAMES:
            plan = carry_out(site, _to_update_hooks(site, client))
            if plan.refusal:
                told.append(f"{plan.setup.title} was left alone: {plan.refusal}")
            elif plan.changes and site.guarded:
                then = f" and {plan.setup.then}" if plan.setup.obstacles() and plan.setup.then else ""
                told.append(f"{plan.setup.title} has the pre-tool hook now. Restart it{then}.")
            elif plan.changes:
                told.append(f"{plan.setup.title} no longer has the pre-tool hook.")
    return told


def _to_update_hooks(site: Site, client: str) -> Plan:
    def are_registered(hooks: Hooks) -> bool:
        return bool(hooks.wanted.items() & hooks.commands(changes.read_document(hooks.file)).items())

    setup = setup_of(client, site)
    hooks = [part for part in setup.parts if isinstance(part, Hooks)]
    return _plan(client, setup, lambda: changes.to_install(site, [part for part in hooks if are_registered(part)]))


def _plan(client: str, setup: Setup, work_out: Callable[[], list[Change]]) -> Plan:
    try:
        return Plan(client, setup, work_out())
    except InvalidInput as error:
        return Plan(client, setup, refusal=str(error))
