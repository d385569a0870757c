import click

from hardwon.cli import options, output, results
from hardwon.cli.options import open_context
from hardwon.model.errors import NotFound
from hardwon.operations.tools.instinct_habits import get_instinct


@click.command()
@options.pattern_argument
@output.json_option
def command(pattern: str, as_json: bool) -> None:
    """Show one habit's record.

    \b
    Example:
      hardwon get-instinct pref:pm=pnpm
    """
    record = get_instinct(open_context(), pattern)
    if "error" in record:
        raise NotFound(f"No habit has the key {pattern!r}. See `hardwon list`.")
    if as_json:
        output.print_json(record)
        return
    output.fields(
        {
            "Pattern": record["pattern"],
            "Instruction": record["instruction"],
            "Id": record["id"],
            "Category": record["category"],
            "Count": record["confidence"],
            "Level": results.level_of(record),
            "Applies in": results.reach_of(record),
            "Source": record["source"],
            "Metadata": [f"{name}={value}" for name, value in record["metadata"].items()] or None,
            "Aliases": record["aliases"] or None,
            "First seen": output.local_time(record["first_seen"]),
            "Last seen": output.local_time(record["last_seen"]),
        }
    )
