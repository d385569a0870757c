from typing import get_args

import click

from hardwon.cli import options, output
from hardwon.cli.options import open_context
from hardwon.model.records import InsightType
from hardwon.operations.tools.memory_insights import mem_dismiss_insight, mem_get_insights

_SEVERITIES = {"I": "note", "W": "warning", "E": "serious"}


@click.command()
@click.option("--type", "-t", "of_type", type=click.Choice(get_args(InsightType)), help="Only this type.")
@click.option("--dismiss", metavar="ID", help="Dismiss this insight for good, instead of listing.")
@click.option("--reason", default="", help="Why it is dismissed.")
@options.project_option("Only this project, and what is global.")
@options.limit_option(50)
@output.json_option
def command(
    of_type: InsightType | None, dismiss: str | None, reason: str, project: str, limit: int, as_json: bool
) -> None:
    """List warnings about the memory, or dismiss one.

    \b
    Example:
      hardwon insights --type risk
    """
    ctx = open_context()
    if dismiss is not None:
        result = mem_dismiss_insight(ctx, dismiss, reason)
    else:
        result = mem_get_insights.answer(ctx, {"t": of_type, "n": limit, "j": project})
    if as_json:
        output.print_json(result)
    elif dismiss is not None:
        output.say(f"Dismissed {result['id']}.")
    else:
        rows = ((insight["id"], _SEVERITIES[insight["s"]], insight["ts"], insight["d"]) for insight in result["r"])
        output.table(("ID", "SEVERITY", "RAISED", "INSIGHT"), rows, empty="No insights.")
