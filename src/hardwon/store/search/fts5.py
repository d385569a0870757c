"""Inverted lists in SQLite: an FTS5 table that keeps no text and no positions."""

import json
from collections.abc import Sequence

from hardwon.model.errors import StoreDamaged
from hardwon.store.database import Database


def add(db: Database, key: int, tokens: Sequence[str]) -> None:
    db.execute("INSERT INTO search_postings (rowid, terms) VALUES (:key, :terms)", key=key, terms=" ".join(tokens))


def remove(db: Database, key: int, tokens: Sequence[str]) -> None:
    db.execute(
        "INSERT INTO search_postings (search_postings, rowid, terms) VALUES ('delete', :key, :terms)",
        key=key,
        terms=" ".join(tokens),
    )


def find(
    db: Database, wanted: Sequence[Sequence[str]], facets: Sequence[Sequence[str]], keys: range, limit: int
) -> list[list[int]]:
    narrowing = "".join(f" AND ({_joined(facet, 'OR')})" for facet in facets)
    # A list comes back as one text, since a Python object for each row would cost more than the search.
    lists = db.column(
        "SELECT (SELECT group_concat(rowid) FROM (SELECT rowid FROM search_postings"
        " WHERE search_postings MATCH wanted.value AND rowid >= :first AND rowid < :end"
        " ORDER BY rowid DESC LIMIT :limit))"
        " FROM json_each(:matches) AS wanted ORDER BY wanted.key",
        matches=json.dumps([_joined(tokens, "AND") + narrowing for tokens in wanted], ensure_ascii=False),
        first=keys.start,
        end=keys.stop,
        limit=limit,
    )
    return [json.loads(f"[{found}]") if found else [] for found in lists]


def new_family(db: Database, highest: int) -> int:
    return highest + 1


def scrub(db: Database) -> None:
    # A removal is only a mark in a newer segment until all segments are merged.
    db.execute("INSERT INTO search_postings (search_postings) VALUES ('optimize')")


def clear(db: Database) -> None:
    try:
        db.execute("INSERT INTO search_postings (search_postings) VALUES ('delete-all')")
    except StoreDamaged:
        # FTS5 will not even open a table whose list of segments, row 10, is damaged. Seven zeros are an empty list.
        db.execute("REPLACE INTO search_postings_data (id, block) VALUES (10, zeroblob(7))")
        db.execute("INSERT INTO search_postings (search_postings) VALUES ('delete-all')")


def is_intact(db: Database) -> bool:
    try:
        db.execute("INSERT INTO search_postings (search_postings) VALUES ('integrity-check')")
    except StoreDamaged:
        return False
    return True


def _joined(tokens: Sequence[str], operator: str) -> str:
    return f" {operator} ".join(f'"{token}"' for token in tokens)
