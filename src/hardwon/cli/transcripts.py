"""What `learn` and `replay` share: finding the files, and reporting."""

import os
from collections.abc import Callable, Sequence

from hardwon.cli import output
from hardwon.clients import recordings
from hardwon.model.records import Json
from hardwon.model.settings import Settings

_FILES_NAMED = 10


def find(settings: Settings, paths: Sequence[str]) -> list[str]:
    """Those under `paths`, or else those of the installed clients."""
    return recordings.under(paths) if paths else recordings.installed(settings.user_home, os.environ)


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
