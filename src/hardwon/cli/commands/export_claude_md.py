import click

from hardwon.cli import options, output, results
from hardwon.cli.options import open_context
from hardwon.operations.tools.rule_files import export_claude_md


@click.command()
@options.rules_project_option
@output.json_option
def command(project: str, as_json: bool) -> None:
    """Print the rules as Markdown, for CLAUDE.md.

    A lesson becomes a rule once it has been seen 10 times, or as often as `rule_at` in config.toml says.

    \b
    Example:
      hardwon export-claude-md
    """
    results.show_content(export_claude_md(open_context(), project), "markdown", as_json)
