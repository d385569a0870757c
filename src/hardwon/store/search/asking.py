"""What a query asks for: its terms, and how much each matters before any document has been seen."""

import math
from collections import Counter
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from hardwon.parsing.english import EVERYDAY_WORDS, stem
from hardwon.parsing.tokenizer import terms_of_word

MOST_WORDS = 400
MOST_CHARACTERS = 8_000

# People name their subject first, and then explain: the first terms weigh up to 1 + OPENING_WEIGHT.
OPENING_WEIGHT = 2.5
OPENING_TERMS = 8
EVERYDAY_WEIGHT = 0.7


class Term(NamedTuple):
    emphasis: float
    position: int
    """How many terms come before its first use."""
    word: int
    """Which word it first came from. The parts of an identifier share one."""


class Question(NamedTuple):
    terms: dict[str, Term]
    phrases: list[tuple[str, str]]
    """Terms that follow each other in the opening."""

    @property
    def brevity(self) -> float:
        """1 for a query that is all opening, and less the longer it goes on."""
        return min(1, OPENING_TERMS / len(self.terms))


def understand(query: str) -> Question:
    sequence: list[str] = []
    first_use: dict[str, tuple[int, int]] = {}
    for word, text in enumerate(query[:MOST_CHARACTERS].split()[:MOST_WORDS]):
        for term in terms_of_word(text):
            first_use.setdefault(term, (len(sequence), word))
            sequence.append(term)
    uses = Counter(sequence)
    terms = {term: Term(_emphasis(term, uses[term], at), at, word) for term, (at, word) in first_use.items()}
    return Question(terms, list(pairwise(sequence[: OPENING_TERMS + 1])))


def most_telling(question: Question, count: int) -> list[str]:
    """The terms that are worth a look in the index."""
    return sorted(question.terms, key=lambda term: question.terms[term].emphasis, reverse=True)[:count]


def _emphasis(term: str, uses: int, position: int) -> float:
    opening = 1 + OPENING_WEIGHT / (1 + (position / OPENING_TERMS) ** 2)
    return math.sqrt(uses) * opening * (EVERYDAY_WEIGHT if is_everyday(term) else 1)


def is_everyday(term: str) -> bool:
    return term in _everyday_terms(term[:2])


@lru_cache(maxsize=1024)
def _everyday_terms(beginning: str) -> frozenset[str]:
    # Stemming them all would cost the hook more than the rest of understanding a prompt.
    return frozenset(map(stem, _everyday_words().get(beginning, ())))


@cache
def _everyday_words() -> dict[str, list[str]]:
    """By their first two letters."""
    grouped: dict[str, list[str]] = {}
    for word in EVERYDAY_WORDS:
        grouped.setdefault(word[:2], []).append(word)
    return grouped
