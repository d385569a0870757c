"""Searching passages, on the same index and look-up as `query.py`, with a ranking for questions.

A question is short and may be in other words than its answer. So a passage also counts, more faintly, the terms of the
passages beside it, of its turn's prompt, and of the rest of its turn.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from heapq import nlargest
from itertools import pairwise
from typing import NamedTuple

from hardwon.model.passages import PassageKind
from hardwon.store.context import Context, Scope
from hardwon.store.search import index, layout, lookup, query
from hardwon.store.search.index import Indexed
from hardwon.store.search.scope import Area, survey

SATURATION = 1.0
LENGTH_PENALTY = 0.4
# What a term counts for, where one use in a passage of average length counts for 1.
BESIDE = 0.25
IN_PROMPT = 0.3
IN_TURN = 0.1
PHRASE_BONUS = 0.15
"""Of the weight of two terms that stand together, as they do in the question."""
WORDS = 10.0
"""How far words outweigh the embedding model, where the best match by words covers all of the question."""
_ROUGH = 2
_SIZE_MASK = layout.SIZE_CLASSES - 1
_NUMBER_MASK = (1 << layout.NUMBER_BITS) - 1


class Match(NamedTuple):
    id: str
    score: float
    terms: frozenset[str]
    """All that it holds."""
    covered: frozenset[str]
    """The question's terms that it holds, with the passages beside it and its prompt."""
    coverage: float
    """0 to 1: their part of the question's weight."""
    likeness: float = 0
    """0 to 1: how sure the embedding model is that it is about the question."""


class Found(NamedTuple):
    matches: list[Match]
    """Best first."""
    weights: dict[str, float]
    """Of the question's terms that some passage holds."""
    searched: int = 0
    """How many passages there are."""


def search(
    ctx: Context,
    terms: Mapping[str, float],
    scope: Scope,
    kinds: Mapping[PassageKind, float],
    limit: int,
    *,
    meaning_of: str = "",
) -> Found:
    """`terms` are in the question's order, and they and `kinds` each have a factor. Call it inside a snapshot.

    `meaning_of` is the question for the embedding model, if there is one.
    """
    factors = {layout.PASSAGE + kind: factor for kind, factor in kinds.items()}
    area = survey(ctx, ctx.narrow(scope), list(factors), "") if terms else None
    if not area:
        return Found([], {})
    wanted = nlargest(query.MOST_TERMS, terms, key=terms.__getitem__)
    found = lookup.look_up(ctx, area, wanted, lookup.KEYS_PER_PASSAGE_TERM, close_only=True)
    weights = {term: terms[term] * lookup.rarity(area, holders.frequency) for term, holders in found.items()}
    # That the history lacks a name says much, and that it lacks an everyday word says little.
    unknown = sum(terms[term] ** 2 for term in wanted if term not in found) * lookup.rarity(area, 1)
    ranking = _Ranking(area, found, weights, factors, list(pairwise(terms)))
    meaning = query.meaning_of(ctx, meaning_of, area) if meaning_of else None
    numbers = ranking.shortlist(limit) + (meaning.shortlist(limit) if meaning else [])
    rows = [row for row in index.read(ctx, numbers) if area.admits(row.kind, row.facets)]
    matches = [ranking.match(row, sum(weights.values()) + unknown) for row in rows]
    if meaning:
        trust = WORDS * max((match.coverage for match in matches), default=0) ** 2
        fused = meaning.fuse(rows, [match.score for match in matches], trust)
        matches = [
            match._replace(score=score, likeness=sure) for match, (score, sure) in zip(matches, fused, strict=True)
        ]
    ranked = sorted(zip(matches, rows, strict=True), key=lambda pair: (-round(pair[0].score, 6), -pair[1].time))
    return Found([match for match, _ in ranked if match.score], weights, area.documents.total())


class _Ranking:
    """A set of the question's terms is an integer, with a bit for each."""

    def __init__(
        self,
        area: Area,
        found: dict[str, lookup.Holders],
        weights: dict[str, float],
        factors: dict[str, float],
        phrases: Sequence[tuple[str, str]],
    ) -> None:
        self._average = area.average_length
        self._factors = factors
        self._phrases = [
            (f" {first} {second} ", PHRASE_BONUS * (weights[first] + weights[second]))
            for first, second in phrases
            if first in weights and second in weights
        ]
        self._bits = [(1 << place, term, weight) for place, (term, weight) in enumerate(weights.items())]
        self._weight_of = cache(lambda held: sum([weight for bit, _, weight in self._bits if held & bit]))
        self._by_key: dict[int, int] = {}
        for bit, term, _ in self._bits:
            for key in found[term].keys:
                self._by_key[key] = self._by_key.get(key, 0) | bit
        self._by_number = {key >> layout.SIZE_BITS & _NUMBER_MASK: held for key, held in self._by_key.items()}
        self._by_turn: dict[int, int] = {}
        for number, held in self._by_number.items():
            turn = number >> layout.PLACE_BITS
            self._by_turn[turn] = self._by_turn.get(turn, 0) | held

    def shortlist(self, count: int) -> list[int]:
        """Return the numbers of the passages that are worth reading, judged by their keys alone."""
        by_size = [_saturated(self._use(layout.length_of(size))) for size in range(layout.SIZE_CLASSES)]
        by_shelf = [self._factors.get(kind, 0) for kind in layout.SHELVES]
        shift, weight_of = layout.NUMBER_BITS + layout.SIZE_BITS, self._weight_of
        # Most keys hold one light term, and cannot be among the best.
        sums = sorted(map(weight_of, self._by_key.values()))
        least = sums[-min(2 * _ROUGH * count, len(sums))] if sums else 0
        own = [
            (weight_of(held) * by_size[key & _SIZE_MASK] * by_shelf[key >> shift], key)
            for key, held in self._by_key.items()
            if weight_of(held) >= least
        ]
        rough, shares = [], [_saturated(share) for share in (IN_PROMPT, BESIDE, IN_TURN)]
        for score, key in sorted(own, reverse=True)[: _ROUGH * count]:
            held, number = self._by_key[key], key >> layout.SIZE_BITS & _NUMBER_MASK
            for lent, share in zip(self._context(number), shares, strict=True):
                score += weight_of(lent & ~held) * share
                held |= lent
            rough.append((score, number))
        return [number for _, number in nlargest(count, rough)]

    def match(self, row: Indexed, whole_weight: float) -> Match:
        text = f" {row.title} {row.body} "
        words = text.split()
        held, use = frozenset(words), self._use(len(words))
        in_prompt, beside, in_turn = self._context(row.number)
        score, weight_covered, covered = 0.0, 0.0, []
        for bit, term, weight in self._bits:
            uses = use * words.count(term) if term in held else 0.0
            uses += (IN_PROMPT if in_prompt & bit else 0) + (BESIDE if beside & bit else 0)
            if uses:
                covered.append(term)
                weight_covered += weight
            uses += IN_TURN if in_turn & bit else 0
            score += weight * uses / (uses + SATURATION)
        score += sum([bonus for phrase, bonus in self._phrases if phrase in text])
        return Match(row.id, score * self._factors[row.kind], held, frozenset(covered), weight_covered / whole_weight)

    def _context(self, number: int) -> tuple[int, int, int]:
        """Return the terms of a passage's prompt, of the passages beside it, and of its whole turn."""
        turn, held = number >> layout.PLACE_BITS, self._by_number.get
        first = turn << layout.PLACE_BITS
        in_prompt = held(first, 0) if number != first else 0
        return in_prompt, held(number - 1, 0) | held(number + 1, 0), self._by_turn.get(turn, 0)

    def _use(self, length: float) -> float:
        return 1 / (1 - LENGTH_PENALTY + LENGTH_PENALTY * length / self._average)


def _saturated(uses: float) -> float:
    return uses / (uses + SATURATION)
