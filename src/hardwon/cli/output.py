"""How commands print: data on stdout, all else on stderr.

Stored text was written by agents and tools, so it is never read as markup and its control characters are shown,
not obeyed. On a terminal, lines are broken to fit it. In a pipe they stay whole, for `grep`.
"""

import json
import os
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import TextIO

import click

from hardwon.cli import layout
from hardwon.model import clock
from hardwon.model.errors import NotFound

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for scripts.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask for confirmation.")

PATIENCE = 1.0
"""The seconds after which work that is usually quick shows its progress."""
_USUAL_WIDTH = 80
_NARROWEST = 40
# Control characters but tab and newline, and the marks that reverse the direction of text.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def print_json(data: object) -> None:
    """Print JSON in ASCII, so that it survives any terminal and any code page."""
    click.echo(json.dumps(data, indent=2))


def say(text: str = "", *, wrap: bool = True, hang: int = 0) -> None:
    """Print a result for people, on stdout. What will be copied, such as a path or code, is not to be wrapped."""
    click.echo(_fitted(text, sys.stdout, hang) if wrap else harmless(text))


def note(text: str) -> None:
    """Print a hint or a warning, on stderr."""
    click.echo(_fitted(text, sys.stderr), err=True)


def heading(text: str) -> None:
    click.echo(_bold(_fitted(text, sys.stdout)))


def beside(label: str, paragraphs: Iterable[str], *, err: bool = False) -> None:
    """Print paragraphs in a column beside a label, such as an id. Empty ones are left out."""
    width, opening = _width(sys.stderr if err else sys.stdout) or sys.maxsize, f"{harmless(label)}  "
    for paragraph in filter(None, map(_cell, paragraphs)):
        click.echo("\n".join(layout.hanging(opening, paragraph, width)), err=err)
        opening = " " * layout.width_of(opening)


def for_error(text: str) -> str:
    """Return the message of an error, fitted to follow the "Error: " that click puts before it."""
    return _fitted(f"Error: {text}", sys.stderr).removeprefix("Error:").lstrip()


def document(text: str) -> None:
    """Print a file's content: exact and in UTF-8 when redirected, with control characters escaped on a terminal."""
    if sys.stdout.isatty():
        click.echo(harmless(text), nl=False)
    else:
        click.echo(text.encode("utf-8", "replace"), nl=False)


def fields(values: Mapping[str, object]) -> None:
    """Print labelled values, one a line. Those that are None or "" are left out."""
    shown = {label: cell for label, value in values.items() if (cell := _cell(value))}
    width = max(map(len, shown), default=0)
    for label, value in shown.items():
        beside(label.ljust(width), [value])


def table(headers: Sequence[str], rows: Iterable[Sequence[object]], *, empty: str = "") -> None:
    """Print a table whose last column is its text. Empty columns are left out. With no rows, `empty` goes to stderr."""
    cells = [[_cell(value) for value in row] for row in rows]
    if not cells:
        if empty:
            note(empty)
        return
    columns = [column for column in zip(headers, *cells, strict=True) if any(column[1:])]
    titles, *body = layout.table(list(zip(*columns, strict=True)), _width(sys.stdout))
    click.echo(_bold(titles[0]))
    click.echo("\n".join(line for lines in body for line in lines))


@contextmanager
def progress(label: str, total: int | None = None, *, after: float = 0) -> Iterator[Callable[[int], None]]:
    """On a terminal, show that work goes on and for how long. Yields the function that advances it towards `total`.

    Work that is usually quick gives `after`, the seconds to wait, and so does not pay for loading the display.
    """
    if not sys.stderr.isatty():
        yield lambda _amount: None
        return
    from hardwon.cli.progress import Display

    with Display(harmless(label), total, after) as display:
        yield display.advance


@contextmanager
def stages(label: str) -> Iterator[Callable[[str, int, int], None]]:
    """As `progress`, for work that reports its own stages. Yields the `on_progress` of a Context."""
    if not sys.stderr.isatty():
        yield lambda _stage, _done, _total: None
        return
    from hardwon.cli.progress import Display

    with Display(harmless(label), None, 0) as display:
        yield display.report


def confirm(question: str, yes: bool) -> None:
    """Ask, and end the command unless the person agrees or gave --yes. A script is never left waiting for an answer."""
    if yes:
        return
    if not sys.stdin.isatty():
        raise click.UsageError(f"{question} Add --yes to confirm.")
    # click adds the choices, which need room on the last line.
    if not click.confirm(_fitted(f"{question} [y/N]:", sys.stderr).removesuffix("[y/N]:").rstrip(" "), err=True):
        note("Nothing was changed.")
        raise click.exceptions.Exit(1)


def confirm_guess(question: str, whole: str) -> None:
    """Ask before acting on what only resembles the name that was given. `whole` is the command that names it in full.

    --yes does not answer this: a script that runs twice would otherwise erase the next thing of a similar name.
    """
    if not sys.stdin.isatty():
        raise NotFound(f"It is not certain what you mean, so nothing was done. {question} If so, run `{whole}`.")
    confirm(question, yes=False)


def local_time(iso: str) -> str:
    """Format a time as `2026-03-02 10:15`, in the reader's zone."""
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(clock.parse(iso) // clock.SECOND))


def local_date(iso: str) -> str:
    return local_time(iso)[:10]


def ago(iso: str) -> str:
    age = clock.age(clock.parse(iso))
    return f"{age} ago" if age[0].isdigit() else "just now"


def harmless(text: str) -> str:
    """Escape the control characters that a terminal would obey."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def _cell(value: object) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_cell, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else harmless(" ".join(str(value).split()))


def _bold(text: str) -> str:
    return text if os.environ.get("NO_COLOR") else click.style(text, bold=True)


def _fitted(text: str, stream: TextIO, hang: int = 0) -> str:
    width = _width(stream)
    return layout.wrapped(harmless(text), width, hang) if width else harmless(text)


def _width(stream: TextIO) -> int | None:
    """Return the columns of the terminal, or those that COLUMNS asks for. A pipe has no width otherwise."""
    if (asked := os.environ.get("COLUMNS", "")).isdecimal() and int(asked):
        return max(int(asked), _NARROWEST)
    if not stream.isatty():
        return None
    with suppress(OSError, ValueError):
        return max(os.get_terminal_size(stream.fileno()).columns or _USUAL_WIDTH, _NARROWEST)
    return _USUAL_WIDTH
