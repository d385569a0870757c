import click

from hardwon.cli import options, output, results, scope
from hardwon.cli.options import open_context
from hardwon.model.text import counted
from hardwon.operations.tools.instinct_habits import suggest


@click.command()
@click.argument("task", nargs=-1)
@options.category_option
@scope.scope_options
@options.limit_option(20)
@output.json_option
def command(task: tuple[str, ...], category: str, project: str, every: bool, limit: int, as_json: bool) -> None:
    """List the habits that agents are advised to follow.

    These are the lessons that have been confirmed often enough. Given the words of a TASK, only those that fit it are
    listed.

    \b
    Example:
      hardwon suggest database migration
    """
    ctx = open_context()
    covered = scope.chosen(ctx, project, every, as_json)
    result = suggest(ctx, covered.project, category, " ".join(task), limit)
    if as_json:
        output.print_json(result)
        return
    threshold = f"A lesson is suggested once it has been seen {counted(ctx.settings.mature_at, 'time')}."
    empty = covered.nothing("There is nothing to suggest", threshold)
    results.print_lessons(ctx, covered, result["suggestions"], empty)
