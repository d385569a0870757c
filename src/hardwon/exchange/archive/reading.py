"""Taking in an archive: the union of it and the store, or no change at all."""

from hardwon.exchange.archive import format
from hardwon.exchange.archive.merging import Merger
from hardwon.exchange.originals.loop_files import count_loop
from hardwon.exchange.report import Report
from hardwon.loops.importing import Imported, import_text
from hardwon.loops.lifecycle import erase_notes
from hardwon.model.errors import InvalidInput
from hardwon.model.records import Json
from hardwon.model.text import well_formed
from hardwon.store import forgetting, records, reindex, tombstones
from hardwon.store.context import Context


def import_archive(ctx: Context, path: str) -> Report:
    report = Report("hardwon archive", path)
    ahead = _read_through(path)
    for tombstone in ahead["tombstones"]:
        forgotten = well_formed(tombstone["id"])
        if tombstones.forgotten_at(ctx, forgotten) < tombstone["time"]:
            erase_notes(ctx, records.find(ctx, forgotten))
    merger = Merger(ctx)
    with ctx.db.write():
        merger.recognise_projects(ahead["project_keys"])
        for record in format.records(path):
            if record.table.name != "loops":
                report.count(record.table.name, merger.take(record))
        if merger.written:
            reindex.refresh(ctx, merger.written)
    if merger.erased:
        forgetting.scrub(ctx)
    for row in ahead["loops"]:
        count_loop(report, _import_loop(ctx, row))
    return report


def _read_through(path: str) -> dict[str, list[Json]]:
    """Find what is wrong before anything is changed, and gather the rows that are needed outside the one write."""
    ahead: dict[str, list[Json]] = {"tombstones": [], "project_keys": [], "loops": []}
    for table, row, _ in format.records(path):
        if table.name in ahead:
            ahead[table.name].append(row)
    return ahead


def _import_loop(ctx: Context, row: Json) -> Imported:
    try:
        return import_text(ctx, row["markdown"], f"The loop {row['session_id']!r}", trace_id=row["trace"])
    except InvalidInput as error:
        return Imported(row["session_id"], "skipped", str(error))
