import shlex
import sys
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import click

from hardwon import clients
from hardwon.cli import options, output, setup
from hardwon.clients import recordings
from hardwon.clients.setup import client, plans
from hardwon.clients.setup.destination import Destination
from hardwon.clients.setup.plans import Plan
from hardwon.exchange.originals import memories
from hardwon.exchange.originals.finding import find_originals, is_imported
from hardwon.model.text import counted
from hardwon.store.opening import load_settings


class Offer(NamedTuple):
    question: str
    arguments: list[str]

    @property
    def command_line(self) -> str:
        return shlex.join(["hardwon", *self.arguments])


@click.command()
@setup.client_option
@setup.scope_option
@options.tools_option("core")
@setup.dry_run_option
@output.yes_option
@output.json_option
def command(named: tuple[str, ...], scope: str, tools: str, dry_run: bool, yes: bool, as_json: bool) -> None:
    """Register the server, the hooks and the skill in your coding clients.

    It finds the installed clients, shows what it will change and asks. Each file is backed up first, and keeps its
    comments and other entries. Past transcripts and other tools' stores are read only if you agree, never by --yes.

    \b
    Examples:
      hardwon init
      hardwon init --client codex --scope project --dry-run
    """
    settings = load_settings()
    dest = setup.destination_for(settings, scope)._replace(tools=tools)
    chosen = list(dict.fromkeys(named)) or client.installed(dest)
    if not chosen:
        raise click.ClickException(f"No coding client was found. Name one with --client: {', '.join(clients.names())}.")
    done = setup.run(dest, chosen, lambda name: plans.to_install(dest, name), dry_run=dry_run, yes=yes, quiet=as_json)
    steps, offers = list(_next_steps(dest, done)), list(_offers(dest))
    if as_json:
        results, offered = [setup.as_json(plan) for plan in done], [offer.command_line for offer in offers]
        output.print_json({"dry_run": dry_run, "clients": results, "next_steps": steps, "offers": offered})
    else:
        _report(done, steps, dry_run)
        # Only a first run asks, so that a second one changes nothing and needs no answer.
        ask = sys.stdin.isatty() and not (yes or dry_run) and any(plan.changes for plan in done)
        for offer in offers:
            _make(offer, ask)
    setup.raise_refusals(done)


def _report(done: list[Plan], steps: list[str], dry_run: bool) -> None:
    for plan in done:
        if not plan.setup.parts:
            output.say(f"{plan.setup.title} has no settings for a project. Use --scope user.")
        elif not plan.changes and not plan.refusal:
            output.say(f"{plan.setup.title} is already set up.")
    if dry_run:
        output.say("\nThis was a dry run: nothing was changed.")
    elif steps:
        output.say("\nDone. What is left for you:")
        for step in steps:
            output.say(f"  - {step}")


def _next_steps(dest: Destination, done: list[Plan]) -> Iterator[str]:
    changed = [plan.setup for plan in done if plan.changes]
    for each in changed:
        yield f"Restart {each.title}" + (f", then {each.next_step}." if each.next_step else ".")
    if changed and dest.project:
        yield "These files hold this machine's paths, so think before you commit them."
    if changed:
        yield "`hardwon doctor` checks that all works, and `hardwon learn` reads your past transcripts."


def _offers(dest: Destination) -> Iterator[Offer]:
    for product, path in find_originals(dest.settings, dest.environ):
        if not setup.ask_store(dest.settings, partial(is_imported, path=path)):
            yield Offer(f"Import the memory of {product}?", ["import", path])
    for folder, files in memories.installed(dest.settings).items():
        if not setup.ask_store(dest.settings, partial(memories.are_imported, files=files)):
            yield Offer(f"Import the memory of {files[0].client}?", ["import", folder])
    if transcripts := recordings.installed(dest.settings.user_home, dest.environ):
        yield Offer(f"Learn from {counted(len(transcripts), 'past transcript')}?", ["learn"])


def _make(offer: Offer, ask: bool) -> None:
    if ask and click.confirm(output.harmless(offer.question), default=True, err=True):
        root = click.get_current_context().find_root()
        root.command.main(offer.arguments, prog_name=root.info_name, standalone_mode=False)
    else:
        output.say(f"{offer.question} Run `{offer.command_line}` at any time.")
