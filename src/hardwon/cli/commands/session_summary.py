import click

from hardwon.cli import output, results, scope
from hardwon.cli.options import open_context
from hardwon.model.text import counted
from hardwon.operations.tools.instinct_activity import session_summary


@click.command()
@scope.scope_options
@output.json_option
def command(project: str, every: bool, as_json: bool) -> None:
    """Show the last day's lessons and the best proven ones.

    \b
    Example:
      hardwon session-summary
    """
    ctx = open_context()
    covered = scope.chosen(ctx, project, every, as_json)
    result = session_summary(ctx, covered.project)
    if as_json:
        output.print_json(result)
        return
    output.heading(f"{counted(result['session']['patterns_last_24h'], 'lesson')} came up in the last 24 hours.")
    results.print_lessons(ctx, covered, result["session"]["recent"])
    output.heading(f"\nAgents are advised to follow {counted(result['suggestions']['count'], 'lesson')}.")
    results.print_lessons(ctx, covered, result["suggestions"]["top"])
