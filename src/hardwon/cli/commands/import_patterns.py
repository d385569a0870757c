import json
from typing import Any

import click

from hardwon.cli import output
from hardwon.cli.options import open_context
from hardwon.exchange.originals.instinct import sole_list
from hardwon.model import files
from hardwon.model.errors import InvalidInput
from hardwon.model.text import counted
from hardwon.operations.tools.instinct_habits import import_patterns


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, allow_dash=True))
@output.json_option
def command(file: str, as_json: bool) -> None:
    """Import habits from a JSON list.

    FILE may hold the output of `hardwon list --json`, and - reads stdin. If an item is bad, the rest are imported and
    the exit status is 1.

    \b
    Example:
      hardwon import-patterns habits.json
    """
    ctx, items = open_context(), _items(file)
    with output.progress("Importing", after=output.PATIENCE):
        result = import_patterns(ctx, items)
    if as_json:
        output.print_json(result)
    else:
        skipped = f" Left out, since you had them forgotten: {result['skipped']:,}." * bool(result["skipped"])
        output.say(f"Imported {counted(result['imported'], 'habit')}. Already known: {result['updated']:,}.{skipped}")
        if "waiting" in result:
            output.note(result["waiting"])
    for problem in result["problems"]:
        output.note(problem)
    if result["errors"]:
        raise InvalidInput(f"{counted(result['errors'], 'item')} of {file} could not be imported.")


def _items(file: str) -> list[Any]:
    with click.open_file(file, "rb") as opened:
        raw = opened.read(files.LARGEST_BYTES + 1)
    if len(raw) > files.LARGEST_BYTES:
        raise InvalidInput(f"{file} is larger than the limit of {files.LARGEST_BYTES:,} bytes.")
    text = files.decode(raw, file).text
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"{file} is not valid JSON: {error}") from None
    if (items := sole_list(data)) is None:
        raise InvalidInput(f"{file} must hold a list of patterns, or an object with one such list.")
    return items
