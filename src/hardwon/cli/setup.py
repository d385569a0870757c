"""What `init`, `uninstall` and `doctor` share: their options, and showing and carrying out plans."""

import glob
import os
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import TypeVar

import click

from hardwon import clients
from hardwon.cli import output
from hardwon.clients.setup import plans
from hardwon.clients.setup.destination import Destination
from hardwon.clients.setup.plans import Plan
from hardwon.events import backlog
from hardwon.model.errors import StoreError
from hardwon.model.records import Json
from hardwon.model.settings import Settings
from hardwon.operations.session import current_place
from hardwon.store import notices
from hardwon.store.context import Context
from hardwon.store.opening import open_sqlite

T = TypeVar("T")

_CATCH_UP_SECONDS = 30

client_option = click.option(
    "--client",
    "named",
    multiple=True,
    type=click.Choice(clients.names()),
    metavar="NAME",
    help=f"Only this coding agent: {', '.join(clients.names())}. May be repeated.",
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


def ask_store(settings: Settings, question: Callable[[Context], T]) -> T | None:
    """Ask the local store a question. Returns None if it is missing or broken, so that set-up can go on."""
    if not os.path.exists(settings.sqlite_file):
        return None
    try:
        with closing(open_sqlite(settings.sqlite_file, upgrade=False)) as db:
            return question(Context(db, settings, current_place(settings), names_projects=True))
    except StoreError:
        return None


def finish_upgrade(settings: Settings) -> list[str]:
    """Upgrade the local store, and land the events that waited for that. Returns the commands that renew old hooks."""
    if not os.path.exists(settings.sqlite_file):
        return []
    pattern = f"{glob.escape(settings.sqlite_file)}.format-*.bak"
    before = glob.glob(pattern)
    try:
        with output.progress("Opening the memory"), closing(open_sqlite(settings.sqlite_file)) as db:
            ctx = Context(db, settings, current_place(settings), "mined")
            notices.drop_upgrade(ctx)
            backlog.drain(ctx, _CATCH_UP_SECONDS)
            left = plans.without_pre_tool_hook(ctx)
    except StoreError as error:
        output.note(f"The clients are set up, but the memory is out of order. {error}")
        return []
    for copy in set(glob.glob(pattern)).difference(before):
        output.note(f"The memory was upgraded. A copy from before is in {copy}, and is yours to delete.")
    return left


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
        is_ours = ", which holds only what hardwon put there" * (change.after is None)
        say(f"  {change.verb} {_short(dest, change.path)}{is_ours}")
        for summary in change.summaries:
            say(f"    {summary}")
        if change.backup:
            say(f"    backup: {_short(dest, change.backup)}")


def _short(dest: Destination, path: str) -> str:
    home = dest.home("")
    return f"~{os.sep}{path.removeprefix(home)}" if path.startswith(home) else path
