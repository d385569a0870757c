import click

from hardwon.cli import options, output, results
from hardwon.cli.options import open_context
from hardwon.operations.tools.instinct_habits import suggest


@click.command()
@click.argument("task", nargs=-1)
@options.category_option
@options.project_option("The current project by default, * for all.")
@options.limit_option(20)
@output.json_option
def command(task: tuple[str, ...], category: str, project: str, limit: int, as_json: bool) -> None:
    """Show the proven habits of this project, or those that fit a TASK.

    \b
    Example:
      hardwon suggest database migration
    """
    result = suggest(open_context(), project, category, " ".join(task), limit)
    if as_json:
        output.print_json(result)
    else:
        results.print_records(result["suggestions"], result["hint"])
