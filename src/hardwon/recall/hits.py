"""Search results as `mem_recall` shows them."""

from hardwon.model.lessons import Lesson
from hardwon.model.records import Entity, Insight, Json, Observation, Step, Trace, WikiPage
from hardwon.recall.shapes import CODES, TABLES
from hardwon.store import documents, graph, insights, lessons, traces, wiki
from hardwon.store.context import Context, Scope
from hardwon.store.search.query import Hit, search
from hardwon.store.search.snippets import snippet

_GETTERS = {
    "entity": graph.get,
    "observation": graph.get_observation,
    "wiki": wiki.get,
    "insight": insights.get,
    "trace": traces.get,
    "step": traces.get_step,
}


def find(ctx: Context, query: str, scope: Scope, of_type: str, limit: int) -> list[Json]:
    """`of_type` is an entity type's code, a `tbl` value, or "" for everything."""
    with ctx.db.snapshot():
        return [
            {
                # An observation is written, and read, through its entity.
                "id": hit.parent if hit.kind == "observation" else hit.id,
                "tbl": TABLES[hit.kind],
                "snip": snippet(_text(ctx, hit), query),
                "rank": -max(round(hit.score, 2), 0.01),
            }
            for hit in (_search(ctx, query, scope, of_type, limit) if limit else ())
        ]


def _search(ctx: Context, query: str, scope: Scope, of_type: str, limit: int) -> list[Hit]:
    if not of_type:
        return search(ctx, query, scope, limit=limit)
    kinds = [kind for kind, table in TABLES.items() if of_type in (table, CODES.get(kind))]
    hits = search(ctx, query, scope, kinds=kinds, limit=limit) if kinds else []
    if of_type not in TABLES.values():
        hits += search(ctx, query, scope, label=of_type, limit=limit)
    return sorted(hits, key=lambda hit: -hit.score)[:limit]


def _text(ctx: Context, hit: Hit) -> str:
    match record := _GETTERS.get(hit.kind, lessons.get)(ctx, hit.id):
        case Lesson():
            return documents.text_of(documents.of_lesson(record))
        case Entity():
            return documents.text_of(documents.of_entity(record))
        case Trace():
            return documents.text_of(documents.of_trace(record))
        case Step():
            return f"{record.action}\n{record.output}"
        case Observation() | WikiPage() | Insight():
            return record.content
    return ""
