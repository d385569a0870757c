import click

from hardwon.cli import options, output, results
from hardwon.cli.options import open_context
from hardwon.model.errors import NotFound
from hardwon.model.text import counted
from hardwon.operations import references
from hardwon.operations.tools.instinct_habits import get_instinct


@click.command()
@options.pattern_argument
@output.json_option
def command(pattern: str, as_json: bool) -> None:
    """Show a habit's whole record.

    PATTERN is the habit's key or id. Without --json, it may be anything that `hardwon why` takes.

    \b
    Example:
      hardwon get-instinct pref:pm=pnpm
    """
    ctx = open_context()
    record = get_instinct(ctx, pattern if as_json else references.lesson(ctx, pattern).id)
    if "error" in record:
        raise NotFound(f"{pattern}: {record['error']}.")
    if as_json:
        output.print_json(record)
        return
    output.fields(
        {
            "Key": record["pattern"],
            "Told as": record["instruction"],
            "Id": record["id"],
            "Category": record["category"],
            "Seen": counted(record["confidence"], "time"),
            "Level": f"{record['level']}. {results.standing_of(record, ctx.settings)}",
            "Applies in": results.reach_of(record),
            "Source": record["source"],
            "Metadata": [f"{name}={value}" for name, value in record["metadata"].items()] or None,
            "Other keys": record["aliases"] or None,
            "First seen": output.local_time(record["first_seen"]),
            "Last seen": output.local_time(record["last_seen"]),
        }
    )
