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
    help="The project, by name or folder, that one of instinct's fingerprints stands for. Repeatable.",
)
@output.json_option
def command(path: str | None, mappings: list[tuple[str, str]], as_json: bool) -> None:
    """Add an archive, a backup, another product's data or a rule file to the memory.

    It tells by itself what PATH is: hardwon's own, Self-Learning MCP's, instinct's, Agent Loop's, or a coding client's
    memory. Without PATH it takes the memories of all your clients. PATH is only read, ids are kept, and importing it
    again changes nothing. Exits with 1 if all of it had to be skipped.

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
    report = import_memories(ctx) if path is None else import_path(ctx, path)
    if as_json:
        output.print_json(report.as_json())
    else:
        output.say("\n".join(report.lines()))
    if report.total("errors") and not report.total("imported") + report.total("updated"):
        raise click.exceptions.Exit(1)
