"""The archive's lines: a header, the records, and a last line that counts them."""

import gzip
import io
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import NamedTuple, get_args

from hardwon import __version__, kinds
from hardwon.exchange.report import Report
from hardwon.model import clock
from hardwon.model.errors import InvalidInput
from hardwon.model.files import sniff_encoding
from hardwon.model.lessons import Entry, EntryKind, Origin
from hardwon.model.records import Json
from hardwon.store import tables
from hardwon.store.tables import Table

NAME = "hardwon-archive"
VERSION = 1
LONGEST_LINE = 64 * 1024 * 1024

NOT_AS_ROWS = {
    "evidence": "is inside each lesson's record",
    "lesson_reach": "follows from the evidence",
    "counters": "means nothing in another store",
    "leases": "means nothing in another store",
    "passage_backlog": "is made again by an import",
    "told": "may quote what the importing store has forgotten",
    "notices": "is for the person at this store",
    "running_conversations": "would let an archive pass for a person who is typing",
    "running_commands": "means nothing in another store",
    "tokens": "would let the holders into any server that imports the archive",
    "sync_links": "would share a project, or trust a repository, without the person's say",
    "shared_lessons": "is made again by the next sync",
    "shared_evidence": "is made again by the next sync",
}
"""Every other table is archived row by row, those added later too."""

_LOCAL_COLUMNS = {
    "lessons": ("identity", "topic", "revision"),
    "tombstones": ("revision",),
    "loops": ("file", "imported"),
}
_GZIP_MARK = b"\x1f\x8b"
_WORDS = ("text", "reason", "trigger", "audience", "wrong")


class _BadlyPacked(InvalidInput):
    """A gzip file that is damaged or cut short."""


class Record(NamedTuple):
    table: Table
    row: Json
    evidence: list[Json]
    """A lesson's, as rows of their own table."""


@cache
def archived() -> dict[str, Table]:
    """The tables that an archive holds, in its order, without the columns that each store fills for itself."""
    chosen = [table for table in tables.every().values() if table.name not in NOT_AS_ROWS]
    # Tombstones first, so that a reader knows what not to take. Loops last, since they are files.
    chosen.sort(key=lambda table: {"tombstones": -1, "loops": 1}.get(table.name, 0))
    return {table.name: table.without(_LOCAL_COLUMNS.get(table.name, ())) for table in chosen}


def header() -> Json:
    return {"format": NAME, "version": VERSION, "created": clock.iso(clock.now()), "hardwon": __version__}


def ending(count: int) -> Json:
    return {"end": True, "records": count}


def line(record: Json) -> bytes:
    """Encode a record as one line of ASCII, so that no tool finds a line end inside it."""
    return json.dumps(record, separators=(",", ":")).encode() + b"\n"


def is_archive(path: str) -> bool:
    """Whether the file starts as an archive. Raises InvalidInput for a gzip file too damaged to tell."""
    try:
        return next(_objects(path), (0, {}))[1].get("format") == NAME
    except _BadlyPacked:
        raise
    except InvalidInput:
        return False


def records(path: str, report: Report | None = None) -> Iterator[Record]:
    """Yield the records, skipping what only a newer hardwon knows and noting that in `report`.

    Raises InvalidInput on reaching a line that shows the archive to be damaged.
    """
    report = report or Report(NAME, path)
    objects = _objects(path)
    version = next(objects)[1].get("version")
    if type(version) is not int or version < 1:
        raise InvalidInput(f"{path}: the version on its first line must be a whole number, such as {VERSION}.")
    if version > VERSION:
        raise InvalidInput(f"{path} has format {version}, and this hardwon reads up to {VERSION}. Upgrade hardwon.")
    for count, (number, found) in enumerate(objects):
        if "end" in found:
            if found.get("records", count) != count:
                raise InvalidInput(
                    f"{path}, line {number}: {found['records']!r:.20} records were written, and {count} are there. "
                    "Export or copy it again, or correct that number if you edited it."
                )
            break
        try:
            if record := _record(found, report):
                yield record
        except InvalidInput as error:
            raise InvalidInput(f"{path}, line {number}: {error}. Nothing was imported.") from error
    else:
        raise InvalidInput(f"{path} is cut short: its last line is missing. Export or copy it again.")
    if further := next(objects, None):
        raise InvalidInput(f"{path}, line {further[0]}: the archive ended on line {number}. Import each by itself.")


def _record(found: Json, report: Report) -> Record | None:
    name, row = found.get("table"), found.get("row")
    if not isinstance(name, str) or not isinstance(row, dict):
        raise InvalidInput("a record needs a table and a row")
    if not (table := archived().get(name)):
        report.skip_unknown("other records", f"records of the table {name[:60]!r}")
        return None
    evidence = found.get("evidence") if name == "lessons" else []
    if not isinstance(evidence, list):
        raise InvalidInput("a lesson needs a list of evidence")
    if name == "lessons" and (unknown := _unknown(row, "kind", kinds.names())):
        report.skip_unknown(name, f"lessons {unknown}")
        return None
    for column in row.keys() - tables.every()[name].columns.keys():
        report.note_unknown(f"the field {column[:60]!r} of {name}")
    entries = [entry for item in evidence if (entry := _entry(item, report))]
    return None if evidence and not entries else Record(table, table.checked(row), entries)


def _unknown(row: Json, column: str, known: tuple[str, ...]) -> str:
    """Describe the column's value if it is a name that this version does not know, else return ""."""
    value = row.get(column)
    return f"whose {column} is {value[:60]!r}" if isinstance(value, str) and value and value not in known else ""


def _entry(item: object, report: Report) -> Json | None:
    if not isinstance(item, dict):
        raise InvalidInput("an entry of evidence must be an object")
    if unknown := _unknown(item, "kind", get_args(EntryKind)) or _unknown(item, "origin", get_args(Origin)):
        report.skip_unknown("evidence", f"evidence {unknown}")
        return None
    for column in item.keys() - set(Entry._fields):
        report.note_unknown(f"the field {column[:60]!r} of evidence")
    row = tables.every()["evidence"].checked(item | {"content": json.dumps(item.get("content"))})
    if not all(isinstance(item["content"].get(name, ""), str) for name in _WORDS):
        raise InvalidInput("a lesson's words must be text")
    return row


def _objects(path: str) -> Iterator[tuple[int, Json]]:
    number = 1
    try:
        with _opened(path) as file:
            while text := file.readline(LONGEST_LINE):
                if len(text) == LONGEST_LINE:
                    raise InvalidInput(f"{path}, line {number}: longer than {LONGEST_LINE:,} characters.")
                text.encode()
                if text.strip():
                    yield number, _object(text, f"{path}, line {number}")
                number += 1
    except UnicodeError:
        raise InvalidInput(f"{path}, line {number}: not valid {file.encoding.upper()}. Save it as UTF-8.") from None
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise _BadlyPacked(f"{path} cannot be unpacked: it is damaged or cut short. Export or copy it again.") from None


@contextmanager
def _opened(path: str) -> Iterator[io.TextIOWrapper]:
    with open(path, "rb") as saved:
        raw = gzip.GzipFile(fileobj=saved) if saved.peek(2).startswith(_GZIP_MARK) else saved
        encoding, bom = sniff_encoding(raw.read(4))
        raw.seek(len(bom))
        # A bad byte is let through, to be reported with its line rather than with the block that it was read in.
        with io.TextIOWrapper(raw, encoding, "surrogateescape") as file:
            yield file


def _object(text: str, where: str) -> Json:
    with suppress(ValueError, RecursionError):
        if isinstance(record := json.loads(text), dict):
            return record
    raise InvalidInput(f"{where}: not a JSON object. The archive is damaged or cut short.")
