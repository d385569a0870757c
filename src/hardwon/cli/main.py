"""The `hardwon` executable. A command is loaded only when it is run, and its errors end here."""

import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from hardwon import __version__
from hardwon.cli import commands, output
from hardwon.model.errors import HardwonError

_SECTIONS = {
    "Set up": "demo init learn status doctor serve completion uninstall",
    "Ask": "ask show recall brief recap suggest list why ui insights wiki",
    "Teach": "remember observe feedback review rules guard forget",
    "Share": "export-platform export-skill sync export import backup restore",
}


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

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, names in self.sections(ctx).items():
            found = filter(None, (self.get_command(ctx, name) for name in names))
            with formatter.section(title):
                formatter.write_dl([(str(command.name), command.get_short_help_str(limit=200)) for command in found])

    def sections(self, ctx: click.Context) -> dict[str, list[str]]:
        """Group the commands by purpose. Those that no section names go under "More"."""
        known = self.list_commands(ctx)
        sections = {title: [name for name in names.split() if name in known] for title, names in _SECTIONS.items()}
        sections["More"] = [name for name in known if not any(name in names for names in sections.values())]
        return {title: names for title, names in sections.items() if names}

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, known = args[0], self.list_commands(ctx)
        if name not in known and not name.startswith("-") and not ctx.resilient_parsing:
            from difflib import get_close_matches

            guesses = " or ".join(get_close_matches(name, known, n=2))
            ctx.fail(f"No such command {name!r}." + (f" Did you mean {guesses}?" if guesses else ""))
        return super().resolve_command(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly for a reader that has left
        except HardwonError as error:
            raise click.ClickException(output.harmless(str(error))) from error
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
