"""Writing an archive, from one moment's state of the store."""

import gzip
import os
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import nullcontext

from hardwon.exchange.archive import format
from hardwon.model.errors import Refused
from hardwon.model.records import Json
from hardwon.store import ledger, tables
from hardwon.store.context import Context

_EFFORT = 6


def write(ctx: Context, path: str, loops: Iterator[Json]) -> Counter[str]:
    """Write the store's rows and these loops, all or nothing. Returns how many records of each table it holds."""
    if os.path.exists(path) and not (os.path.isfile(path) and (not os.path.getsize(path) or format.is_archive(path))):
        raise Refused(f"{path} exists and is not an archive, so it is not replaced. Give another file name.")
    target = os.path.realpath(path)
    os.makedirs(os.path.dirname(target), exist_ok=True)
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory(dir=os.path.dirname(target), prefix=".export-") as folder:
        scratch = os.path.join(folder, "archive")
        with open(scratch, "wb") as file:
            packing = gzip.GzipFile("", "wb", _EFFORT, file) if path.endswith(".gz") else nullcontext(file)
            with packing as lines, ctx.db.snapshot():
                lines.write(format.line(format.header()))
                for record in _records(ctx, loops):
                    lines.write(format.line(record))
                    counts[record["table"]] += 1
                    ctx.on_progress("Records written", counts.total(), 0)
                lines.write(format.line(format.ending(counts.total())))
            file.flush()
            os.fsync(file.fileno())
        os.chmod(scratch, 0o600)
        os.replace(scratch, target)
    return counts


def _records(ctx: Context, loops: Iterator[Json]) -> Iterator[Json]:
    for table in format.archived().values():
        for row in loops if table.name == "loops" else tables.rows(ctx.db, table):
            record: Json = {"table": table.name, "row": row}
            if table.name == "lessons":
                entries = ledger.entries(ctx, row["id"])
                record["evidence"] = [entry._asdict() | {"content": entry.content or {}} for entry in entries]
            yield record
