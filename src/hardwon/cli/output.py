"""How commands print: data on stdout, all else on stderr.

Stored text was written by agents and tools, so it is never read as markup and its control characters are shown,
not obeyed. `rich` is loaded only for a terminal.
"""

import json
import os
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import click

from hardwon.model import clock

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask for confirmation.")

# Control characters but tab and newline, and the marks that reverse the direction of text.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def print_json(data: object) -> None:
    """Print JSON in ASCII, so that it survives any terminal and any code page."""
    click.echo(json.dumps(data, indent=2))


def say(text: str = "") -> None:
    """Print a result for people, on stdout."""
    click.echo(harmless(text))


def note(text: str) -> None:
    """Print a hint, a warning or progress, on stderr."""
    click.echo(harmless(text), err=True)


def heading(text: str) -> None:
    plain = harmless(text)
    click.echo(plain if os.environ.get("NO_COLOR") else click.style(plain, bold=True))


def document(text: str) -> None:
    """Print a file's content: exact and in UTF-8 when redirected, with control characters escaped on a terminal."""
    if sys.stdout.isatty():
        click.echo(harmless(text), nl=False)
    else:
        click.echo(text.encode("utf-8", "replace"), nl=False)


def fields(values: Mapping[str, object]) -> None:
    """Print labelled values, one a line. Those that are None or "" are left out."""
    shown = {label: _cell(value) for label, value in values.items() if value is not None and value != ""}
    width = max(map(len, shown), default=0)
    for label, value in shown.items():
        say(f"{label:<{width}}  {value}")


def table(headers: Sequence[str], rows: Iterable[Sequence[object]], *, empty: str = "") -> None:
    """Print a table, wrapped on a terminal and one row a line in a pipe. With no rows, `empty` goes to stderr."""
    cells = [[_cell(value) for value in row] for row in rows]
    if not cells:
        if empty:
            note(empty)
    elif sys.stdout.isatty():
        _terminal_table(headers, cells)
    else:
        widths = [max(map(len, column)) for column in zip(headers, *cells, strict=True)]
        for row in (headers, *cells):
            click.echo("  ".join(map(str.ljust, row, widths)).rstrip())


@contextmanager
def progress(label: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Show a progress bar on a terminal, and yield the function that advances it."""
    if not sys.stderr.isatty():
        yield lambda _amount: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as display:
        bar = display.add_task(label, total=total)
        yield lambda amount: display.advance(bar, amount)


def confirm(question: str, yes: bool) -> None:
    """Ask, and end the command unless the person agrees or gave --yes. A script is never left waiting for an answer."""
    if yes:
        return
    if not sys.stdin.isatty():
        raise click.UsageError(f"{harmless(question)} Pass --yes to confirm.")
    click.confirm(harmless(question), abort=True, err=True)


def local_time(iso: str) -> str:
    """Format a time as `2026-03-02 10:15`, in the reader's zone."""
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(clock.parse(iso) // clock.SECOND))


def harmless(text: str) -> str:
    """Escape the control characters that a terminal would obey."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def _cell(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_cell, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else harmless(" ".join(str(value).split()))


def _terminal_table(headers: Sequence[str], cells: list[list[str]]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=None, pad_edge=False)
    for header, column in zip(headers, zip(*cells, strict=True), strict=True):
        # Ids and counts stay whole, so that they can be copied; prose gives way.
        grid.add_column(Text(header), overflow="fold", no_wrap=max(map(len, column)) <= 14)
    for row in cells:
        grid.add_row(*map(Text, row))
    Console(color_system=None if os.environ.get("NO_COLOR") else "auto").print(grid)
