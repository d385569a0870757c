"""The `hardwon` executable. A command is loaded only when it is run, and its errors end here."""

import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from hardwon import __version__
from hardwon.cli import commands
from hardwon.model.errors import HardwonError


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        files = (name for name in os.listdir(commands.__path__[0]) if name.endswith(".py") and name[0] != "_")
        # `import_.py` is how a keyword names a module.
        return sorted(name.removesuffix(".py").strip("_").replace("_", "-") for name in files)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = "import_" if cmd_name == "import" else cmd_name.replace("-", "_")
        command: click.Command = import_module(f"{commands.__name__}.{module}").command
        command.name = cmd_name
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly for a reader that has left
        except HardwonError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            raise click.ClickException(
                f"{error.filename}: {error.strerror}" if error.filename else str(error)
            ) from error


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(__version__, prog_name="hardwon")
def cli() -> None:
    """A self-learning memory for AI coding agents.

    \b
    Example:
      hardwon init
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Stored text may hold what the terminal's encoding cannot.
            stream.reconfigure(errors="backslashreplace")
    cli(prog_name="hardwon")
