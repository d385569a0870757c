"""Search results as `mem_recall` shows them."""

from functools import partial

from hardwon.knowledge.shapes import CODES, TABLES
from hardwon.model.records import Json
from hardwon.store import documents, reindex
from hardwon.store.context import Context, Scope
from hardwon.store.search import snippets
from hardwon.store.search.query import Hit, search

# The best hit has a full snippet. The others share these characters: they are a list to choose from.
_SHARED_CHARS = 500
_NARROWEST = 56
_CODES = CODES | {"trace": "T"}


def find(ctx: Context, query: str, scope: Scope, of_type: str, limit: int) -> list[Json]:
    """`of_type` is an entity type's code, a `tbl` value, or "" for everything."""
    with ctx.db.snapshot():
        hits = _search(ctx, query, scope, of_type, limit) if limit else []
        found = [(hit, document) for hit in hits if (document := reindex.document_of(ctx, hit.kind, hit.id))]
    width = min(max(_SHARED_CHARS // max(len(found) - 1, 1), _NARROWEST), snippets.WIDEST)
    return [
        {
            "id": hit.record,
            "tbl": TABLES[hit.kind],
            "snip": snippets.snippet(documents.text_of(document), query, width if place else snippets.WIDEST),
            "rank": -max(round(hit.score, 1), 0.1),
        }
        for place, (hit, document) in enumerate(found)
    ]


def _search(ctx: Context, query: str, scope: Scope, of_type: str, limit: int) -> list[Hit]:
    among = partial(search, ctx, query, scope, limit=limit, by_meaning=True)
    if not of_type:
        return among()
    kinds = [kind for kind, table in TABLES.items() if of_type in (table, _CODES.get(kind))]
    if of_type in TABLES.values():
        return among(kinds=kinds)
    hits = among(kinds=["entity", "observation"], label=of_type) + (among(kinds=kinds) if kinds else [])
    return sorted(hits, key=lambda hit: -hit.score)[:limit]
