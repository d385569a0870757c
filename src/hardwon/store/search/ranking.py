"""The one ranking: BM25 in which a document also counts, more faintly, the terms of its neighbours and its parent.

The keys alone give a rough score, which picks the few documents that are then read and scored exactly.
"""

from collections.abc import Collection
from heapq import nlargest

from hardwon.store.search import layout
from hardwon.store.search.asking import OPENING_TERMS, Question
from hardwon.store.search.index import Indexed
from hardwon.store.search.lookup import Holders, rarity
from hardwon.store.search.scope import Area

SATURATION = 2.0
LENGTH_PENALTY = 0.85

# What one use of a term counts for, where one in the document's own body counts for 1.
TITLE = 2.0
OPENING_OF_BODY = 1.4
NEIGHBOURS = {-1: 0.8, 1: 0.5, -2: 0.35, 2: 0.3}
PARENT = {"step": 0.4, "observation": 1.2}

# What a score grows by, at most.
PHRASE_BONUS = 0.04
"""For two terms in the order of the query."""
SUBJECT_BONUS = 0.4
"""For a step whose first term is asked for: the program that ran, or who spoke."""
EVIDENCE_BONUS = 0.04

KIND_WEIGHTS = dict.fromkeys(("step", "trace", *layout.PASSAGES), 0.6)
"""What was merely recorded gives way to what someone concluded, or a command's many runs would bury its lesson."""


class Ranking:
    def __init__(self, question: Question, area: Area, found: dict[str, Holders]) -> None:
        self._area = area
        self._found = found
        self._weights = {
            term: question.terms[term].emphasis * rarity(area, holders.frequency) for term, holders in found.items()
        }
        self._phrases = [
            (f" {first} {second} ", PHRASE_BONUS * (self._weights[first] + self._weights[second]))
            for first, second in dict.fromkeys(question.phrases)
            if first in found and second in found
        ]
        # Of a long query, any neighbour holds some terms by chance.
        self._brevity = question.brevity
        self._neighbours = [(offset, share * self._brevity) for offset, share in NEIGHBOURS.items()]
        self._is_one_word = len({term.word for term in question.terms.values()}) == 1
        self._use_by_size = [self._use(layout.length_of(size)) for size in range(layout.SIZE_CLASSES)]
        self._sums = _summed(self._weights, found)
        self._keys = {key >> layout.SIZE_BITS: key for key in self._sums}

    def shortlist(self, count: int) -> list[int]:
        """The numbers of the documents that are worth reading."""
        by_size = [use / (use + SATURATION / TITLE) for use in self._use_by_size]
        by_shelf = [KIND_WEIGHTS.get(kind, 1) for kind in layout.SHELVES]
        own = {
            slot: self._sums[key] * by_size[key % layout.SIZE_CLASSES] * by_shelf[slot >> layout.NUMBER_BITS]
            for slot, key in self._keys.items()
        }
        # Of equals, the highest slots stay, which are the newest.
        best = [slot for _, slot in nlargest(2 * count, zip(own.values(), own, strict=True))]
        # Who looks up one word wants the records that hold it.
        lenders = [] if self._is_one_word else best[:count]
        reached = {*best, *(slot for lender in lenders for slot in _lent_to(lender))}
        rough = [
            (own.get(slot, 0) + sum([own[other] * share for other, share in self._context(slot)]) / TITLE, slot)
            for slot in reached
            if layout.kind_at(slot) in self._area.kinds
        ]
        return [layout.number_at(slot) for _, slot in nlargest(count, rough)]

    def scores(self, rows: Collection[Indexed]) -> list[float]:
        contexts = [[(self._keys[slot], share) for slot, share in self._context(row.slot)] for row in rows]
        terms_by_key: dict[int, list[str]] = {key: [] for context in contexts for key, _ in context}
        for term, holders in self._found.items() if terms_by_key else ():
            for key in filter(terms_by_key.__contains__, holders.keys):
                terms_by_key[key].append(term)
        scores = []
        for row, context in zip(rows, contexts, strict=True):
            uses = self._own_uses(row)
            for key, share in context:
                borrowed = share * self._use_by_size[key % layout.SIZE_CLASSES]
                for term in terms_by_key[key]:
                    uses[term] = uses.get(term, 0) + borrowed
            scores.append(self._score(row, uses))
        return scores

    def _context(self, slot: int) -> list[tuple[int, float]]:
        """The slots that hold terms of the query and count for this one, each with its share."""
        kind = layout.kind_at(slot)
        if kind not in PARENT:
            return []
        around = [(slot + offset, share) for offset, share in self._neighbours] if kind == "step" else []
        around.append((layout.parent_of(slot), PARENT[kind]))
        return [pair for pair in around if pair[0] in self._keys]

    def _own_uses(self, row: Indexed) -> dict[str, float]:
        title, body = row.title.split(), row.body.split()
        use = self._use(len(title) + len(body))
        uses: dict[str, float] = {}
        for held, worth in ((title, TITLE), (body[:OPENING_TERMS], OPENING_OF_BODY), (body[OPENING_TERMS:], 1)):
            for term in filter(self._weights.__contains__, held):
                uses[term] = uses.get(term, 0) + worth * use
        return uses

    def _score(self, row: Indexed, uses: dict[str, float]) -> float:
        score = sum([self._weights[term] * use / (use + SATURATION) for term, use in uses.items()])
        text = f" {row.title} {row.body} "
        score += sum([bonus for phrase, bonus in self._phrases if phrase in text])
        if row.kind == "step" and row.title.partition(" ")[0] in self._weights:
            score *= 1 + SUBJECT_BONUS * self._brevity
        return score * KIND_WEIGHTS.get(row.kind, 1) * (1 + EVIDENCE_BONUS * row.strength / (row.strength + 5))

    def _use(self, length: float) -> float:
        """What one use of a term counts for in a document of this length."""
        return 1 / (1 - LENGTH_PENALTY + LENGTH_PENALTY * length / self._area.average_length)


def _summed(weights: dict[str, float], found: dict[str, Holders]) -> dict[int, float]:
    """For each key, the weight of all the terms that it holds."""
    sums: dict[int, float] = {}
    for term, weight in weights.items():
        for key in found[term].keys:
            sums[key] = sums.get(key, 0) + weight
    return sums


def _lent_to(slot: int) -> list[int]:
    """The steps that this document can bring into a result, though they hold no term of the query."""
    kind = layout.kind_at(slot)
    if kind == "step":
        return [slot - 1, slot + 1]
    return [layout.slot_of("step", layout.number_at(slot) + 1)] if kind == "trace" else []
