"""Searching the index."""

from collections.abc import Sequence
from typing import NamedTuple

from hardwon.store.context import Context, Scope
from hardwon.store.search import asking, index, lookup
from hardwon.store.search.area import survey
from hardwon.store.search.ranking import Ranking
from hardwon.store.search.relevance import Judge

MOST_TERMS = 28
SPARE_CANDIDATES = 20
SPARE_PER_TERM = 1


class Hit(NamedTuple):
    id: str
    kind: str
    parent: str
    score: float
    """Above 0, higher is better, and on one scale for all kinds."""
    relevance: float
    """0 to 1: how sure it is that the document is about the query, comparable between queries."""


RELATED = 0.13
"""The relevance from which a hit belongs in a briefing that was asked for."""
CLEARLY_RELATED = 0.5
"""The relevance from which a hit may be said unasked."""


def search(
    ctx: Context, query: str, scope: Scope, *, kinds: Sequence[str] = (), label: str = "", limit: int = 10
) -> list[Hit]:
    """Best first. No query is a syntax error, and an unrelated one finds nothing."""
    question = asking.understand(query)
    area = survey(ctx, ctx.narrow(scope), kinds, label) if question.terms else None
    if not area:
        return []
    found = lookup.look_up(ctx, area, asking.most_telling(question, MOST_TERMS), limit)
    judge = Judge(question, area, found)
    if not judge.is_anything_related():
        return []
    ranking = Ranking(question, area, found)
    rows = [
        row
        for row in index.read(ctx, ranking.shortlist(limit + SPARE_CANDIDATES + SPARE_PER_TERM * len(found)))
        if row.kind in area.kinds
    ]
    scored = [(round(score, 9), row.time, row) for score, row in zip(ranking.scores(rows), rows, strict=True) if score]
    return [
        Hit(row.id, row.kind, row.parent, score, judge.relevance(row))
        for score, _, row in sorted(scored, reverse=True)[:limit]
    ]
