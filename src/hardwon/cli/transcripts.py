"""What `learn` and `replay` share: finding the files, showing progress, and reporting."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from rich.console import Console
from rich.progress import Progress

from hardwon.cli import output
from hardwon.clients import recordings
from hardwon.model.records import Json
from hardwon.model.settings import Settings
from hardwon.model.text import counted

_FILES_NAMED = 10


def find(settings: Settings, paths: Sequence[str]) -> list[str]:
    """Those under `paths`, or else those of the installed clients."""
    return recordings.under(paths) if paths else recordings.installed(settings.user_home, os.environ)


@contextmanager
def progress(doing: str, files: Sequence[str], total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Gives the function that advances the bar, which only a terminal is shown."""
    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as display:
        yield partial(display.advance, display.add_task(f"{doing} {counted(len(files), 'file')}", total=total))


def show(report: Json, files: Sequence[str], as_json: bool, in_words: Callable[[Json], None]) -> None:
    if as_json:
        output.print_json(report)
    elif not files:
        output.note("No transcripts were found.")
    else:
        in_words(report)
        for reason in report["skipped_files"][:_FILES_NAMED]:
            output.note(f"Skipped: {reason}")
        if len(report["skipped_files"]) > _FILES_NAMED:
            output.note("--json names all the files that were skipped.")
