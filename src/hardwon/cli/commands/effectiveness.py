import click

from hardwon.cli import options, output, results, scope
from hardwon.cli.options import open_context
from hardwon.model.text import counted
from hardwon.operations.tools.instinct_activity import effectiveness


@click.command()
@scope.scope_options
@options.days_option(30)
@output.json_option
def command(project: str, every: bool, days: int, as_json: bool) -> None:
    """Show whether the lessons that agents were told helped.

    TOLD counts the times that a lesson was put before an agent, and AGAIN those after which it came up again. HELPED
    and FAILED count feedback, and what was seen to happen when a fix was followed.

    \b
    Example:
      hardwon effectiveness --days 7
    """
    ctx = open_context()
    covered = scope.chosen(ctx, project, every, as_json)
    result = effectiveness(covered.narrowed(ctx), days)
    if as_json:
        output.print_json(result)
        return
    total = [result | {"id": "", "pattern": "All of these together"}] if len(result["patterns"]) > 1 else []
    fields = ("id", "suggested", "confirmed", "helped", "failed", "pattern")
    rows = ([row[name] for name in fields] for row in result["patterns"] + total)
    empty = covered.nothing(f"Agents were told no lesson in the last {counted(days, 'day')}")
    output.table(("ID", "TOLD", "AGAIN", "HELPED", "FAILED", "LESSON"), rows, empty=empty)
    if figures := results.fix_figures(result["fixes"]):
        output.say(f"\nFixes, since the start: {figures}.")
