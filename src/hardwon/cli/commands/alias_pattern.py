import click

from hardwon.cli import options, output
from hardwon.cli.options import open_context
from hardwon.model.text import counted
from hardwon.operations.tools.instinct_habits import alias_pattern


@click.command()
@options.pattern_argument
@click.argument("target", shell_complete=options.complete_key)
@output.json_option
def command(pattern: str, target: str, as_json: bool) -> None:
    """Merge two habits that mean the same.

    The habit with the key TARGET gets the count and the history of PATTERN, and all later sightings of it.

    \b
    Example:
      hardwon alias-pattern fix:old-lockfile fix:stale-lockfile
    """
    result = alias_pattern(open_context(), pattern, target)
    if as_json:
        output.print_json(result)
    else:
        output.say(
            f"Merged {result['pattern']} into {result['target']}, now seen {counted(result['confidence'], 'time')}."
        )
