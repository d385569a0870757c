"""Importing the Markdown files of Agent Loop, and of its successor ContextEngine."""

import re

from hardwon.exchange.report import Report
from hardwon.exchange.rules.block import front_matter
from hardwon.loops import importing
from hardwon.store.context import Context

PRODUCT = "Agent Loop"


def recognises(text: str) -> bool:
    return bool(re.search(r"(?m)^['\"]?session_id['\"]? *:", front_matter(text.lstrip())))


def import_files(ctx: Context, path: str) -> Report:
    report = Report(PRODUCT, path)
    for loop in importing.import_path(ctx, path):
        count_loop(report, loop)
    return report


def count_loop(report: Report, loop: importing.Imported) -> None:
    if loop.result == "skipped":
        report.skip("loops", loop.name, loop.reason)
    else:
        report.count("loops", "imported" if loop.result == "added" else "updated")
