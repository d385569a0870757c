"""The seam between the index and a database's inverted lists: which keys hold which tokens."""

from collections.abc import Sequence
from typing import Protocol

from hardwon.store.database import Database


class Postings(Protocol):
    """Keys are positive 63-bit numbers. Tokens hold no ASCII characters but a-z, 0-9 and `+#-`."""

    def add(self, db: Database, key: int, tokens: Sequence[str]) -> None: ...

    def remove(self, db: Database, key: int, tokens: Sequence[str]) -> None:
        """`tokens` are those that the key was added with."""

    def find(
        self, db: Database, wanted: Sequence[Sequence[str]], facets: Sequence[Sequence[str]], keys: range, limit: int
    ) -> list[list[int]]:
        """For each set in `wanted`, the highest `limit` of `keys` that hold all of its tokens, highest first.

        A key must also hold one token from each set in `facets`.
        """

    def new_family(self, db: Database, highest: int) -> int:
        """A family above `highest` that no other writer is given."""

    def scrub(self, db: Database) -> None:
        """Leave no trace of what was removed."""

    def clear(self, db: Database) -> None:
        """Remove everything, even from lists that are damaged."""

    def is_intact(self, db: Database) -> bool:
        """Called inside a write."""


def of(db: Database) -> Postings:
    if db.dialect == "postgres":
        from hardwon.store.search import postgres

        return postgres
    from hardwon.store.search import fts5

    return fts5
