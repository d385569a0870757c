import click

from hardwon.cli import options, output
from hardwon.cli.options import open_context
from hardwon.operations.tools.instinct_activity import history


@click.command()
@options.pattern_argument
@options.days_option(30)
@output.json_option
def command(pattern: str, days: int, as_json: bool) -> None:
    """Show when and where a habit's count changed.

    \b
    Example:
      hardwon history pref:pm=pnpm --days 90
    """
    result = history(open_context(), pattern, days)
    if as_json:
        output.print_json(result)
        return
    rows = (
        (
            output.local_time(change["timestamp"]),
            f"{change['delta']:+}",
            change["kind"],
            change["project"],
            change["source"],
        )
        for change in result["history"]
    )
    output.table(("TIME", "CHANGE", "WHAT", "PROJECT", "SOURCE"), rows, empty=f"No sign of {pattern} in that time.")
