"""What a query means, and how that changes a ranking by words."""

import math
from collections.abc import Sequence

from hardwon.store.context import Context
from hardwon.store.search.index import Indexed
from hardwon.store.search.scope import Area
from hardwon.store.search.semantic import pgvector, vectors
from hardwon.store.search.semantic.encoder import Vector, unit
from hardwon.store.search.semantic.nearest import nearest

WORDS_WEIGHT = 0.35
"""What the best match by words is worth at least, where the same meaning is worth 1."""
CHOSEN_WORDS_WEIGHT = 0.6
"""How much more for a short query in words that the store knows: each of those was chosen."""
UNRELATED = 0.28
"""The cosine that two unrelated texts may reach. The best of many reaches more."""
CHANCE_PER_TENFOLD = 0.03
_SCALE = 20


class Meaning:
    def __init__(self, ctx: Context, model: str, query: Vector, area: Area) -> None:
        self._ctx = ctx
        self._area = area
        self._model = model
        self._query = query
        # What all documents share (the project's jargon, a template's headings) tells none of them apart.
        self._centre = vectors.centre(ctx, self._model, len(self._query))
        self._distinct = unit(self._query - self._centre)
        self._chance = UNRELATED + CHANCE_PER_TENFOLD * math.log10(area.documents.total())

    def shortlist(self, count: int) -> list[int]:
        if pgvector.is_ready(self._ctx.db, self._model):
            return pgvector.nearest(self._ctx.db, self._model, self._distinct, self._area, count)
        return nearest(self._ctx, self._model, self._distinct, self._area, count)

    def fuse(self, rows: Sequence[Indexed], by_words: Sequence[float], chosen: float) -> list[tuple[float, float]]:
        """For each row its score, which is 0 where neither words nor meaning match, and its relevance by meaning.

        `chosen` is 1 for a short query in the store's own words, and more where words are to be trusted further.
        """
        stored = vectors.read(self._ctx, self._model, [row.number for row in rows])
        likeness = {number: max(float(unit(v - self._centre) @ self._distinct), 0) for number, v in stored.items()}
        best_likeness, best_words = max(likeness.values(), default=0), max(by_words, default=0) or 1
        fused = []
        for row, score in zip(rows, by_words, strict=True):
            words = score / best_words
            beyond_chance = float(stored[row.number] @ self._query) - self._chance if row.number in stored else 0
            # A document that is not embedded yet is taken to be as close in meaning as it is in words.
            meaning = likeness.get(row.number, best_likeness * words)
            total = (WORDS_WEIGHT + CHOSEN_WORDS_WEIGHT * chosen) * words + meaning
            fused.append((_SCALE * total if words or beyond_chance > 0 else 0, min(max(1.5 * beyond_chance, 0), 1)))
        return fused
