"""Telling by its content what a file or folder is, and importing it accordingly."""

import json
import os
import re
import tempfile
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from hardwon.exchange.archive import format
from hardwon.exchange.originals import finding, instinct, memories
from hardwon.exchange.originals.databases import import_database
from hardwon.exchange.report import Report
from hardwon.exchange.rules import locations
from hardwon.exchange.rules.importing import import_rule_file
from hardwon.lessons import clashes, review
from hardwon.loops import importing as loop_files
from hardwon.model.errors import InvalidInput, NotFound, Refused
from hardwon.model.files import read_text
from hardwon.operations import backups
from hardwon.operations.archives import count_loop, export, import_archive
from hardwon.store import loops, sqlite
from hardwon.store.context import Context

_KINDS = (
    "a hardwon archive or backup, the data of Self-Learning MCP, instinct or Agent Loop, a coding client's memory,"
    " or a rule file"
)
_DATABASES = ("memory.db", "instinct.db")


def import_path(ctx: Context, path: str) -> Report:
    """Import a file or a folder. It is only read, and importing it again changes nothing."""
    if ctx.remote:
        raise Refused("A remote caller cannot import files.")
    if os.path.exists(path) and (files := memories.at(path)):
        return memories.import_files(ctx, files, path)
    held = review.held_count(ctx)
    report = _import(ctx, path)
    report.note_held(review.held_count(ctx) - held)
    return report


def _import(ctx: Context, path: str) -> Report:
    if os.path.isdir(path):
        return _import_folder(ctx, path)
    if not os.path.isfile(path):
        raise NotFound(f"There is no file or folder {path}. Give {_KINDS}.")
    # Closing any handle on our own database would also give up this process's locks on it.
    if os.path.exists(ctx.settings.database) and os.path.samefile(path, ctx.settings.database):
        raise InvalidInput(f"{path} is the store itself.")
    with open(path, "rb") as file:
        head = file.read(100)
    if sqlite.is_ours(head):
        report = _import_store(ctx, path)
    elif head.startswith(sqlite.FILE_MARK):
        return import_database(ctx, path)
    elif format.is_archive(path):
        report = import_archive(ctx, path)
    else:
        report = _import_text(ctx, path)
    clashes.report(ctx)
    return report


def import_memories(ctx: Context) -> Report:
    """Import the memories that this machine's coding clients keep by themselves."""
    if ctx.remote:
        raise Refused("A remote caller cannot import files.")
    if not (found := memories.installed(ctx.settings)):
        raise NotFound(f"No coding client has a memory here. Give the path of {_KINDS}.")
    return memories.import_files(ctx, [file for files in found.values() for file in files], ", ".join(found))


def _import_folder(ctx: Context, folder: str) -> Report:
    for name in _DATABASES:
        if os.path.isfile(os.path.join(folder, name)):
            return _import(ctx, os.path.join(folder, name))
    if not _holds_loops(folder):
        raise InvalidInput(f"{folder} holds no database and no loop files. Give {_KINDS}.")
    sessions = os.path.join(folder, "sessions")
    folder = sessions if os.path.isdir(sessions) else folder
    stamp = finding.stamp(folder)
    report = _import_loops(ctx, folder)
    finding.note_imported(ctx, folder, stamp)
    return report


def _import_store(ctx: Context, path: str) -> Report:
    """A backup or another machine's store is merged in by way of an archive."""
    with backups.opened(path) as db, tempfile.TemporaryDirectory(prefix="hardwon-") as folder:
        # A backup holds its loops' text; a store has their files beside it.
        source = Context(db, ctx.settings._replace(home=os.path.dirname(os.path.abspath(path))))
        loops.detach_files(source)
        archive = os.path.join(folder, "archive.jsonl")
        export(source, archive)
        report = import_archive(ctx, archive)
    report.source, report.path = "hardwon store", path
    return report


def _import_text(ctx: Context, path: str) -> Report:
    try:
        text = read_text(path).text
    except InvalidInput as error:
        raise InvalidInput(f"{error} Only {_KINDS} can be imported.") from error
    if _is_loop(text):
        return _import_loops(ctx, path)
    opening = "".join(text[:200].split())
    # Markdown may start with a bracket too.
    if locations.is_rule_file(path) and not opening.startswith(('{"', "[{", "[]")):
        return import_rule_file(ctx, locations.to_read(ctx, os.path.abspath(path)))
    if not text.strip():
        raise InvalidInput(f"{path} is empty. Give {_KINDS}.")
    if opening.startswith('{"table":'):
        raise InvalidInput(f"{path} is an archive without its first line. Export or copy it again.")
    try:
        rows = instinct.listed_records(json.loads(text))
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"{path} is not {_KINDS}. Read as JSON: {error}.") from None
    if rows is None:
        raise InvalidInput(f"{path} holds no list of patterns, such as `instinct list --json` prints. Give {_KINDS}.")
    return instinct.import_records(ctx, rows, path)


def _is_loop(text: str) -> bool:
    """Whether the text is a loop, even one with unclosed front matter, whose steps must not be read as rules."""
    first, *rest = text.lstrip().splitlines() or [""]
    front = takewhile(lambda line: not line.startswith("---"), rest)
    return first.rstrip() == "---" and any(re.match(r"['\"]?session_id['\"]? *:", line) for line in front)


def _holds_loops(folder: str) -> bool:
    for file in (*Path(folder).glob("*.md"), *Path(folder).glob("sessions/*.md")):
        with suppress(OSError, InvalidInput):
            if _is_loop(read_text(file).text):
                return True
    return False


def _import_loops(ctx: Context, path: str) -> Report:
    report = Report("Agent Loop", path)
    for loop in loop_files.import_path(ctx, path):
        count_loop(report, loop)
    return report
