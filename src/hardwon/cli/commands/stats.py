import click

from hardwon.cli import output
from hardwon.cli.options import open_context
from hardwon.operations.tools.instinct_activity import stats


@click.command()
@output.json_option
def command(as_json: bool) -> None:
    """Count lessons by level and category.

    \b
    Example:
      hardwon stats --json
    """
    result = stats(open_context())
    if as_json:
        output.print_json(result)
        return
    output.fields(
        {
            "Total": result["total"],
            "By level": [f"{result[level]} {level}" for level in ("raw", "mature", "rules", "universal")],
            "By category": [f"{number} {name}" for name, number in result["by_category"].items()] or None,
            "Mean count": result["avg_confidence"],
            "Highest count": result["max_confidence"],
        }
    )
