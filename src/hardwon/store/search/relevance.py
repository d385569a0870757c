"""Whether a document is about a query at all. A score only says which of two documents is the better.

The evidence is the telling words that they share. It counts for less the smaller a part it is of either text, and the
more documents had a chance to match. `python -m benchmarks.injection` measures where that draws the line.
"""

import math
from collections.abc import Iterable
from functools import lru_cache

from hardwon.store.search.asking import Question, is_everyday
from hardwon.store.search.index import Indexed
from hardwon.store.search.lookup import Holders
from hardwon.store.search.scope import Area

WEAK_TERM = 0.25
"""What an everyday word, a number or two letters tell, where any other term tells 1."""
FURTHER_PART = 0.3
"""For each shared part of an identifier or path after the first: they come together, so they are one coincidence."""
COMMONNESS = 0.6
"""How much a term loses by being in every document. In a store on one subject, that subject must still count."""
EARLY_TERMS = 12
LONGEST_COMPARED = 25
"""A page is no less about something for going on."""
SCALE = 1.8


def is_mere_coincidence(question: Question, found: dict[str, Holders]) -> bool:
    """Whether all that matched is an everyday word or two, of a query about something that the store never heard of."""
    return 2 * len(found) < len(question.terms) and all(map(is_everyday, found))


class Judge:
    def __init__(self, question: Question, area: Area, found: dict[str, Holders]) -> None:
        self._terms = question.terms
        self._found = found
        self._documents = area.documents.total()
        self._asked = sum(_telling(term) * use.emphasis for term, use in question.terms.items())

    def relevance(self, row: Indexed) -> float:
        """From 0 to 1."""
        held = set(row.terms)
        shared = self._terms.keys() & held
        if not shared:
            return 0.0
        of_query = sum(_telling(term) * self._terms[term].emphasis for term in shared) / self._asked
        of_document = max(_part(shared, held), _part(shared, set(row.title.split()) or held))
        odds = SCALE * self._evidence(shared) * math.pow(of_query, 0.3) * math.sqrt(of_document)
        odds /= math.pow(self._documents + 10, 0.1)
        return odds / (1 + odds)

    def _evidence(self, shared: Iterable[str]) -> float:
        by_word: dict[int, list[float]] = {}
        for term in shared:
            use = self._terms[term]
            frequency = self._found[term].frequency if term in self._found else 1
            rarity = 1 - COMMONNESS * math.log(frequency) / math.log(self._documents + 30)
            earliness = 0.5 + 0.5 / (1 + (use.position / EARLY_TERMS) ** 2)
            by_word.setdefault(use.word, []).append(_telling(term) * rarity * earliness)
        return sum(max(parts) + FURTHER_PART * (sum(parts) - max(parts)) for parts in by_word.values())


def _part(shared: set[str], held: set[str]) -> float:
    whole = LONGEST_COMPARED if len(held) > 2 * LONGEST_COMPARED else min(sum(map(_telling, held)), LONGEST_COMPARED)
    return min(sum(map(_telling, shared & held)) / whole, 1)


@lru_cache(maxsize=4096)
def _telling(term: str) -> float:
    is_weak = is_everyday(term) or term.isdigit() or (len(term) < 3 and term.isascii())
    return WEAK_TERM if is_weak else 1
