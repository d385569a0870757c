from typing import get_args

import click

from hardwon.cli import options, output, scope
from hardwon.cli.options import open_context
from hardwon.model.errors import InvalidInput
from hardwon.model.records import Insight, InsightType
from hardwon.operations import references
from hardwon.operations.tools.memory_insights import mem_dismiss_insight, mem_get_insights
from hardwon.store.context import Context

_SEVERITIES = {"I": "note", "W": "warning", "E": "serious"}


@click.command()
@scope.scope_options
@click.option("--type", "-t", "of_type", type=click.Choice(get_args(InsightType)), help="Only this type of warning.")
@click.option("--dismiss", metavar="ID", help="Hide this warning for good, instead of listing.")
@click.option("--reason", default="", help="With --dismiss: why, for the record.")
@options.limit_option(50)
@output.json_option
def command(
    of_type: InsightType | None, dismiss: str | None, reason: str, project: str, every: bool, limit: int, as_json: bool
) -> None:
    """List warnings about the memory, or dismiss one.

    hardwon warns of such things as lessons that contradict each other or have gone unused, and tasks that keep failing.

    \b
    Examples:
      hardwon insights
      hardwon insights --dismiss k3vq --reason "Both are right"
    """
    ctx = open_context()
    if dismiss is not None:
        _dismiss(ctx, dismiss, reason, as_json)
        return
    covered = scope.chosen(ctx, project, every, as_json)
    result = mem_get_insights.answer(ctx, {"t": of_type, "n": limit, "j": covered.project})
    if as_json:
        output.print_json(result)
        return
    rows = ((insight["id"], _SEVERITIES[insight["s"]], insight["ts"], insight["d"]) for insight in result["r"])
    output.table(("ID", "SEVERITY", "AGE", "WARNING"), rows, empty=covered.nothing("There are no warnings"))


def _dismiss(ctx: Context, reference: str, reason: str, as_json: bool) -> None:
    found = references.find(ctx, reference)
    if not isinstance(found.record, Insight):
        raise InvalidInput(f"{found.described}, not a warning. `hardwon insights` lists those.")
    result = mem_dismiss_insight(ctx, found.id, reason)
    if as_json:
        output.print_json(result)
    else:
        output.say(f"Dismissed {found.id}. It will not be raised again.")
