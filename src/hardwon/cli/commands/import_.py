import os

import click

from hardwon.cli import output
from hardwon.cli.options import open_context
from hardwon.exchange.originals import instinct
from hardwon.operations.importing import import_memories, import_path


def _pairs(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[tuple[str, str]]:
    pairs = [(old, new) for old, _, new in (text.partition("=") for text in given)]
    if not all(old.strip() and new.strip() for old, new in pairs):
        raise click.BadParameter("write FINGERPRINT=PROJECT, where PROJECT is a name or a folder")
    return pairs


@click.command()
@click.argument("path", type=click.Path(), required=False)
@click.option(
    "--map",
    "mappings",
    multiple=True,
    callback=_pairs,
    metavar="FINGERPRINT=PROJECT",
    help="For data from instinct: the project, by name or folder, that a fingerprint stands for. May be repeated.",
)
@output.json_option
def command(path: str | None, mappings: list[tuple[str, str]], as_json: bool) -> None:
    """Add an archive, a backup or another tool's memory.

    PATH may be hardwon's own archive or backup, a rule file such as AGENTS.md, a coding agent's memory, or the data of
    Self-Learning MCP, instinct or Agent Loop. Without PATH, the memories of all your coding agents are imported.

    PATH is only read, and importing it again changes nothing. The exit status is 1 if nothing in it could be imported.

    \b
    Examples:
      hardwon import
      hardwon import memory.jsonl
      hardwon import ~/.instinct/instinct.db
    """
    ctx = open_context()
    for fingerprint, project in mappings:
        folder = os.path.expanduser(project)
        instinct.assign_fingerprint(ctx, fingerprint, os.path.abspath(folder) if os.path.isdir(folder) else project)
    with output.stages("Importing") as on_progress:
        ctx = ctx._replace(on_progress=on_progress)
        report = import_memories(ctx) if path is None else import_path(ctx, path)
    if as_json:
        output.print_json(report.as_json())
    else:
        output.say("\n".join(report.lines()))
    if report.total("errors") and not report.total("imported") + report.total("updated"):
        raise click.exceptions.Exit(1)
