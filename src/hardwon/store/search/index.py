"""Putting documents into the index and taking them out."""

from collections.abc import Sequence
from typing import Final, NamedTuple

from hardwon.store.context import Context
from hardwon.store.search import layout, postings
from hardwon.store.search.tokens import terms

_BATCH = 500


class Document(NamedTuple):
    id: str
    """The id of the record that it stands for."""
    kind: str
    """`trace`, `step`, `entity`, `observation`, `wiki`, `insight`, or a lesson's kind."""
    projects: Sequence[str]
    title: str
    body: str
    time: int
    parent: str = ""
    """A step's trace, or an observation's entity. It is put before its children, and they in their order."""
    label: str = ""
    """The entity type, for an entity or its observation."""
    strength: int = 0
    """A lesson's confidence."""


class Indexed(NamedTuple):
    """A document as the index keeps it. The last three fields are tokens with spaces between."""

    number: int
    id: str
    kind: str
    parent: str
    time: int
    strength: int
    facets: str
    title: str
    body: str


COLUMNS: Final = "number, id, kind, parent, time, strength, facets, title, body"


def put(ctx: Context, document: Document) -> None:
    """Add a document, or replace the one with its id. Called inside a write."""
    found = ctx.db.one(f"SELECT {COLUMNS} FROM search_documents WHERE id = :id", id=document.id)
    old = Indexed(*found) if found else None
    new = _indexed(document, old.number if old else _next_number(ctx, document.parent))
    if old and (old.facets, old.title, old.body) == (new.facets, new.title, new.body):
        ctx.db.insert("search_documents", new._asdict(), replace_on="number")
        return
    if old:
        _remove(ctx, old)
    ctx.db.insert("search_documents", new._asdict())
    key, tokens, length = _posting(new)
    postings.of(ctx.db).add(ctx.db, key, tokens)
    _count(ctx, new.kind, 1, length)


def drop(ctx: Context, ids: Sequence[str]) -> None:
    """Remove these documents, and those that have one of them as parent. Called inside a write."""
    for start in range(0, len(ids), _BATCH):
        numbers = ctx.db.column(
            "SELECT number FROM search_documents WHERE id IN :ids ORDER BY number",
            ids=list(ids[start : start + _BATCH]),
        )
        for number in numbers:
            family = layout.family_of(number)
            end = layout.first_of(family + 1) if number == layout.first_of(family) else number + 1
            rows = ctx.db.all(
                f"SELECT {COLUMNS} FROM search_documents WHERE number >= :first AND number < :end ORDER BY number",
                first=number,
                end=end,
            )
            for row in rows:
                _remove(ctx, Indexed(*row))


def scrub(ctx: Context) -> None:
    """Leave no word of dropped documents in the index's own storage. Called inside a write."""
    postings.of(ctx.db).scrub(ctx.db)


def _indexed(document: Document, number: int) -> Indexed:
    facets = layout.facets("p", document.projects) + layout.facets("k", [document.kind])
    facets += layout.facets("l", [document.label] if document.label else [])
    title, body = " ".join(terms(document.title)), " ".join(terms(document.body))
    own = (document.id, document.kind, document.parent, document.time, document.strength)
    return Indexed(number, *own, " ".join(facets), title, body)


def _next_number(ctx: Context, parent: str) -> int:
    head = ctx.db.value("SELECT number FROM search_documents WHERE id = :id", id=parent) if parent else None
    if head is None:
        last = ctx.db.value("SELECT max(number) FROM search_documents") or 0
        return layout.first_of(layout.family_of(last) + 1)
    end = layout.first_of(layout.family_of(head) + 1)
    return int(ctx.db.value("SELECT max(number) FROM search_documents WHERE number < :end", end=end)) + 1


def _posting(row: Indexed) -> tuple[int, list[str], int]:
    """Its key, its tokens and its length."""
    held = f"{row.title} {row.body}".split()
    shelf = layout.shelf_of(row.kind)
    tokens = [shelf + term for term in dict.fromkeys(held)] + row.facets.split()
    return layout.key_of(row.number, len(held)), tokens, len(held)


def _remove(ctx: Context, row: Indexed) -> None:
    key, tokens, length = _posting(row)
    postings.of(ctx.db).remove(ctx.db, key, tokens)
    ctx.db.execute("DELETE FROM search_documents WHERE number = :number", number=row.number)
    _count(ctx, row.kind, -1, -length)


def _count(ctx: Context, kind: str, documents: int, length: int) -> None:
    ctx.db.execute(
        "INSERT INTO search_shelves (shelf, documents, length) VALUES (:shelf, :documents, :length) ON CONFLICT (shelf)"
        " DO UPDATE SET documents = search_shelves.documents + :documents, length = search_shelves.length + :length",
        shelf=layout.shelf_of(kind),
        documents=documents,
        length=length,
    )
