"""Telling by its content what a file or folder is, and importing it accordingly."""

import json
import os
import tempfile

from hardwon.exchange import backups
from hardwon.exchange.archive import format
from hardwon.exchange.archive.reading import import_archive
from hardwon.exchange.archive.writing import export
from hardwon.exchange.originals import finding, foreign, instinct, loop_files, self_learning
from hardwon.exchange.report import Report
from hardwon.exchange.rules import locations
from hardwon.exchange.rules.importing import import_rule_file
from hardwon.lessons import clashes
from hardwon.model.errors import InvalidInput, NotFound, Refused
from hardwon.model.files import read_text
from hardwon.store import sqlite
from hardwon.store.context import Context

_KINDS = "a hardwon archive or backup, the data of Self-Learning MCP, instinct or Agent Loop, or a rule file"
_DATABASES = ("memory.db", "instinct.db")


def import_path(ctx: Context, path: str) -> Report:
    """What is at `path` is only read, and importing it again changes nothing."""
    if ctx.remote:
        raise Refused("A remote caller cannot import files.")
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


def import_database(ctx: Context, path: str) -> Report:
    stamp = finding.stamp(path)
    with foreign.opened(path) as source:
        product = next((product for product in (self_learning, instinct) if product.recognises(source)), None)
        if not product:
            raise InvalidInput(
                f"{path} is a database of neither Self-Learning MCP nor instinct: it has no table of patterns. "
                f"Its tables are: {', '.join(source.tables) or 'none'}."
            )
        report: Report = product.import_database(ctx, source, path)
    finding.note_imported(ctx, path, stamp)
    clashes.report(ctx)
    return report


def _import_folder(ctx: Context, folder: str) -> Report:
    for name in _DATABASES:
        if os.path.isfile(os.path.join(folder, name)):
            return import_path(ctx, os.path.join(folder, name))
    if not loop_files.are_in(folder):
        raise InvalidInput(f"{folder} holds no database and no loop files. Give {_KINDS}.")
    sessions = os.path.join(folder, "sessions")
    folder = sessions if os.path.isdir(sessions) else folder
    stamp = finding.stamp(folder)
    report = loop_files.import_files(ctx, folder)
    finding.note_imported(ctx, folder, stamp)
    return report


def _import_store(ctx: Context, path: str) -> Report:
    """A backup or another machine's store is merged in by way of an archive."""
    with backups.opened(path) as db, tempfile.TemporaryDirectory(prefix="hardwon-") as folder:
        # A backup holds its loops' text; a store has their files beside it.
        with db.write():
            db.execute("UPDATE loops SET file = '' WHERE markdown <> ''")
        beside = ctx.settings._replace(home=os.path.dirname(os.path.abspath(path)))
        archive = os.path.join(folder, "archive.jsonl")
        export(Context(db, beside), archive)
        report = import_archive(ctx, archive)
    report.source, report.path = "hardwon store", path
    return report


def _import_text(ctx: Context, path: str) -> Report:
    try:
        text = read_text(path).text
    except InvalidInput as error:
        raise InvalidInput(f"{error} Only {_KINDS} can be imported.") from error
    if loop_files.recognises(text):
        return loop_files.import_files(ctx, path)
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
