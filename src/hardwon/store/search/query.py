"""Searching the index."""

import math
from collections import Counter
from collections.abc import Sequence
from heapq import nlargest
from typing import NamedTuple

from hardwon.store.context import Context, Scope
from hardwon.store.search import layout, postings
from hardwon.store.search.index import COLUMNS, Indexed
from hardwon.store.search.tokens import terms


class Hit(NamedTuple):
    id: str
    kind: str
    parent: str
    score: float
    """Above 0, higher is better, and on one scale for all kinds."""
    relevance: float
    """0 to 1: how sure it is that the document is about the query, comparable between queries."""


RELATED = 0.3
"""The relevance from which a hit belongs in a briefing that was asked for."""
CLEARLY_RELATED = 0.6
"""The relevance from which a hit may be said unasked."""


def search(
    ctx: Context, query: str, scope: Scope, *, kinds: Sequence[str] = (), label: str = "", limit: int = 10
) -> list[Hit]:
    """Best first. No query is a syntax error, and an unrelated one finds nothing."""
    scope = ctx.narrow(scope)
    asked = list(dict.fromkeys(terms(query[:20_000])))[:64]
    if not asked or scope == ():
        return []
    facets = [layout.facets("p", scope or ()), layout.facets("k", kinds), layout.facets("l", [label] if label else [])]
    shelves = ctx.db.all("SELECT shelf, documents, length FROM search_shelves WHERE documents > 0")
    total = sum(row[1] for row in shelves)
    wanted = [(row[0], t) for row in shelves if not kinds or row[0] in map(layout.shelf_of, kinds) for t in asked]
    lists = postings.of(ctx.db).find(ctx.db, [[s + t] for s, t in wanted], list(filter(None, facets)), max(300, limit))
    counts: Counter[str] = Counter()
    for (_, term), keys in zip(wanted, lists, strict=True):
        counts[term] += len(keys)
    weights = {term: math.log(1 + (total + 20) / (counts[term] + 0.5)) for term in asked}
    rough: dict[int, float] = {}
    for (_, term), keys in zip(wanted, lists, strict=True):
        for key in keys:
            rough[key] = rough.get(key, 0) + weights[term]
    numbers = [key >> layout.SIZE_BITS for key in nlargest(limit + 40, rough, key=rough.__getitem__)]
    hits = []
    for found in ctx.db.all(f"SELECT {COLUMNS} FROM search_documents WHERE number IN :numbers", numbers=numbers):
        row = Indexed(*found)
        held = Counter(f"{row.title} {row.body}".split())
        shared = [term for term in asked if term in held]
        damping = 0.5 + 0.7 * held.total() * total / sum(shelf[2] for shelf in shelves)
        score = sum(weights[term] * held[term] / (held[term] + damping) for term in shared)
        relevance = math.sqrt(len(shared) / min(len(asked), len(held))) * (1 - 0.4 ** len(shared))
        hits.append((score, row.strength, row.time, Hit(row.id, row.kind, row.parent, score, relevance)))
    return [hit[-1] for hit in nlargest(limit, hits)]
