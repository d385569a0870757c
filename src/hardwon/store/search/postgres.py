"""Inverted lists in PostgreSQL: each key's tokens as an array, under a GIN index."""

from collections.abc import Sequence

from hardwon.store.database import Database

_LONGEST = 600
"""Characters of a token that count: an index entry may not pass 2,700 bytes."""


def add(db: Database, key: int, tokens: Sequence[str]) -> None:
    db.send(
        "INSERT INTO search_postings VALUES (:key, string_to_array(:tokens, ' '))",
        key=key,
        tokens=" ".join(token[:_LONGEST] for token in tokens),
    )


def remove(db: Database, key: int, tokens: Sequence[str]) -> None:
    db.send("DELETE FROM search_postings WHERE key = :key", key=key)


def find(
    db: Database, wanted: Sequence[Sequence[str]], facets: Sequence[Sequence[str]], keys: range, limit: int
) -> list[list[int]]:
    if not wanted:
        return []
    narrowing = f" AND key >= {keys.start} AND key < {keys.stop}" + "".join(
        f" AND tokens && {_array(facet)}" for facet in facets
    )

    def holders(tokens: str, order: str) -> str:
        return (
            f"SELECT key FROM search_postings WHERE tokens @> {tokens}{narrowing} ORDER BY {order} DESC LIMIT {limit:d}"
        )

    if facets:
        # For a common token the planner walks the keys from the newest, which reads the whole table if a project's
        # records are old. Adding zero leaves it only the tokens' index, so one plan serves all the lists.
        rows = ", ".join(f"({place}, {_array(tokens)}::text[])" for place, tokens in enumerate(wanted))
        lists = f"SELECT place, ARRAY({holders('wanted', 'key + 0')}) FROM (VALUES {rows}) asked (place, wanted)"
    else:
        # Tokens are written out, not bound, so that it sees how common each is.
        lists = " UNION ALL ".join(
            f"SELECT {place}, ARRAY({holders(_array(tokens), 'key')})" for place, tokens in enumerate(wanted)
        )
    return [found for _, found in sorted(db.run(lists, {})[0])]


def new_family(db: Database, highest: int) -> int:
    # The sequence is behind after an upgrade. Drawing up to there is safe beside other writers, and setting it is not.
    family, draw = 0, "SELECT max(nextval('search_families')) FROM generate_series(1, :count)"
    while family <= highest:
        family = db.value(draw, count=highest - family + 1 if family else 1)
    return int(family)


def scrub(db: Database) -> None:
    """There is nothing to merge: PostgreSQL's own vacuum clears the index."""


def clear(db: Database) -> None:
    db.execute("TRUNCATE search_postings")


def is_intact(db: Database) -> bool:
    """The index is PostgreSQL's own, and it keeps it in step with the rows."""
    return True


def _array(tokens: Sequence[str]) -> str:
    """Tokens hold no quotes or backslashes (see `Postings`), so they cannot end the literal."""
    return "'{" + ",".join(f'"{token[:_LONGEST]}"' for token in tokens) + "}'"
