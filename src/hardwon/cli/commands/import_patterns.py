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
    """Import habits from a JSON list in FILE, or - for stdin.

    The output of `hardwon list --json` will do. Exits with 1 if any item was bad; the rest are imported.

    \b
    Example:
      hardwon import-patterns habits.json
    """
    result = import_patterns(open_context(), _items(file))
    if as_json:
        output.print_json(result)
    else:
        output.say(f"{result['imported']} new, {result['updated']} known, {result['skipped']} forgotten before.")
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
