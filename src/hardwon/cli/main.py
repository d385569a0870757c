"""The `hardwon` executable. A command is loaded only when it is run, and its errors end here."""

import io
import os
import re
import sys
from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any

import click

from hardwon import __version__
from hardwon.cli import commands, groups, output
from hardwon.model.errors import HardwonError

_DAILY = {
    "Set up": "init demo status",
    "Say it once, find it out once": "remember rules ask show",
    "See and correct what was learned": "list why edit forget review ui",
}
_SECTIONS = {
    "Set up": "init demo learn replay status doctor semantic completion help uninstall",
    "Give instructions": "remember rules guard",
    "Ask about the past": "ask show recall recap brief loop wiki",
    "See and correct what was learned": "list why edit forget review feedback insights ui",
    "Share with a team": "sync serve token",
    "Move and back up": "export import backup restore",
    "Rule files": "export-platform export-skill export-rules export-claude-md inject-claude-md import-claude-md",
    "Habits": "observe suggest search-instincts get-instinct history alias-pattern find-duplicates import-patterns",
    "Figures": "stats trending effectiveness session-summary",
    "Upkeep": "housekeep gc consolidate detect-chains",
}
_PARTS = {
    "version": "--version",
    "pause": "rules pause ID",
    "resume": "rules resume ID",
    "approve": "review --approve ID",
    "retire": "review --retire ID",
}


class Commands(groups.Group):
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

    def guesses(self, ctx: click.Context, typed: str) -> list[str]:
        """A first word that is no command may be a misspelt one, or an argument or option of one."""
        import shlex

        if " " in typed.strip():
            return [f"`hardwon ask {shlex.quote(typed)}`"]
        if typed in _PARTS:
            return [f"`hardwon {_PARTS[typed]}`"]
        is_id = re.fullmatch("[a-z2-7]{12}", typed)
        return super().guesses(ctx, typed) or ([f"`hardwon show {typed}`"] if is_id else [])

    def format_help(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """The daily commands, on a screen of 24 lines."""
        formatter.write_text(self.help or "")
        formatter.write_text("Usage: hardwon [COMMAND] [--help]    With no command, it says what to do next.")
        self._format_sections(ctx, formatter, {title: names.split() for title, names in _DAILY.items()})
        formatter.write_paragraph()
        formatter.write_text("More: `hardwon help COMMAND`, `hardwon help all`, `hardwon --version`.")

    def every_command(self, ctx: click.Context) -> str:
        formatter = ctx.make_formatter()
        self._format_sections(ctx, formatter, self.sections(ctx))
        formatter.write_paragraph()
        formatter.write_text("`hardwon help COMMAND` explains one, with examples.")
        return formatter.getvalue().strip("\n")

    def sections(self, ctx: click.Context) -> dict[str, list[str]]:
        """Group all the commands by purpose. Those that no section names go under "More"."""
        sections = {title: names.split() for title, names in _SECTIONS.items()}
        rest = [name for name in self.list_commands(ctx) if not any(name in names for names in sections.values())]
        return sections | ({"More": rest} if rest else {})

    def _format_sections(
        self, ctx: click.Context, formatter: click.HelpFormatter, sections: Mapping[str, Sequence[str]]
    ) -> None:
        width = max(len(name) for names in sections.values() for name in names)
        for title, names in sections.items():
            found = filter(None, (self.get_command(ctx, name) for name in names))
            with formatter.section(title):
                formatter.write_dl([(f"{one.name:<{width}}", one.get_short_help_str(limit=200)) for one in found])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly for a reader that has left
        except click.exceptions.NoArgsIsHelpError:
            raise
        except click.UsageError as error:
            raise click.UsageError(output.for_error(error.format_message()), error.ctx) from error
        except HardwonError as error:
            raise click.ClickException(output.for_error(str(error))) from error
        except OSError as error:
            message = f"{error.filename}: {error.strerror}" if error.filename else str(error)
            raise click.ClickException(output.for_error(message)) from error


@click.group(
    cls=Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
@click.version_option(__version__, prog_name="hardwon")
def cli() -> None:
    """hardwon is a memory for AI coding agents, which learns as they work."""
    if not click.get_current_context().invoked_subcommand:
        from hardwon.cli import state

        state.print_summary()


def main() -> None:
    click.Context.formatter_class = groups.HelpFormatter
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Stored text may hold what the terminal's encoding cannot.
            stream.reconfigure(errors="backslashreplace")
    cli(prog_name="hardwon")
