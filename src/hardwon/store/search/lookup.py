"""Which documents hold the terms of a query, within a budget that does not grow with the store.

A rare term's list is read whole. Of a common one only the top is read: the lessons, the notes, the newest steps.
"""

import math
from typing import NamedTuple

from hardwon.store.context import Context
from hardwon.store.search import layout, postings
from hardwon.store.search.scope import Area

LEADING_TERMS = 10
KEYS_PER_LEADING_TERM = 600
KEYS_PER_OTHER_TERM = 100
KEYS_PER_TERM_OF_FEW = 150
"""Enough where all the terms are also asked together."""
KEYS_PER_PASSAGE_TERM = 300
# A term that fills its list with recent documents may be the topic of the day, and rare before that.
MOST_EXTRAPOLATION = 25
COMBINED_TERMS = 4


class Holders(NamedTuple):
    keys: list[int]
    frequency: float
    """How many documents hold the term; an estimate where the list is cut."""
    is_cut: bool


def look_up(ctx: Context, area: Area, terms: list[str], at_least: int, *, close_only: bool) -> dict[str, Holders]:
    """`terms` are in order of importance. Those that no document holds are left out."""
    is_short = close_only or len(terms) <= COMBINED_TERMS
    limit = max(KEYS_PER_TERM_OF_FEW if is_short else KEYS_PER_LEADING_TERM, at_least)
    found = _holders(ctx, area, terms[:LEADING_TERMS], limit)
    # An old document that holds several common terms is at the top of none of their lists, so they are asked together.
    common = [term for term, holders in found.items() if holders.is_cut]
    rarest = sorted(common, key=lambda term: found[term].frequency)[:COMBINED_TERMS]
    combinations = [rarest[:size] for size in range(2, len(rarest) + 1)]
    for combination, keys in zip(combinations, _find(ctx, area, combinations, KEYS_PER_OTHER_TERM), strict=True):
        for term in combination:
            found[term] = found[term]._replace(keys=list({*found[term].keys, *keys}))
    return found | _holders(ctx, area, terms[LEADING_TERMS:], KEYS_PER_OTHER_TERM)


def rarity(area: Area, frequency: float) -> float:
    """Inverse document frequency, as if the store had a few more documents, so that a tiny one ranks sensibly too."""
    return math.log((area.documents.total() + 5) / (frequency + 0.5))


def _holders(ctx: Context, area: Area, terms: list[str], limit: int) -> dict[str, Holders]:
    lists = zip(terms, _find(ctx, area, [[term] for term in terms], limit), strict=True)
    return {term: Holders(keys, _frequency(area, keys, limit), len(keys) == limit) for term, keys in lists if keys}


def _find(ctx: Context, area: Area, wanted: list[list[str]], limit: int) -> list[list[int]]:
    lists: list[list[int]] = [[] for _ in wanted]
    for keys in reversed(area.ranges):
        unfilled = [place for place, known in enumerate(lists) if len(known) < limit]
        asked = [wanted[place] for place in unfilled]
        found = postings.of(ctx.db).find(ctx.db, asked, area.facets, keys, limit) if asked else []
        for place, more in zip(unfilled, found, strict=True):
            lists[place] += more[: limit - len(lists[place])]
    return lists


def _frequency(area: Area, keys: list[int], limit: int) -> float:
    total = area.documents.total()
    if len(keys) < limit:
        return min(len(keys), total)
    last = keys[-1] >> layout.SIZE_BITS
    kind, *later_kinds = layout.ORDER[layout.ORDER.index(layout.kind_at(last)) :]
    newer = 1 - (layout.family_of(layout.number_at(last)) - 1) / max(area.families, 1)
    covered = sum(area.documents[later] for later in later_kinds) + area.documents[kind] * newer
    return min(limit * total / max(covered, limit), limit * MOST_EXTRAPOLATION, total)
