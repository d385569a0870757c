import click

from hardwon.cli import output
from hardwon.cli.options import open_context
from hardwon.model.text import counted
from hardwon.operations.tools.rule_files import import_claude_md


@click.command()
@click.argument("path", type=click.Path(dir_okay=False))
@output.json_option
def command(path: str, as_json: bool) -> None:
    """Learn the rules in a rule file, such as AGENTS.md.

    The file may be written by hand or by hardwon. It is only read.

    \b
    Example:
      hardwon import-claude-md AGENTS.md
    """
    result = import_claude_md(open_context(), path)
    if as_json:
        output.print_json(result)
        return
    output.say(f"Imported {counted(result['imported'], 'rule')}. Already known: {result['updated']:,}.")
    for note in result["notes"]:
        output.note(note)
