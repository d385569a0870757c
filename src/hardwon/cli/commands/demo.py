import shlex
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from hardwon.cli import output
from hardwon.cli.demo import stage


@click.command("demo")
@click.option("--keep", type=click.Path(file_okay=False), metavar="DIR", help="Play in this new folder, and keep it.")
def command(keep: str | None = None) -> None:
    """Watch hardwon learn, in a scratch repository.

    Drives the real server through two tasks as an MCP client, and the real hook through three conversations with
    commands that really fail. Your own store and clients are not touched.

    \b
    Example:
      hardwon demo
    """
    # The SDK is slow to load, and `hardwon --help` loads every command.
    from hardwon.cli.demo import failures, tasks

    with TemporaryDirectory(prefix="hardwon-demo-", ignore_cleanup_errors=True) as scratch:
        setting = stage.build(Path(keep or scratch).resolve())
        for story in (tasks, failures):
            story.tell(setting)
            output.say()
    output.say("Next: `hardwon replay` shows what it would have said in your past work, and `hardwon init` sets it up.")
    if keep:
        output.say(
            f"To browse what the demo learned: HARDWON_HOME={shlex.quote(setting.env['HARDWON_HOME'])} hardwon ui"
        )
