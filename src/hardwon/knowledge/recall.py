"""Search results as `mem_recall` shows them, and where each came from."""

from functools import partial

from hardwon import kinds
from hardwon.knowledge.shapes import CODES, TABLES
from hardwon.model import clock
from hardwon.model.lessons import Lesson
from hardwon.model.passages import Passage
from hardwon.model.records import Json, Observation, Step, Trace
from hardwon.store import documents, lessons, projects, records, reindex
from hardwon.store.context import Context, Scope
from hardwon.store.search import snippets
from hardwon.store.search.index import Document
from hardwon.store.search.query import Hit, search

# The best hit has a full snippet. The others share these characters: they are a list to choose from.
_SHARED_CHARS = 500
_NARROWEST = 56
_CODES = CODES | {"trace": "T"}
_WITHHELD = "[withheld] "


def find(ctx: Context, query: str, scope: Scope, of_type: str, limit: int) -> list[Json]:
    """`of_type` is an entity type's code, a `tbl` value, or "" for everything. Withheld lessons come last, marked."""
    with ctx.db.snapshot():
        hits = _search(ctx, query, scope, of_type, limit) if limit else []
        by_id = reindex.documents_of(ctx, {hit.id: hit.kind for hit in hits})
        found = [(hit, by_id[hit.id]) for hit in hits if hit.id in by_id]
        taught = [hit.id for hit in hits if hit.kind in kinds.BY_NAME]
        withheld = {lesson.id for lesson in lessons.many(ctx, taught) if not lesson.is_usable} if taught else set()
    width = min(max(_SHARED_CHARS // max(len(found) - 1, 1), _NARROWEST), snippets.WIDEST)
    return [
        {
            "id": hit.record,
            "tbl": TABLES[hit.kind],
            "snip": _WITHHELD * (hit.id in withheld) + _snippet(document, query, width if place else snippets.WIDEST),
            "rank": -max(round(hit.score * (hit.id not in withheld), 1), 0.1),
        }
        for place, (hit, document) in enumerate(sorted(found, key=lambda pair: pair[0].id in withheld))
    ]


def with_origins(ctx: Context, hits: list[Json]) -> list[Json]:
    """Return the hits, each with its record's `time`, `project` and `speaker`."""
    labels = projects.labels(ctx)
    described = []
    for hit in hits:
        if record := records.find(ctx, hit["id"]):
            project = ", ".join(filter(None, map(labels.get, records.projects_of(ctx, record))))
            time, speaker = _origin(record)
            described.append(hit | {"time": clock.iso(max(time, 0)), "project": project, "speaker": speaker})
    return described


def _origin(record: records.Record) -> tuple[int, str]:
    match record:
        case Passage():
            return record.time, record.author or ("subagent" if record.kind == "report" else "agent")
        case Step():
            return record.time, "person" if record.kind == "prompt" else "subagent" if record.agent else "agent"
        case Trace():
            return record.started, "person" if record.kind == "conversation" else "agent"
        case Lesson():
            return record.last_seen, "lesson"
    return record.time if isinstance(record, Observation) else record.created, "note"


def _snippet(document: Document, query: str, width: int) -> str:
    return snippets.snippet(documents.text_of(document), query, width)


def _search(ctx: Context, query: str, scope: Scope, of_type: str, limit: int) -> list[Hit]:
    among = partial(search, ctx, query, scope, limit=limit, by_meaning=True)
    if not of_type:
        return among()
    wanted = [kind for kind, table in TABLES.items() if of_type in (table, _CODES.get(kind))]
    if of_type in TABLES.values():
        return among(kinds=wanted)
    hits = among(kinds=["entity", "observation"], label=of_type) + (among(kinds=wanted) if wanted else [])
    return sorted(hits, key=lambda hit: -hit.score)[:limit]
