import click

from hardwon.cli import options, output, results
from hardwon.cli.options import open_context
from hardwon.operations.tools.instinct_habits import list_instincts


@click.command()
@click.option("--min-confidence", type=click.IntRange(0), default=1, help="Only those with at least this count.")
@options.category_option
@options.project_option("Only what applies in this project.")
@options.limit_option(100)
@output.json_option
def command(min_confidence: int, category: str, project: str, limit: int, as_json: bool) -> None:
    """List habits and other lessons of every level.

    \b
    Example:
      hardwon list --cat preference --min-confidence 5
    """
    result = list_instincts(open_context(), min_confidence, category, project, limit)
    if as_json:
        output.print_json(result)
        return
    results.print_records(result["instincts"], "Nothing to list. Record a habit with `hardwon observe`.")
    if result["count"] < result["total"]:
        output.note(f"{result['count']:,} of {result['total']:,} shown. Raise --limit, or filter.")
