import click

from hardwon.cli import output, scope
from hardwon.cli.options import open_context
from hardwon.model.text import counted
from hardwon.operations.tools.instinct_activity import stats


@click.command()
@scope.scope_options
@output.json_option
def command(project: str, every: bool, as_json: bool) -> None:
    """Count the lessons by level and category.

    A lesson's level rises as it is seen again: raw, then mature (suggested to agents), then a rule (also written to
    rule files), then universal (a rule in every project).

    \b
    Example:
      hardwon stats --json
    """
    ctx = open_context()
    covered = scope.chosen(ctx, project, every, as_json)
    result = stats(covered.narrowed(ctx))
    if as_json:
        output.print_json(result)
        return
    output.fields(
        {
            "Project": covered.name or "all",
            "Lessons": f"{result['total']:,}",
            "Raw": f"{result['raw']:,}, seen fewer than {counted(ctx.settings.mature_at, 'time')}",
            "Mature": f"{result['mature']:,}, suggested to agents",
            "Rules": f"{result['rules']:,}, also written to rule files",
            "Universal": f"{result['universal']:,}, rules in every project",
            "By category": [f"{number:,} {name}" for name, number in result["by_category"].items()],
            "Times seen": f"{result['avg_confidence']:g} on average, {result['max_confidence']:,} at most",
        }
    )
