"""Searching the index."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from hardwon.store.context import Context, Scope
from hardwon.store.search import asking, index, lookup
from hardwon.store.search.ranking import Ranking
from hardwon.store.search.relevance import Judge, is_mere_coincidence
from hardwon.store.search.scope import Area, survey

if TYPE_CHECKING:
    from hardwon.store.search.semantic.meaning import Meaning

MOST_TERMS = 28
# How many more documents are read than were asked for. The rough score is rougher for a long query.
SPARE_CANDIDATES = 6
SPARE_PER_TERM = 1.5
FURTHER_FACT = 0.7
"""What is left of a score where a better hit has the same entity."""


class Hit(NamedTuple):
    id: str
    kind: str
    parent: str
    score: float
    """Above 0, higher is better, and on one scale for all kinds."""
    relevance: float
    """0 to 1: how sure it is that the document is about the query, comparable between queries."""

    @property
    def record(self) -> str:
        """The id to show. An observation is written, and read, through its entity."""
        return self.parent if self.kind == "observation" else self.id


RELATED = 0.13
"""The relevance from which a hit belongs in a briefing that was asked for."""
CLEARLY_RELATED = 0.5
"""The relevance from which a hit may be said unasked."""


class _Ranked(NamedTuple):
    score: float
    time: int
    row: index.Indexed
    relevance_by_meaning: float


def search(
    ctx: Context,
    query: str,
    scope: Scope,
    *,
    kinds: Sequence[str] = (),
    label: str = "",
    limit: int = 10,
    by_meaning: bool = False,
    close_only: bool = False,
) -> list[Hit]:
    """Best first. No query is a syntax error, and an unrelated one finds nothing.

    `by_meaning` uses the embedding model too, if there is one. That may have to be loaded: not for hooks or writes.
    `close_only` reads less of the index, for a caller that wants only what shares a rare term or several common ones.
    """
    question = asking.understand(query)
    with ctx.db.snapshot():
        area = survey(ctx, ctx.narrow(scope), kinds, label) if question.terms else None
        if not area:
            return []
        found = lookup.look_up(ctx, area, asking.most_telling(question, MOST_TERMS), limit, close_only=close_only)
        if is_mere_coincidence(question, found):
            found = {}
        ranking = Ranking(question, area, found)
        meaning = meaning_of(ctx, query, area) if by_meaning else None
        count = limit + SPARE_CANDIDATES + round(SPARE_PER_TERM * len(found))
        numbers = ranking.shortlist(count) + (meaning.shortlist(count) if meaning else [])
        rows = [row for row in index.read(ctx, numbers) if area.admits(row.kind, row.facets)]
        by_words = ranking.scores(rows)
        chosen = question.brevity * len(found) / len(question.terms)
        scores = meaning.fuse(rows, by_words, chosen) if meaning else [(score, 0.0) for score in by_words]
    judge = Judge(question, area, found)
    return [
        Hit(row.id, row.kind, row.parent, score, max(judge.relevance(row), sure))
        for score, _, row, sure in _best_first(rows, scores)[:limit]
    ]


def _best_first(rows: list[index.Indexed], scores: list[tuple[float, float]]) -> list[_Ranked]:
    # Rounded, so that time breaks a tie and the order of a sum does not.
    ranked = [_Ranked(round(score, 6), row.time, row, sure) for row, (score, sure) in zip(rows, scores, strict=True)]
    seen: set[str] = set()
    varied = []
    for entry in sorted(ranked, reverse=True):
        entity = entry.row.parent if entry.row.kind == "observation" else entry.row.id
        varied.append(entry._replace(score=entry.score * FURTHER_FACT) if entity in seen else entry)
        seen.add(entity)
    return sorted((entry for entry in varied if entry.score), reverse=True)


def meaning_of(ctx: Context, query: str, area: Area) -> "Meaning | None":
    """None without a usable model; `embedding.notice` then says why."""
    from hardwon.store.search.semantic import models

    if not models.is_wanted(ctx.settings):
        return None
    try:
        model = models.find(ctx.settings)
        vector = models.load(model).encode(query)
    except models.NoModel:
        return None
    from hardwon.store.search.semantic.meaning import Meaning

    return Meaning(ctx, model.fingerprint, vector, area)
