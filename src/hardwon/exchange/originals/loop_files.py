"""Importing the Markdown files of Agent Loop, and of its successor ContextEngine."""

import re
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from hardwon.exchange.report import Fate, Report
from hardwon.loops import importing
from hardwon.model.errors import InvalidInput
from hardwon.model.files import read_text
from hardwon.store.context import Context

PRODUCT = "Agent Loop"

_FATES: dict[str, Fate] = {"added": "imported", "updated": "updated", "unchanged": "updated", "forgotten": "forgotten"}


def recognises(text: str) -> bool:
    """Even with its front matter left open: that must be reported, and the steps not taken for rules."""
    first, *rest = text.lstrip().splitlines() or [""]
    front = takewhile(lambda line: not line.startswith("---"), rest)
    return first.rstrip() == "---" and any(re.match(r"['\"]?session_id['\"]? *:", line) for line in front)


def are_in(folder: str) -> bool:
    for file in (*Path(folder).glob("*.md"), *Path(folder).glob("sessions/*.md")):
        with suppress(OSError, InvalidInput):
            if recognises(read_text(file).text):
                return True
    return False


def import_files(ctx: Context, path: str) -> Report:
    report = Report(PRODUCT, path)
    for loop in importing.import_path(ctx, path):
        count_loop(report, loop)
    return report


def count_loop(report: Report, loop: importing.Imported) -> None:
    if loop.result == "skipped":
        report.skip("loops", loop.name, loop.reason)
        return
    report.count("loops", _FATES[loop.result])
    if loop.result == "updated":
        report.notes.append(f"Took the newer notes of the loop {loop.name}.")
