import click

from hardwon.cli import options, output
from hardwon.cli.options import open_context
from hardwon.operations.tools.rule_files import export_rules


@click.command()
@options.rules_project_option
@click.option("--json", is_flag=True, expose_value=False, help="Has no effect: this command always prints JSON.")
def command(project: str) -> None:
    """Print the rules as JSON.

    A lesson becomes a rule once it has been seen 10 times, or as often as `rule_at` in config.toml says. `hardwon
    import-patterns` reads this output.

    \b
    Example:
      hardwon export-rules > rules.json
    """
    output.print_json(export_rules(open_context()._replace(names_projects=False), project))
