import shlex
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from hardwon.cli import output
from hardwon.operations.session import current_place
from hardwon.store.opening import load_settings


@click.command("demo")
@click.option("--keep", type=click.Path(file_okay=False), metavar="DIR", help="Play in this new folder, and keep it.")
def command(keep: str | None = None) -> None:
    """See what hardwon does, in a scratch repository.

    An instruction said once stops a command, a question is answered from the past, and a solved error comes with its
    fix. The agent follows a script, and the hook and the server are real. Your own memory and settings are not touched.

    \b
    Example:
      hardwon demo
    """
    # The SDK is slow to load, and `hardwon --help` loads every command.
    from hardwon.cli import demo, state

    with TemporaryDirectory(prefix="hardwon-demo-", ignore_cleanup_errors=True) as scratch:
        sandbox = demo.make_sandbox(Path(keep or scratch).resolve())
        demo.play(sandbox)
    settings = load_settings()
    if state.step_to_connect(settings, current_place(settings)):
        output.say("Next: `hardwon init` connects hardwon to your coding agent.")
    else:
        output.say("Next: your own coding agent is connected already. `hardwon` shows what it has learned.")
    if keep:
        output.say(
            f"To browse what the demo learned: HARDWON_HOME={shlex.quote(sandbox.env['HARDWON_HOME'])} hardwon ui"
        )
