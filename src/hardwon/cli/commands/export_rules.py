import click

from hardwon.cli import options, output
from hardwon.cli.options import open_context
from hardwon.operations.tools.rule_files import export_rules


@click.command()
@options.rules_project_option
@click.option("--json", is_flag=True, expose_value=False, help="Changes nothing: this command always prints JSON.")
def command(project: str) -> None:
    """Print the patterns that have become rules, as JSON.

    \b
    Example:
      hardwon export-rules > rules.json
    """
    output.print_json(export_rules(open_context(), project))
