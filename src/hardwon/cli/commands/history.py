from contextlib import suppress

import click

from hardwon.cli import options, output
from hardwon.cli.options import open_context
from hardwon.lessons import records
from hardwon.model.errors import NotFound
from hardwon.model.text import counted
from hardwon.operations import references
from hardwon.operations.tools.instinct_activity import history


@click.command()
@options.pattern_argument
@options.days_option(30)
@output.json_option
def command(pattern: str, days: int, as_json: bool) -> None:
    """Show when and where a habit was seen.

    PATTERN is the habit's key or id. Without --json, it may be anything that `hardwon why` takes.

    \b
    Example:
      hardwon history pref:pm=pnpm --days 90
    """
    ctx = open_context()
    # An unknown key has an empty history.
    with suppress(NotFound):
        pattern = pattern if as_json or records.find(ctx, pattern) else references.lesson(ctx, pattern).id
    result = history(ctx, pattern, days)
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
    empty = f"{pattern} was not seen in the last {counted(days, 'day')}."
    output.table(("TIME", "COUNT", "WHAT", "PROJECT", "SOURCE"), rows, empty=empty)
