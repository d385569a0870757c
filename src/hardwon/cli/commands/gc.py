import click

from hardwon.cli.commands import housekeep

command = click.Command(
    "gc",
    params=housekeep.command.params,
    callback=housekeep.command.callback,
    help="The same as `hardwon housekeep`.\n\n\b\nExample:\n  hardwon gc --dry-run",
)
