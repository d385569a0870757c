import click

from hardwon.cli import output
from hardwon.cli.rule_files import project_option
from hardwon.cli.session import open_context
from hardwon.operations.tools.rule_files import export_rules


@click.command()
@project_option
@click.option("--json", is_flag=True, expose_value=False, help="Changes nothing: this command always prints JSON.")
def command(project: str) -> None:
    """Print the patterns that have become rules, as JSON.

    \b
    Example:
      hardwon export-rules > rules.json
    """
    output.print_json(export_rules(open_context(), project))
