import click

from hardwon.cli import output
from hardwon.cli.options import open_context
from hardwon.operations.backups import back_up


@click.command()
@click.argument("path", type=click.Path(), default="")
@output.json_option
def command(path: str, as_json: bool) -> None:
    """Copy the store and its loops into one file, while agents go on writing.

    PATH is a new file or an existing folder; without it, the backup goes to the backups folder of hardwon's home.

    \b
    Example:
      hardwon backup ~/memory-backup.db
    """
    written = back_up(open_context(), path)
    if as_json:
        output.print_json({"path": written})
    else:
        output.say(written)
