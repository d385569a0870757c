"""The part of the index that one search covers. Rarity is judged within it, so no project sways another's ranking."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from hardwon.store.context import Context, Scope
from hardwon.store.search import layout


class Area(NamedTuple):
    kinds: frozenset[str]
    """The kinds that may be hits."""
    documents: Counter[str]
    """How many there are of those kinds, and of their parents' kinds."""
    average_length: float
    families: int
    ranges: list[range]
    facets: list[list[str]]
    """A document must have one facet from each list."""

    def admits(self, kind: str, facets: str) -> bool:
        held = set(facets.split())
        return kind in self.kinds and not any(map(held.isdisjoint, self.facets))


def survey(ctx: Context, scope: Scope, kinds: Sequence[str], label: str) -> Area | None:
    """None where there is nothing to find. It holds for the snapshot that it was made in."""
    kinds = kinds or (*layout.RECORDS, *layout.OWN_PASSAGES)
    searched = {*kinds, *(layout.PARENTS.get(kind) for kind in kinds)}
    projects = None if scope is None else layout.facets(layout.PROJECT, scope)
    totals = ctx.db.all("SELECT kind, facet, documents, length FROM search_totals WHERE documents > 0")
    of_kinds = [row for row in totals if row[0] in searched]
    inside = [row for row in of_kinds if projects is None or row[1] in projects]
    if not inside:
        return None
    documents: Counter[str] = Counter()
    for kind, _, count, _ in inside:
        documents[kind] += count
    # A filter doubles the cost of each look-up, so there is none where it would exclude nothing.
    facets = [] if inside == of_kinds else [sorted({row[1] for row in inside})]
    if label:
        facets.append(layout.facets(layout.LABEL, [label]))
    return Area(
        frozenset(kinds),
        documents,
        max(sum(row[3] for row in inside) / documents.total(), 1),
        layout.family_of(ctx.db.value("SELECT max(number) FROM search_documents") or 0),
        _ranges({row[0] for row in totals}, set(documents)),
        facets,
    )


def _ranges(present: set[str], wanted: set[str]) -> list[range]:
    """As few ranges of keys as hold the wanted kinds and no other that is present, in `layout.ORDER`."""
    runs = [
        list(run)
        for shelves in (layout.PASSAGES, layout.RECORDS)
        for is_wanted, run in groupby(filter(present.__contains__, shelves), wanted.__contains__)
        if is_wanted
    ]
    return [layout.keys_between(run[0], run[-1]) for run in runs]
