"""The archive's lines: a header, the records, and a last line that shows that none is missing."""

import io
import json
from collections.abc import Iterator
from contextlib import suppress
from functools import cache

from hardwon import __version__
from hardwon.model import clock
from hardwon.model.errors import InvalidInput
from hardwon.model.files import sniff_encoding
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


@cache
def archived() -> dict[str, Table]:
    """The tables that an archive holds, in its order, without the columns that each store fills for itself."""
    chosen = [table for table in tables.every().values() if table.name not in NOT_AS_ROWS]
    # Tombstones first, so that a reader knows what not to take. Loops last, since they are files.
    chosen.sort(key=lambda table: {"tombstones": -1, "loops": 1}.get(table.name, 0))
    return {table.name: table.without(_LOCAL_COLUMNS.get(table.name, ())) for table in chosen}


def header() -> Json:
    return {"format": NAME, "version": VERSION, "created": clock.iso(clock.now()), "hardwon": __version__}


def line(record: Json) -> bytes:
    """In ASCII, so that no tool finds a line end inside it."""
    return json.dumps(record, separators=(",", ":")).encode() + b"\n"


def is_archive(path: str) -> bool:
    with suppress(InvalidInput):
        return next(_objects(path), (0, {}))[1].get("format") == NAME
    return False


def records(path: str) -> Iterator[tuple[int, Json]]:
    """Each with its line's number. Raises InvalidInput on reaching what shows the archive to be unsound."""
    objects = _objects(path)
    version = next(objects)[1].get("version")
    if type(version) is not int or version < 1:
        raise InvalidInput(f"{path}: the version on its first line must be a whole number, such as {VERSION}.")
    if version > VERSION:
        raise InvalidInput(f"{path} has format {version}, and this hardwon reads up to {VERSION}. Upgrade hardwon.")
    for number, record in objects:
        if "end" in record:
            break
        yield number, record
    else:
        raise InvalidInput(f"{path} is cut short: its last line is missing. Export or copy it again.")
    if further := next(objects, None):
        raise InvalidInput(f"{path}, line {further[0]}: the archive ended on line {number}. Import each by itself.")


def _objects(path: str) -> Iterator[tuple[int, Json]]:
    with open(path, "rb") as raw:
        encoding, bom = sniff_encoding(raw.read(4))
        raw.seek(len(bom))
        file = io.TextIOWrapper(raw, encoding)
        number = 0
        try:
            while text := file.readline(LONGEST_LINE):
                number += 1
                if len(text) == LONGEST_LINE:
                    raise InvalidInput(f"{path}, line {number}: longer than {LONGEST_LINE:,} characters.")
                if text.strip():
                    yield number, _object(text, f"{path}, line {number}")
        except UnicodeDecodeError:
            raise InvalidInput(f"{path} is not valid {encoding.upper()} after line {number}.") from None


def _object(text: str, where: str) -> Json:
    with suppress(ValueError, RecursionError):
        if isinstance(record := json.loads(text), dict):
            return record
    raise InvalidInput(f"{where}: not a JSON object. The archive is damaged or cut short.")
