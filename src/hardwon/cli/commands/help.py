import click

from hardwon.cli.groups import Group
from hardwon.cli.main import Commands


def _complete(ctx: click.Context, _: click.Parameter, typed: str) -> list[str]:
    names = ["all", *Commands().list_commands(ctx)]
    return [name for name in names if name.startswith(typed)]


@click.command()
@click.argument("words", nargs=-1, metavar="[COMMAND | all]", shell_complete=_complete)
def command(words: tuple[str, ...]) -> None:
    """Explain a command, or list all of them.

    \b
    Examples:
      hardwon help all
      hardwon help remember
      hardwon help rules pause
    """
    ctx = click.get_current_context().find_root()
    if words == ("all",) and isinstance(ctx.command, Commands):
        click.echo(ctx.command.every_command(ctx))
        return
    for word in words:
        if not isinstance(ctx.command, Group):
            break
        if not (found := ctx.command.get_command(ctx, word)):
            raise ctx.command.unknown(ctx, word)
        ctx = click.Context(found, ctx, word)
    click.echo(ctx.get_help())
