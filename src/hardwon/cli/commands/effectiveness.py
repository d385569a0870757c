import click

from hardwon.cli import options, output, results
from hardwon.cli.options import open_context
from hardwon.operations.tools.instinct_activity import effectiveness


@click.command()
@options.days_option(30)
@output.json_option
def command(days: int, as_json: bool) -> None:
    """Show whether suggested lessons were seen again, and whether they helped.

    \b
    Example:
      hardwon effectiveness --days 7
    """
    result = effectiveness(open_context(), days)
    if as_json:
        output.print_json(result)
        return
    total = [result | {"pattern": "(all)"}] if len(result["patterns"]) > 1 else []
    rows = (
        (row["suggested"], f"{row['confirmed']} ({row['rate']:.0%})", row["helped"], row["failed"], row["pattern"])
        for row in result["patterns"] + total
    )
    output.table(
        ("SUGGESTED", "SEEN AGAIN", "HELPED", "FAILED", "PATTERN"), rows, empty="Nothing was suggested in that time."
    )
    output.fields({"Mined fixes": results.fix_figures(result["fixes"])})
