"""The part of a text that a query matched."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, pairwise

from hardwon.parsing.tokenizer import LONGEST_TERM, is_unspaced, terms_of_word
from hardwon.store.search import asking

MOST_WORDS = 32
WIDEST = 240
_MOST_TERMS = 12
_USES_PER_TERM = 8
_TRIES_PER_TERM = 40
_PUNCTUATION = "\"'`()[]{}<>.,:;!?*"

Span = tuple[int, int]


def snippet(text: str, query: str, width: int = WIDEST) -> str:
    """At most 32 words and `width` characters, with matches between `>>>` and `<<<`, and `...` where it was cut."""
    return "".join(f">>>{piece}<<<" if n % 2 else piece for n, piece in enumerate(pieces(text, query, width)))


def pieces(text: str, query: str, width: int = WIDEST) -> list[str]:
    """Return the snippet without its marks, in pieces of which every second one is a match."""
    text, asked = " ".join(text.split()), _asked(query)
    start, end = _passage(text, _anchor(text, asked, width) if len(text) > width else 0, width)
    found = _split(text[start:end], asked)
    found[0] = "..." * (start > 0) + found[0]
    found[-1] += "..." * (end < len(text))
    return found


@lru_cache(maxsize=1)
def _asked(query: str) -> dict[str, float]:
    question = asking.understand(query)
    return {term: question.terms[term].emphasis for term in asking.most_telling(question, _MOST_TERMS)}


def _anchor(text: str, asked: dict[str, float], width: int) -> int:
    """Where the stretch begins that holds most of what was asked."""
    # Tokenising whole texts would cost more than the search did, so only likely places are looked at.
    lowered = text.lower() if text.isascii() else "".join(char.lower()[0] for char in text)
    uses = sorted((at, term) for term in asked for at in islice(_uses(text, lowered, term), _USES_PER_TERM))
    if not uses:
        words = re.finditer(r"\S+", text)
        return next((word.start() for word in words if not asked.keys().isdisjoint(terms_of_word(word[0]))), 0)

    def worth(first: int) -> float:
        reach = uses[first][0] + width * 3 // 4
        return sum(asked[term] for term in {term for at, term in uses[first : first + _MOST_TERMS] if at < reach})

    return uses[max(range(len(uses)), key=worth)][0]


def _uses(text: str, lowered: str, term: str) -> Iterator[int]:
    # A stem may end otherwise than its words: `retri` is in no `retry`.
    beginning = term[:-1] if len(term) > 3 else term
    at = -1
    for _ in range(_TRIES_PER_TERM):
        if (at := lowered.find(beginning, at + 1)) < 0:
            return
        word = text[max(at - LONGEST_TERM, 0) : at].rpartition(" ")[2] + text[at : at + LONGEST_TERM].partition(" ")[0]
        if term in terms_of_word(word):
            yield at


def _passage(text: str, anchor: int, width: int) -> Span:
    """From a little before the anchor, and cut between words where there are any."""
    start = max(min(anchor - width // 6, len(text) - width), 0)
    if start and (space := text.find(" ", start - 1, anchor)) >= 0:
        start = space + 1
    while text.count(" ", start, anchor) > MOST_WORDS // 2 and text.count(" ", start, start + width) >= MOST_WORDS:
        start = text.index(" ", start) + 1
    end = start + len(" ".join(text[start : start + width].split(" ")[:MOST_WORDS]))
    if end < len(text) and (space := text.rfind(" ", max(anchor, start + width // 2), end + 1)) >= 0:
        end = space
    return start, end


def _split(passage: str, asked: dict[str, float]) -> list[str]:
    """Matches that touch become one piece, which saves marks and so tokens."""
    spans: list[Span] = []
    for start, end in sorted(_matches(passage, asked)):
        if spans and not passage[spans[-1][1] : start].strip():
            start = spans.pop()[0]
        spans.append((start, end))
    cuts = [0, *(edge for span in spans for edge in span), len(passage)]
    return [passage[start:end] for start, end in pairwise(cuts)]


def _matches(passage: str, asked: dict[str, float]) -> Iterator[Span]:
    at = 0
    for word in passage.split(" "):
        if matched := asked.keys() & terms_of_word(word):
            if all(is_unspaced(term[0]) and term in word for term in matched):
                yield from ((at + word.index(term), at + word.index(term) + len(term)) for term in matched)
            else:
                yield at + len(word) - len(word.lstrip(_PUNCTUATION)), at + len(word.rstrip(_PUNCTUATION))
        at += len(word) + 1
