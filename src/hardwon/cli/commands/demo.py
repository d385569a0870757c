import shlex
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from hardwon.cli import output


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
    from hardwon.cli import demo

    with TemporaryDirectory(prefix="hardwon-demo-", ignore_cleanup_errors=True) as scratch:
        sandbox = demo.make_sandbox(Path(keep or scratch).resolve())
        demo.play(sandbox)
    output.say("Next: `hardwon replay` shows what it would have said in your past work, and `hardwon init` sets it up.")
    if keep:
        output.say(
            f"To browse what the demo learned: HARDWON_HOME={shlex.quote(sandbox.env['HARDWON_HOME'])} hardwon ui"
        )
