import click
from click.shell_completion import get_completion_class

from hardwon.cli import output


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def command(shell: str) -> None:
    """Print the script for tab completion in your shell.

    It completes commands, options, lessons and projects.

    \b
    Examples:
      hardwon completion bash >> ~/.bashrc
      hardwon completion fish > ~/.config/fish/completions/hardwon.fish
    """
    completion = get_completion_class(shell)
    assert completion, "click supports each of the choices"
    root = click.get_current_context().find_root().command
    output.document(completion(root, {}, "hardwon", "_HARDWON_COMPLETE").source())
