"""Putting documents into the index and taking them out."""

from collections.abc import Sequence
from typing import Final, NamedTuple

from hardwon.parsing.tokenizer import terms
from hardwon.store.context import Context
from hardwon.store.search import layout, postings

_BATCH = 500


class Document(NamedTuple):
    id: str
    """The id of the record that it stands for."""
    kind: str
    """`trace`, `step`, `entity`, `observation`, `wiki`, `insight`, a lesson's kind, or one of `layout.PASSAGES`."""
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

    @property
    def slot(self) -> int:
        return layout.slot_of(self.kind, self.number)

    @property
    def terms(self) -> list[str]:
        return f"{self.title} {self.body}".split()


COLUMNS: Final = "number, id, kind, parent, time, strength, facets, title, body"
_BY_ID: Final = f"SELECT {COLUMNS} FROM search_documents WHERE id = :id"
_LAST_OF_FAMILY: Final = (
    "SELECT max(number) FROM search_documents"
    " WHERE number < (SELECT (number / :size + 1) * :size FROM search_documents WHERE id = :id)"
)


def put(ctx: Context, document: Document, *, beside: str = "") -> None:
    """Add a document, or replace the one with its id. Called inside a write.

    A new one joins the family of its parent, or of the document that `beside` names.
    """
    found = ctx.db.one(_BY_ID, id=document.id)
    old = Indexed(*found) if found else None
    new = _indexed(document, old.number if old else _next_number(ctx, beside or document.parent))
    if old and (old.facets, old.title, old.body) == (new.facets, new.title, new.body):
        ctx.db.insert("search_documents", new._asdict(), replace_on="number")
        return
    if old:
        _remove(ctx, old)
    _add(ctx, new)


def read_ahead(ctx: Context, document_id: str, parent: str) -> None:
    """Announce that this write will put a document."""
    ctx.db.read_ahead(_BY_ID, id=document_id)
    ctx.db.read_ahead(_LAST_OF_FAMILY, id=parent, size=layout.first_of(1))


def drop(ctx: Context, ids: Sequence[str]) -> None:
    """Remove these documents, and those that have one of them as parent. Called inside a write."""
    for start in range(0, len(ids), _BATCH):
        found = ctx.db.all(
            "SELECT number, kind FROM search_documents WHERE id IN :ids ORDER BY number",
            ids=list(ids[start : start + _BATCH]),
        )
        for number, kind in found:
            end = layout.first_of(layout.family_of(number) + 1) if kind in layout.PARENTS.values() else number + 1
            rows = ctx.db.all(
                f"SELECT {COLUMNS} FROM search_documents WHERE number >= :first AND number < :end ORDER BY number",
                first=number,
                end=end,
            )
            for row in rows:
                _remove(ctx, Indexed(*row))


def scrub(ctx: Context) -> None:
    """Leave no word of dropped documents in the index's own storage. Called inside a write."""
    ctx.db.execute("DELETE FROM search_totals WHERE documents = 0")
    postings.of(ctx.db).scrub(ctx.db)


def clear(ctx: Context) -> None:
    """Empty the index, even a damaged one. Called inside a write."""
    postings.of(ctx.db).clear(ctx.db)
    for table in ("search_vectors", "search_documents", "search_totals"):
        ctx.db.execute(f"DELETE FROM {table}")


def read(ctx: Context, numbers: Sequence[int]) -> list[Indexed]:
    rows = ctx.db.all(f"SELECT {COLUMNS} FROM search_documents WHERE number IN :numbers", numbers=list(numbers))
    return list(map(Indexed._make, rows))


def terms_of(ctx: Context, ids: Sequence[str]) -> dict[str, set[str]]:
    rows = ctx.db.all("SELECT id, title, body FROM search_documents WHERE id IN :ids", ids=list(ids))
    return {document: {*title.split(), *body.split()} for document, title, body in rows}


def _indexed(document: Document, number: int) -> Indexed:
    facets = layout.facets(layout.PROJECT, document.projects)
    facets += layout.facets(layout.LABEL, filter(None, [document.label]))
    title, body = " ".join(terms(document.title)), " ".join(terms(document.body))
    own = (document.id, document.kind, document.parent, document.time, document.strength)
    return Indexed(number, *own, " ".join(facets), title, body)


def _next_number(ctx: Context, relative: str) -> int:
    if relative and (last := ctx.db.value(_LAST_OF_FAMILY, id=relative, size=layout.first_of(1))) is not None:
        return int(last) + 1
    highest = ctx.db.value("SELECT max(number) FROM search_documents") or 0
    return layout.first_of(postings.of(ctx.db).new_family(ctx.db, layout.family_of(highest)))


def _add(ctx: Context, row: Indexed) -> None:
    ctx.db.add("search_documents", row._asdict())
    held = row.terms
    postings.of(ctx.db).add(ctx.db, *_posting(row, held))
    _count(ctx, row, 1, len(held))


def _remove(ctx: Context, row: Indexed) -> None:
    ctx.db.send("DELETE FROM search_documents WHERE number = :number", number=row.number)
    held = row.terms
    postings.of(ctx.db).remove(ctx.db, *_posting(row, held))
    _count(ctx, row, -1, -len(held))


def _posting(row: Indexed, held: list[str]) -> tuple[int, list[str]]:
    return layout.key_of(row.slot, len(held)), [*dict.fromkeys(held), *row.facets.split()]


def _count(ctx: Context, row: Indexed, documents: int, length: int) -> None:
    for facet in row.facets.split():
        if facet.startswith(layout.PROJECT):
            ctx.db.send(
                "INSERT INTO search_totals (kind, facet, documents, length) VALUES (:kind, :facet, :documents, :length)"
                " ON CONFLICT (kind, facet) DO UPDATE"
                " SET documents = search_totals.documents + :documents, length = search_totals.length + :length",
                kind=row.kind,
                facet=facet,
                documents=documents,
                length=length,
            )
