"""Searching the index."""

from collections.abc import Sequence
from typing import NamedTuple

from hardwon.store.context import Context, Scope


class Hit(NamedTuple):
    id: str
    kind: str
    parent: str
    score: float
    """Above 0, higher is better, and on one scale for all kinds."""
    relevance: float
    """0 to 1: how sure it is that the document is about the query, comparable between queries."""


RELATED = 0.3
"""The relevance from which a hit belongs in a briefing that was asked for."""
CLEARLY_RELATED = 0.6
"""The relevance from which a hit may be said unasked."""


def search(
    ctx: Context, query: str, scope: Scope, *, kinds: Sequence[str] = (), label: str = "", limit: int = 10
) -> list[Hit]:
    """Best first. No query is a syntax error, and an unrelated one finds nothing."""
    return []
