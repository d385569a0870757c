import click

from hardwon.cli import output
from hardwon.cli.options import open_context
from hardwon.operations import asking


@click.command()
@click.argument("id")
@output.json_option
def command(id: str, as_json: bool) -> None:
    """Show any record in full, with the turns around it.

    ID is any id that hardwon printed, a habit's key or a commit's hash.

    \b
    Example:
      hardwon show k3qv7mza2xwe
    """
    shown = asking.show(open_context(), id)
    if as_json:
        output.print_json(shown)
    else:
        output.say(shown["text"])
