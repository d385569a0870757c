import sys

import click

from hardwon.cli import options, output
from hardwon.cli.options import open_context
from hardwon.exchange.sync import links, transport
from hardwon.model.errors import Refused
from hardwon.model.records import Json
from hardwon.model.text import counted
from hardwon.operations import sharing
from hardwon.store.context import Context


@click.command()
@click.option("--init", "opt_in", is_flag=True, help="Start sharing this repository's lessons through git.")
@click.option("--accept", is_flag=True, help="Trust the lessons in this repository, now and at later syncs.")
@click.option("--server", metavar="URL", help="Start sharing this project's lessons with a team server.")
@click.option(
    "--token",
    envvar="HARDWON_TOKEN",
    default="",
    help="The server's token. Without it, HARDWON_TOKEN is used, or you are asked.",
)
@options.project_option("Use this project instead of the one that you are in; '*' for the lessons of no project.")
@click.option("--stop", is_flag=True, help="Stop sharing this project. What was exchanged stays.")
@output.json_option
def command(
    opt_in: bool, accept: bool, server: str | None, token: str, project: str, stop: bool, as_json: bool
) -> None:
    """Share this project's lessons with your team.

    Lessons go through files under .hardwon/ that you commit, or through a team server. Start with --init or --server;
    after that, `hardwon sync` sends and receives what is new. Your conversations and personal lessons never leave this
    machine.

    \b
    Examples:
      hardwon sync --init
      hardwon sync --server https://memory.example.com
      hardwon sync
    """
    if stop and (opt_in or accept or server):
        raise click.UsageError("--stop cannot be combined with --init, --accept or --server.")
    if project and (opt_in or accept):
        raise click.UsageError("--init and --accept concern the current repository, so they take no --project.")
    ctx = open_context()
    if stop:
        _print_stopped(sharing.stop_sharing(ctx, project), as_json)
        return
    if opt_in:
        sharing.share_through_git(ctx)
    if accept:
        sharing.accept_repository(ctx)
    if server is not None:
        _link(ctx, server, token, project)
    waiting = None if project else _offer(ctx, as_json)
    with output.progress("Syncing"):
        reports = sharing.sync(ctx, project)
    if not reports and waiting is None:
        raise Refused("Nothing here is shared yet. Start with `hardwon sync --init` or `hardwon sync --server URL`.")
    if as_json:
        output.print_json({"synced": reports, "awaiting_acceptance": waiting})
    for report in reports:
        _print_report(report, as_json)
    if any(report["problems"] for report in reports):
        sys.exit(1)


def _link(ctx: Context, server: str, token: str, project: str) -> None:
    if transport.is_in_the_clear(transport.server_url(server)):
        output.note("This address is not https: the token and the lessons cross the network unencrypted.")
    try:
        sharing.share_with_server(ctx, server, token, project)
    except transport.NeedsToken as error:
        if token:
            raise
        if not sys.stdin.isatty():
            raise Refused(f"{server} needs a token. Set HARDWON_TOKEN, or pass --token.") from error
        sharing.share_with_server(ctx, server, click.prompt("Token", hide_input=True, err=True), project)


def _offer(ctx: Context, as_json: bool) -> list[str] | None:
    """Show a repository's lessons to a person who has not accepted them. Returns those that are still waiting."""
    waiting = sharing.awaiting_acceptance(ctx)
    if waiting is None:
        return None
    output.note(f"This repository offers {counted(len(waiting), 'lesson')} for your agent, not yet accepted.")
    for line in waiting:
        output.note(f"  {line}")
    question = "Trust them, and those that its contributors add later?"
    if sys.stdin.isatty() and not as_json and click.confirm(question, err=True):
        sharing.accept_repository(ctx)
        return None
    output.note("None was taken in. If you trust its contributors, run `hardwon sync --accept`.")
    return waiting


def _print_stopped(targets: list[str], as_json: bool) -> None:
    if as_json:
        output.print_json({"stopped": targets})
    else:
        output.say(f"No longer shared with {' or '.join(targets)}." if targets else "This project was not shared.")


def _print_report(report: Json, as_json: bool) -> None:
    through_git = report["with"] == links.GIT
    if not as_json and (through_git or not report["problems"]):
        counts = f"sent {counted(report['sent'], 'lesson')}, received {report['received']:,}"
        counts += f", forgot {report['forgotten']:,}" if report["forgotten"] else ""
        output.say(f"{report['project'] or 'Global lessons'} with {report['with']}: {counts}.")
    if through_git and report["sent"]:
        output.note("Review and commit .hardwon/ to pass them on.")
    if report["held"]:
        output.note(
            f"Held as risky: {counted(report['held'], 'lesson')}. Approve or retire them with `hardwon review`."
        )
    if report["read_only"]:
        output.note("The token is read-only, so nothing was sent.")
    if report["skipped"]:
        output.note(f"Skipped {_evidence(report['skipped'])} from a newer hardwon. Upgrade, and the next sync gets it.")
    if report["unknown_fields"]:
        output.note(f"Ignored {counted(report['unknown_fields'], 'field')} that only a newer hardwon uses.")
    if report["unsent"]:
        output.note(f"The server's hardwon is too old for {_evidence(report['unsent'])}. It is sent after an upgrade.")
    for problem in report["problems"]:
        output.note(f"Skipped {problem}" if through_git else f"Error: {problem}")


def _evidence(count: int) -> str:
    return f"{counted(count, 'piece')} of evidence"
