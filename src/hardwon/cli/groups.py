"""Where we differ from click: an unknown command gets a guess, and help keeps commands and options in one piece."""

import re
from collections.abc import Iterable
from typing import Any

import click

from hardwon.cli import output

# What other programs call our commands.
_OTHER_NAMES = {
    "add new create": "remember",
    "search find grep query": "recall",
    "ls lessons memories": "list",
    "get view cat": "show",
    "rm remove delete erase": "forget",
    "change update": "edit",
    "install setup": "init",
    "open web browse": "ui",
    "log logs": "recap",
    "instructions checks": "rules",
}
_LIKENESS = 0.7
_UNBROKEN = re.compile(r"`[^`\n]{1,40}`|\S+")
_GLUE, _UNGLUE = str.maketrans(" -", "\ue000\ue001"), str.maketrans("\ue000\ue001", " -")


class HelpFormatter(click.HelpFormatter):
    """click would break a line in the middle of `--never-run`, so hyphens and quoted spaces are hidden from it."""

    def write_text(self, text: str) -> None:
        super().write_text(_glued(text))

    def write_dl(self, rows: Iterable[tuple[str, str]], *args: Any, **kwargs: Any) -> None:
        super().write_dl([(name, _glued(text)) for name, text in rows], *args, **kwargs)

    def getvalue(self) -> str:
        return super().getvalue().translate(_UNGLUE)


def _glued(text: str) -> str:
    return _UNBROKEN.sub(lambda found: found[0].translate(_GLUE), text)


class Group(click.Group):
    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in self.list_commands(ctx) and not args[0].startswith("-") and not ctx.resilient_parsing:
            raise self.unknown(ctx, args[0])
        return super().resolve_command(ctx, args)

    def unknown(self, ctx: click.Context, typed: str) -> click.UsageError:
        guesses = " or ".join(self.guesses(ctx, typed))
        listed = "`hardwon help all` lists them" if not ctx.parent else f"Choose from {', '.join(self.commands)}"
        advice = f"Did you mean {guesses}?" if guesses else f"{listed}."
        return click.UsageError(output.harmless(f"No such command {typed!r}. {advice}"), ctx)

    def guesses(self, ctx: click.Context, typed: str) -> list[str]:
        """Return at most three commands, the likeliest first."""
        from difflib import get_close_matches

        known, word = self.list_commands(ctx), typed.lower().replace("_", "-")
        if word in known:
            return [word]
        if meant := [name for others, name in _OTHER_NAMES.items() if word in others.split() and name in known]:
            return meant
        begun = sorted((name for name in known if word and name.startswith(word)), key=len)
        swapped = [name for name in known if sorted(name) == sorted(word)]
        return begun[:3] or swapped or get_close_matches(word, known, n=2, cutoff=_LIKENESS)
