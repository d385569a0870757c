import click

from hardwon.cli import output
from hardwon.cli.rule_files import project_option, show_content
from hardwon.cli.session import open_context
from hardwon.operations.tools.rule_files import export_claude_md


@click.command()
@project_option
@output.json_option
def command(project: str, as_json: bool) -> None:
    """Print the rules as Markdown for CLAUDE.md.

    \b
    Example:
      hardwon export-claude-md
    """
    show_content(export_claude_md(open_context(), project), "markdown", as_json)
