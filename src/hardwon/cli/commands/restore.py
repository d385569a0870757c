import click

from hardwon.cli import options, output
from hardwon.lessons import review
from hardwon.operations.backups import restore, running_commands
from hardwon.store.opening import load_settings


@click.command()
@click.argument("path", type=click.Path(dir_okay=False))
@click.option("--yes", "-y", is_flag=True, expose_value=False, help="Has no effect, since a restore never asks.")
@output.json_option
def command(path: str, as_json: bool) -> None:
    """Replace the whole memory with a backup.

    The backup is checked first, and a copy is kept of what it replaces. To add a backup to what is there, use `hardwon
    import`. An agent cannot run this, since it would undo your decisions.

    \b
    Example:
      hardwon restore ~/memory-backup.db
    """
    settings = load_settings()
    if options.is_run_by_agent(running_commands(settings)):
        raise review.only_the_person("restore a backup")
    with output.progress("Checking and restoring the backup"):
        restored = restore(settings, path)
    if as_json:
        output.print_json({"path": path, **restored._asdict()})
    else:
        output.say(f"Restored the backup. Lessons: {restored.lessons:,}. Conversations and tasks: {restored.traces:,}.")
        output.say(f"What was there before is kept as {restored.kept}")
