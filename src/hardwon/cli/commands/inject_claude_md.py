import click

from hardwon.cli import output, results
from hardwon.cli.options import open_context
from hardwon.operations.tools.rule_files import inject_claude_md


@click.command()
@click.argument("path", type=click.Path(dir_okay=False))
@output.json_option
def command(path: str, as_json: bool) -> None:
    """Write the rules into any rule file that you name.

    Only the block between hardwon's markers is changed. A lesson becomes a rule once it has been seen 10 times, or as
    often as `rule_at` in config.toml says.

    \b
    Example:
      hardwon inject-claude-md CLAUDE.md
    """
    results.show_written(inject_claude_md(open_context(), path), as_json)
