import shlex
import sys
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import click
from click.core import ParameterSource

from hardwon import clients
from hardwon.cli import first_report, options, output, setup
from hardwon.clients import recordings
from hardwon.clients.setup import client, plans
from hardwon.clients.setup.destination import Destination
from hardwon.clients.setup.plans import Plan
from hardwon.events import history
from hardwon.exchange.originals import memories
from hardwon.exchange.originals.finding import find_originals, is_imported
from hardwon.model.settings import Settings
from hardwon.model.text import counted
from hardwon.operations.first_report import of_current_project
from hardwon.store.opening import load_settings

_LEARN = ["learn"]


class Offer(NamedTuple):
    purpose: str
    arguments: list[str]

    @property
    def command_line(self) -> str:
        return shlex.join(["hardwon", *self.arguments])


@click.command(short_help="Connect hardwon to your coding agents.")
@setup.client_option
@setup.scope_option
@options.tools_option("core")
@click.option("--learn", is_flag=True, help="Read your past conversations without asking.")
@setup.dry_run_option
@output.yes_option
@output.json_option
def command(
    named: tuple[str, ...], scope: str, tools: str, learn: bool, dry_run: bool, yes: bool, as_json: bool
) -> None:
    """Connect hardwon to your coding clients.

    It finds the installed clients, shows what it will change and asks. Each file is backed up first, and keeps its
    comments and other entries. It then offers to read your past conversations, and reports what it found. Those and
    other tools' stores are never read by --yes alone.

    Run it again after an upgrade. A client keeps its set of tools unless you give --tools.

    \b
    Examples:
      hardwon init
      hardwon init --client codex --scope project --dry-run
    """
    if learn and (dry_run or as_json):
        raise click.UsageError("--learn goes with neither --dry-run nor --json. Run `hardwon learn` by itself.")
    settings = load_settings()
    dest = setup.destination_for(settings, scope)._replace(tools=tools)
    chosen = list(dict.fromkeys(named)) or client.installed(dest)
    if not chosen:
        raise click.ClickException(f"No coding client was found. Name one with --client: {', '.join(clients.names())}.")
    keeps_tools = click.get_current_context().get_parameter_source("tools") is ParameterSource.DEFAULT

    def plan_for(name: str) -> Plan:
        return plans.to_install(plans.keeping_tools(dest, name) if keeps_tools else dest, name)

    done = setup.run(dest, chosen, plan_for, dry_run=dry_run, yes=yes, quiet=as_json)
    left_to_renew = [] if dry_run else setup.finish_upgrade(settings)
    steps, offers = list(_next_steps(dest, done, left_to_renew)), list(_offers(dest))
    if as_json:
        results, offered = [setup.as_json(plan) for plan in done], [offer.command_line for offer in offers]
        output.print_json({"dry_run": dry_run, "clients": results, "next_steps": steps, "offers": offered})
    else:
        _say_unchanged(done)
        # Only a first run asks, so that a second one changes nothing and needs no answer.
        ask = sys.stdin.isatty() and not (yes or dry_run) and any(plan.changes for plan in done)
        declined = [offer for offer in offers if not _make(offer, ask, agreed=learn and offer.arguments == _LEARN)]
        has_reported = any(offer.arguments == _LEARN for offer in offers if offer not in declined)
        if dry_run:
            output.say("\nThis was a dry run: nothing was changed.")
        elif any(plan.changes for plan in done) and not has_reported:
            _show_what_is_known(settings)
        _say_next([] if dry_run else steps, declined)
    setup.raise_refusals(done)


def _say_unchanged(done: list[Plan]) -> None:
    for plan in done:
        if not plan.setup.parts:
            output.say(f"{plan.setup.title} has no settings for a project. Use --scope user.")
        elif not plan.changes and not plan.refusal:
            output.say(f"{plan.setup.title} is already set up.")


def _show_what_is_known(settings: Settings) -> None:
    """Print the report on the current project from what is stored already, or else how to get a first result."""
    report = setup.ask_store(settings, of_current_project)
    if report and report["projects"]:
        first_report.show(report)
    else:
        output.say("\nhardwon learns as you work. Two things to try in a repository:")
        output.say('  Tell your agent "Never commit on main", then see the check in `hardwon rules`.')
        output.say('  Ask its commits: `hardwon ask "What changed recently?"`')


def _say_next(steps: list[str], declined: list[Offer]) -> None:
    lines = steps + [f"To {offer.purpose}, run `{offer.command_line}`." for offer in declined]
    if lines:
        output.say()
        output.heading("What is left for you:")
    for line in lines:
        output.say(f"  - {line}")


def _next_steps(dest: Destination, done: list[Plan], left_to_renew: list[str]) -> Iterator[str]:
    changed = [plan.setup for plan in done if plan.changes]
    for remedy in left_to_renew:
        yield f"Run `{remedy}`: that set-up is an older version's, and cannot check a call."
    for each in changed:
        yield f"Restart {each.title}" + (f", then {each.next_step}." if each.next_step else ".")
    if changed and dest.project:
        yield "These files hold this machine's paths, so think before you commit them."
    if changed:
        yield "After that, `hardwon doctor` checks that all works."


def _offers(dest: Destination) -> Iterator[Offer]:
    for product, path in find_originals(dest.settings, dest.environ):
        if not setup.ask_store(dest.settings, partial(is_imported, path=path)):
            yield Offer(f"import the memory of {product}", ["import", path])
    for folder, files in memories.installed(dest.settings).items():
        if not setup.ask_store(dest.settings, partial(memories.are_imported, files=files)):
            yield Offer(f"import the memory of {files[0].client}", ["import", folder])
    found = recordings.installed(dest.settings.user_home, dest.environ)
    unread = setup.ask_store(dest.settings, partial(history.unread, paths=found))
    if transcripts := found if unread is None else unread:
        yield Offer(f"learn from {counted(len(transcripts), 'past transcript')}", _LEARN)


def _make(offer: Offer, ask: bool, *, agreed: bool) -> bool:
    """Run the offered command if the person agrees, and return whether they did."""
    question = f"\n{offer.purpose[0].upper()}{offer.purpose[1:]}?"
    if not (agreed or (ask and click.confirm(output.harmless(question), default=True, err=True))):
        return False
    output.say()
    root = click.get_current_context().find_root()
    root.command.main(offer.arguments, prog_name=root.info_name, standalone_mode=False)
    return True
