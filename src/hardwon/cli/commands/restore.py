import click

from hardwon.cli import output
from hardwon.model.text import counted
from hardwon.operations.backups import restore
from hardwon.store.opening import load_settings


@click.command()
@click.argument("path", type=click.Path(dir_okay=False))
@click.option("--yes", "-y", is_flag=True, expose_value=False, help="Changes nothing: a restore never asks.")
@output.json_option
def command(path: str, as_json: bool) -> None:
    """Replace the store and its loops with a backup.

    The backup is checked first, and what it replaces is kept. To add a backup to what is there, use `hardwon import`.

    \b
    Example:
      hardwon restore ~/memory-backup.db
    """
    restored = restore(load_settings(), path)
    if as_json:
        output.print_json({"path": path, **restored._asdict()})
    else:
        output.say(f"Restored {counted(restored.lessons, 'lesson')} and {counted(restored.traces, 'trace')}.")
        output.say(f"What was there before is kept as {restored.kept}")
