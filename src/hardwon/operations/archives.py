"""Exporting and importing archives: `exchange` handles the store's rows, and `loops` the loops' files."""

from collections import Counter

from hardwon.exchange.archive import format, merging, writing
from hardwon.exchange.report import Fate, Report
from hardwon.loops.importing import Imported, exported, import_text
from hardwon.loops.lifecycle import erase_notes
from hardwon.model.errors import InvalidInput
from hardwon.model.records import Json
from hardwon.model.text import well_formed
from hardwon.store import records, tombstones
from hardwon.store.context import Context

_FATES: dict[str, Fate] = {"added": "imported", "updated": "updated", "unchanged": "updated", "forgotten": "forgotten"}


def export(ctx: Context, path: str) -> Counter[str]:
    """Write the whole store to an archive. Returns how many records of each table it holds."""
    loops = ({"session_id": loop.session_id, "trace": loop.trace, "markdown": text} for loop, text in exported(ctx))
    return writing.write(ctx, path, loops)


def import_archive(ctx: Context, path: str) -> Report:
    """Merge an archive into the store. A damaged archive changes nothing."""
    report = Report("hardwon archive", path)
    ahead, total = _read_through(ctx, path, report)
    for tombstone in ahead["tombstones"]:
        forgotten = well_formed(tombstone["id"])
        if tombstones.forgotten_at(ctx, forgotten) < tombstone["time"]:
            erase_notes(ctx, records.find(ctx, forgotten))
    merging.merge(ctx, path, ahead["project_keys"], total, report)
    for row in ahead["loops"]:
        count_loop(report, _import_loop(ctx, row))
    return report


def count_loop(report: Report, loop: Imported) -> None:
    if loop.result == "skipped":
        report.skip("loops", loop.name, loop.reason)
        return
    report.count("loops", _FATES[loop.result])
    if loop.result == "updated":
        report.notes.append(f"Took the newer notes of the loop {loop.name}.")


def _read_through(ctx: Context, path: str, report: Report) -> tuple[dict[str, list[Json]], int]:
    """Find what is wrong before anything is changed. Returns the rows needed outside the one write, and a count."""
    ahead: dict[str, list[Json]] = {"tombstones": [], "project_keys": [], "loops": []}
    total = 0
    for total, (table, row, _) in enumerate(format.records(path, report), 1):
        ctx.on_progress("Records checked", total, 0)
        if table.name in ahead:
            ahead[table.name].append(row)
    return ahead, total


def _import_loop(ctx: Context, row: Json) -> Imported:
    try:
        return import_text(ctx, row["markdown"], f"The loop {row['session_id']!r}", trace_id=row["trace"])
    except InvalidInput as error:
        return Imported(row["session_id"], "skipped", str(error))
