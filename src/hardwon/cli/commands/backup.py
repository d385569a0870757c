import click

from hardwon.cli import output
from hardwon.cli.options import open_context
from hardwon.operations.backups import back_up


@click.command()
@click.argument("path", type=click.Path(), default="")
@output.json_option
def command(path: str, as_json: bool) -> None:
    """Copy the whole memory into one file, and print its path.

    PATH is a new file or an existing folder. Without it, the copy goes to ~/.hardwon/backups. Agents can go on working
    meanwhile. `hardwon restore` puts a backup back.

    \b
    Example:
      hardwon backup ~/memory-backup.db
    """
    ctx = open_context()
    with output.progress("Backing up"):
        written = back_up(ctx, path)
    if as_json:
        output.print_json({"path": written})
    else:
        output.say(written, wrap=False)
