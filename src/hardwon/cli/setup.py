"""What `init`, `uninstall` and `doctor` share: their options, and showing and carrying out plans."""

import os
from collections.abc import Callable, Sequence
from contextlib import closing

import click

from hardwon import clients
from hardwon.cli import output
from hardwon.clients.setup import plans
from hardwon.clients.setup.destination import Destination
from hardwon.clients.setup.plans import Plan
from hardwon.model.errors import StoreError
from hardwon.model.records import Json
from hardwon.model.settings import Settings
from hardwon.operations.session import current_place
from hardwon.store.context import Context
from hardwon.store.opening import open_sqlite

client_option = click.option(
    "--client", "named", multiple=True, type=click.Choice(clients.names()), help="Only this client. May be repeated."
)
scope_option = click.option(
    "--scope",
    type=click.Choice(["user", "project"]),
    default="user",
    show_default=True,
    help="Your own settings, or those in the current project.",
)
dry_run_option = click.option("--dry-run", is_flag=True, help="Show the changes, and make none.")


def destination_for(settings: Settings, scope: str) -> Destination:
    project = current_place(settings) if scope == "project" else None
    if scope == "project" and not project:
        raise click.UsageError("--scope project works inside a project, and this folder is none.")
    return Destination(settings, os.environ, project)


def ask_store(settings: Settings, question: Callable[[Context], bool]) -> bool:
    """Ask the local store a question. Returns False if it is missing or broken, so that set-up can go on."""
    if not os.path.exists(settings.sqlite_file):
        return False
    try:
        with closing(open_sqlite(settings.sqlite_file, upgrade=False)) as db:
            return question(Context(db, settings))
    except StoreError:
        return False


def run(
    dest: Destination, names: Sequence[str], plan_for: Callable[[str], Plan], *, dry_run: bool, yes: bool, quiet: bool
) -> list[Plan]:
    """Show the plans, ask, and carry them out. Returns them as they went."""
    planned = [plan_for(client) for client in names]
    for plan in planned:
        _show(dest, plan, output.note if quiet else output.say)
    if dry_run or not any(plan.changes for plan in planned):
        return planned
    output.confirm("Make these changes?", yes)
    # Worked out afresh: a running client rewrites its files, and two clients may share one.
    done = [plans.carry_out(dest, plan_for(plan.client)) if plan.changes else plan for plan in planned]
    return [went if went.refusal else plan for plan, went in zip(planned, done, strict=True)]


def as_json(plan: Plan) -> Json:
    changes = [
        {"action": change.verb, "path": change.path, "parts": change.summaries, "backup": change.backup or None}
        for change in plan.changes
    ]
    return {"client": plan.client, "changes": changes, "error": plan.refusal or None}


def raise_refusals(done: Sequence[Plan]) -> None:
    if refusals := [f"{plan.setup.title} was left alone: {plan.refusal}" for plan in done if plan.refusal]:
        raise click.ClickException(output.harmless("\n".join(refusals)))


def _show(dest: Destination, plan: Plan, say: Callable[[str], None]) -> None:
    if plan.changes:
        say(plan.setup.title)
    for change in plan.changes:
        say(f"  {change.verb} {_short(dest, change.path)}")
        for summary in change.summaries:
            say(f"    {summary}")
        if change.backup:
            say(f"    backup: {_short(dest, change.backup)}")


def _short(dest: Destination, path: str) -> str:
    home = dest.home("")
    return f"~{os.sep}{path.removeprefix(home)}" if path.startswith(home) else path
