import click

from hardwon.cli import output
from hardwon.operations.backups import restore
from hardwon.store.opening import load_settings


@click.command()
@click.argument("path", type=click.Path(dir_okay=False))
@click.option("--yes", "-y", is_flag=True, expose_value=False, help="Has no effect, since a restore never asks.")
@output.json_option
def command(path: str, as_json: bool) -> None:
    """Replace the whole memory with a backup.

    The backup is checked first, and a copy is kept of what it replaces. To add a backup to what is there, use `hardwon
    import`.

    \b
    Example:
      hardwon restore ~/memory-backup.db
    """
    with output.progress("Checking and restoring the backup"):
        restored = restore(load_settings(), path)
    if as_json:
        output.print_json({"path": path, **restored._asdict()})
    else:
        output.say(f"Restored the backup. Lessons: {restored.lessons:,}. Conversations and tasks: {restored.traces:,}.")
        output.say(f"What was there before is kept as {restored.kept}")
