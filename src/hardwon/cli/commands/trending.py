import click

from hardwon.cli import options, output, results
from hardwon.cli.options import open_context
from hardwon.operations.tools.instinct_activity import trending


@click.command()
@options.days_option(7)
@options.limit_option(10)
@output.json_option
def command(days: int, limit: int, as_json: bool) -> None:
    """Show the habits that were observed most often lately.

    \b
    Example:
      hardwon trending --days 14
    """
    result = trending(open_context(), days, limit)
    if as_json:
        output.print_json(result)
    else:
        rows = ((r["observations"], r["confidence"], results.level_of(r), r["pattern"]) for r in result["trending"])
        output.table(("LATELY", "COUNT", "LEVEL", "PATTERN"), rows, empty="Nothing was observed in that time.")
