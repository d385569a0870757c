import click

from hardwon.cli import options, output, results
from hardwon.cli.options import open_context
from hardwon.model.text import counted
from hardwon.operations.tools.instinct_activity import session_summary


@click.command()
@options.project_option("The current project by default, * for all.")
@output.json_option
def command(project: str, as_json: bool) -> None:
    """Show the last day's habits and the best suggestions.

    \b
    Example:
      hardwon session-summary
    """
    result = session_summary(open_context(), project)
    if as_json:
        output.print_json(result)
        return
    output.heading(f"{counted(result['session']['patterns_last_24h'], 'habit')} seen in the last 24 hours")
    results.print_records(result["session"]["recent"], "")
    output.heading(f"\n{counted(result['suggestions']['count'], 'suggestion')}")
    results.print_records(result["suggestions"]["top"], "")
