"""How documents are numbered, so that much can be told of one without reading it.

A *number* is a family and a place in it: a trace is place 0 and its steps follow, so neighbours differ by one. The
passages of one turn are a family too.
A *slot* is a shelf (the document's kind) and a number, so one kind is one range, however many of the others there are.
A *key* in the inverted lists is a slot and a size class.
"""

import math
from collections.abc import Iterable

from hardwon import kinds

PLACE_BITS = 22
NUMBER_BITS = 53
SIZE_BITS = 5
SIZE_CLASSES = 1 << SIZE_BITS
_SHELF_COUNT = 31
"""The end of the last shelf must fit into 63 bits."""
PASSAGE = "passage:"

# Stored keys depend on these orders. Records fill the shelves from the first, and passages have the last eight.
RECORDS = ("step", "trace", "insight", "wiki", "observation", "entity", *kinds.BY_NAME)
PASSAGES = tuple(PASSAGE + kind for kind in ("edit", "commit", "note", "prompt", "plan", "report", "command", "answer"))
SHELVES = (*RECORDS, *[""] * (_SHELF_COUNT - len(RECORDS) - len(PASSAGES)), *PASSAGES)
ORDER = (*PASSAGES, *RECORDS)
"""Later kinds are found first, where a word is in too many documents to look at all."""
OWN_PASSAGES = tuple(PASSAGE + kind for kind in ("commit", "note", "plan", "report"))
"""The passages that repeat no step."""
PARENTS = {"step": "trace", "observation": "entity"}

PROJECT, LABEL = "#p", "#l"


def family_of(number: int) -> int:
    return number >> PLACE_BITS


def first_of(family: int) -> int:
    return family << PLACE_BITS


def slot_of(kind: str, number: int) -> int:
    return SHELVES.index(kind) << NUMBER_BITS | number


def kind_at(slot: int) -> str:
    return SHELVES[slot >> NUMBER_BITS]


def number_at(slot: int) -> int:
    return slot & (1 << NUMBER_BITS) - 1


def parent_of(slot: int) -> int:
    return slot_of(PARENTS[kind_at(slot)], first_of(family_of(number_at(slot))))


def key_of(slot: int, length: int) -> int:
    return slot << SIZE_BITS | min(math.ceil(2 * math.log2(length or 1)), SIZE_CLASSES - 1)


def length_of(size_class: int) -> float:
    """The most terms that a document of this class has."""
    return math.pow(2, size_class / 2)


def keys_between(first_kind: str, last_kind: str) -> range:
    shift = NUMBER_BITS + SIZE_BITS
    return range(SHELVES.index(first_kind) << shift, SHELVES.index(last_kind) + 1 << shift)


def facets(prefix: str, values: Iterable[str]) -> list[str]:
    """Tokens that stand for projects or labels. No term starts with `#`."""
    return [prefix + value.encode("utf-8", "replace").hex() for value in values]
