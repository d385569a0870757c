import click

from hardwon.cli import options, output, scope
from hardwon.cli.options import open_context
from hardwon.model.text import counted
from hardwon.operations.tools.instinct_activity import trending


@click.command()
@scope.scope_options
@options.days_option(7)
@options.limit_option(10)
@output.json_option
def command(project: str, every: bool, days: int, limit: int, as_json: bool) -> None:
    """List the lessons that came up most often lately.

    \b
    Example:
      hardwon trending --days 14
    """
    ctx = open_context()
    covered = scope.chosen(ctx, project, every, as_json)
    result = trending(covered.narrowed(ctx), days, limit)
    if as_json:
        output.print_json(result)
        return
    # A fix's failure and its success are two observations, but one sighting.
    rows = ((one["id"], min(one["observations"], one["confidence"]), one["pattern"]) for one in result["trending"])
    empty = covered.nothing(f"No lesson came up in the last {counted(days, 'day')}")
    output.table(("ID", "SEEN", "LESSON"), rows, empty=empty)
