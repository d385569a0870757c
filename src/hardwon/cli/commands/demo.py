import click

from hardwon.cli import output
from hardwon.cli.demo import stage


@click.command("demo")
def command() -> None:
    """Watch hardwon learn, in a scratch repository.

    Drives the real server through two tasks as an MCP client, and the real hook through three conversations with
    commands that really fail. Your own store and clients are not touched.

    \b
    Example:
      hardwon demo
    """
    # The SDK is slow to load, and `hardwon --help` loads every command.
    from hardwon.cli.demo import failures, tasks

    for story in (tasks, failures):
        with stage.scratch() as scratch:
            story.tell(scratch)
        output.say()
    output.say("Next: `hardwon replay` shows what it would have said in your past work, and `hardwon init` sets it up.")
