"""Adding an archive's rows to a store that may hold some of them, newer ones, or their tombstones."""

import json
from collections import defaultdict
from functools import lru_cache
from typing import Any

from hardwon.exchange.archive import format
from hardwon.exchange.archive.format import Record
from hardwon.exchange.report import Fate, Report
from hardwon.lessons import safety
from hardwon.lessons.checks import acceptance
from hardwon.model import limits
from hardwon.model.lessons import AGENT, Entry, Identity, as_the_teams, rank_of
from hardwon.model.records import Json
from hardwon.store import (
    aliases,
    forgetting,
    gate,
    ledger,
    lessons,
    project_keys,
    projects,
    records,
    reindex,
    tables,
    tombstones,
)
from hardwon.store.context import Context
from hardwon.store.database import to_json
from hardwon.store.tables import Table

_MENTIONS = {"edges": ("source", "target"), "aliases": ("target",), "watches": ("entity",)}
"""Columns that hold the id of a record of any kind."""
_CHANGED = {"traces": "updated", "entities": "updated", "insights": "dismissed"}
"""For rows that change: the column by which the later of two is known."""


def merge(ctx: Context, path: str, key_rows: list[Json], total: int, report: Report) -> None:
    """Add all of the archive but its loops to the store. `key_rows` are its project keys; it has `total` records.

    Others can write meanwhile. If it is interrupted, importing again adds the rest.
    """
    merger = _Merger(ctx)
    with ctx.db.write(alone=True):
        merger.recognise_projects(key_rows)
        for done, record in enumerate(format.records(path)):
            ctx.on_progress("Adding records", done, total)
            if record.table.name != "loops":
                report.count(record.table.name, merger.take(record))
                ctx.db.give_way()
    ctx.on_progress("Making them searchable", 0, 0)
    reindex.refresh(ctx, merger.written)
    if merger.erased:
        forgetting.scrub(ctx)


class _Merger:
    def __init__(self, ctx: Context) -> None:
        self.ctx = ctx
        self.renamed: dict[str, str] = {}
        """The archive's ids of projects and lessons that go by another id here."""
        self.written: set[str] = set()
        """The ids of the rows that were added or replaced, which the search index has yet to see."""
        self.erased = False

    def recognise_projects(self, key_rows: list[Json]) -> None:
        """Match the archive's projects to ours by remote or folder, or by name if a project has nothing else."""
        keys_of = defaultdict(list)
        for row in key_rows:
            keys_of[row["project"]].append(gate.clean(row["key"], limits.TEXT))
        for project in keys_of.keys() - {known.id for known in projects.every(self.ctx)}:
            located = [key for key in keys_of[project] if key.startswith(("remote:", "git:", "folder:"))]
            fits = project_keys.projects_with(self.ctx, located or keys_of[project])
            fits = [known for known in fits if self._may_be_one_repository(known, located)]
            if len(fits) == 1:
                self.renamed[project] = fits[0]

    def take(self, record: Record) -> Fate:
        table, row = record.table, self._prepared(record.table, record.row)
        if table.name == "tombstones":
            news = tombstones.forgotten_at(self.ctx, row["id"]) < row["time"]
            self.erased |= forgetting.apply_tombstone(self.ctx, row["id"], row["time"])
            return "imported" if news else "updated"
        if table.name == "lessons":
            return self._lesson(row, record.evidence)
        if self._is_forgotten(table, row) or not tables.has_parents(self.ctx.db, table, row):
            return "forgotten"
        if here := tables.find(self.ctx.db, table, {column: row[column] for column in table.key or ("id",)}):
            written = self._update(table, here, row)
        else:
            written = tables.add(self.ctx.db, table, row)
        if written and "id" in row:
            self.written.add(row["id"])
        return "imported" if written and not here else "updated"

    def _may_be_one_repository(self, project: str, keys: list[str]) -> bool:
        """Two with different remotes are two, even if they had the same path on two machines."""
        theirs = {key.removeprefix("remote:") for key in keys if key.startswith("remote:")}
        ours = set(projects.keys_of(self.ctx, project, "remote:"))
        return not theirs or not ours or bool(theirs & ours)

    def _prepared(self, table: Table, row: Json) -> Json:
        """Return the row redacted, and with the ids that this store uses."""
        row = {column: _cleaned(value) for column, value in row.items()}
        references = ["project", *table.parents.get("lessons", ()), *_MENTIONS.get(table.name, ())]
        references += ["id"] if table.name == "projects" else []
        return row | {column: self.renamed[row[column]] for column in references if row.get(column) in self.renamed}

    def _lesson(self, row: Json, evidence: list[Json]) -> Fate:
        identity = Identity(row["kind"], row["key"], row["project"])
        known = lessons.stored(self.ctx, row["id"]) or lessons.find(self.ctx, identity)
        identity = known.identity if known else identity
        entries = [self._entry(entry) for entry in evidence]
        if self.ctx.origin != "user":
            # An agent can write any archive, so what it imports is its own word.
            entries = [entry._replace(origin="agent") if rank_of(entry) > AGENT else entry for entry in entries]
        elif known and ledger.is_final(self.ctx, known):
            entries = [as_the_teams(entry) for entry in entries]
        entries += acceptance.hold(self.ctx, identity, entries)
        lesson = safety.record(self.ctx, identity, *entries, keep_id=row["id"])
        if not lesson:
            return "forgotten"
        if lesson.id != row["id"]:
            self.renamed[row["id"]] = lesson.id
            aliases.add(self.ctx, row["id"], lesson.id)
        return "updated" if known else "imported"

    def _entry(self, row: Json) -> Entry:
        row = self._prepared(tables.every()["evidence"], row)
        return Entry(**row)._replace(content=json.loads(row["content"]) or None)

    def _is_forgotten(self, table: Table, row: Json) -> bool:
        born = row.get("created") or row.get("started") or row.get("time") or 0
        if "id" in row and (forgotten := tombstones.forgotten_at(self.ctx, row["id"])) and forgotten >= born:
            return True
        mentioned = [row[column] for column in _MENTIONS.get(table.name, ())] + json.loads(row.get("subjects", "[]"))
        return any(
            tombstones.forgotten_at(self.ctx, name) and not records.find(self.ctx, name) for name in map(str, mentioned)
        )

    def _update(self, table: Table, here: Json, row: Json) -> bool:
        column = _CHANGED.get(table.name)
        if not column or row[column] <= here[column]:
            return False
        if table.name == "traces":
            row["step_count"] = max(row["step_count"], here["step_count"])
        return tables.replace(self.ctx.db, table, row)


@lru_cache(maxsize=256, typed=True)  # Row after row repeats its trace, tool and outcome.
def _cleaned(value: Any) -> Any:
    """Text that holds JSON is cleaned value by value, since redacting it as a whole could break it."""
    if not isinstance(value, str):
        return value
    if (inner := tables.decoded(value)) is None:
        return gate.clean(value, limits.TEXT)
    cleaned = gate.clean_json(inner, limits.TEXT)
    return value if cleaned == inner else to_json(cleaned)
