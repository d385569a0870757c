"""How documents are numbered and filed, so that much can be told of one without reading it.

A *number* is a family and a place in it: a trace is place 0 and its steps follow, so neighbours differ by one.
A *key* in the inverted lists is a number and a size class. A *shelf* keeps the lists of one sort of record apart,
so that a search of lessons never walks past steps.
"""

from collections.abc import Iterable

PLACE_BITS = 24
SIZE_BITS = 4
SIZE_CLASSES = 1 << SIZE_BITS

STEPS, NOTES, LESSONS = "s", "n", "l"
_SHELVES = {"step": STEPS} | dict.fromkeys(("trace", "entity", "observation", "wiki", "insight"), NOTES)


def shelf_of(kind: str) -> str:
    return _SHELVES.get(kind, LESSONS)


def family_of(number: int) -> int:
    return number >> PLACE_BITS


def first_of(family: int) -> int:
    return family << PLACE_BITS


def key_of(number: int, length: int) -> int:
    """Size class n holds the lengths below 2 to the power of n."""
    return number << SIZE_BITS | min(length.bit_length(), SIZE_CLASSES - 1)


def facets(name: str, values: Iterable[str]) -> list[str]:
    """Tokens that stand for a project, a kind or a label. No term starts with `#`."""
    return [f"#{name}{value.encode('utf-8', 'replace').hex()}" for value in values]
