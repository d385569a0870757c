"""Embedding what has been written, some time after the write, and saying how far that has come."""

import time
from collections.abc import Iterator
from typing import NamedTuple

from hardwon.model import clock
from hardwon.store import documents, leases, reindex
from hardwon.store.context import Context
from hardwon.store.search import index
from hardwon.store.search.index import Indexed
from hardwon.store.search.semantic import models
from hardwon.store.search.semantic.models import Model, NoModel

SLICE_SECONDS = 8
_LEASE = 12 * clock.SECOND
"""Short, since a server that ends in the middle of a slice holds up the next one."""
_PAGE = 512
_PER_WRITE = 16


class Status(NamedTuple):
    model: str
    folder: str
    ready: bool
    problem: str
    documents: int
    embedded: int


def status(ctx: Context) -> Status:
    """Loads the model, if there is one."""
    embedded, problem = 0, ""
    try:
        model = models.find(ctx.settings)
        models.load(model)
        embedded = _embedded(ctx, model.fingerprint)
    except NoModel as error:
        problem = str(error)
    where = ctx.settings.semantic_model, models.folder(ctx.settings)
    return Status(*where, not problem, problem, _documents(ctx), embedded)


def notice(ctx: Context) -> str:
    """What to tell someone who expects a search by meaning and gets less. It is "" where nobody asked for one."""
    oldest = ctx.db.value("SELECT model FROM search_vectors ORDER BY serial LIMIT 1")
    if not oldest and not models.is_wanted(ctx.settings):
        return ""
    try:
        model = models.find(ctx.settings)
        models.load(model)
    except NoModel as error:
        return f"Searched by words alone. {error}"
    if oldest not in (None, model.fingerprint) and _embedded(ctx, model.fingerprint) < _embedded(ctx, oldest):
        return "The model has changed. Until all is embedded again, some records are found by their words alone."
    return ""


def keep_up(ctx: Context) -> None:
    """The server's chore. Without a usable model there is nothing to do, and `notice` says why."""
    if not models.is_wanted(ctx.settings):
        return
    try:
        model = models.find(ctx.settings)
        if _embedded(ctx, model.fingerprint) >= _documents(ctx):
            return
        models.load(model)
    except NoModel:
        return
    deadline = time.monotonic() + SLICE_SECONDS
    with leases.lease(ctx, "embedding", length=_LEASE) as ours:
        for _ in embed(ctx, model) if ours else ():
            if time.monotonic() > deadline:
                break


def embed(ctx: Context, model: Model) -> Iterator[int]:
    """Newest first. After each write it yields how many more are done."""
    from hardwon.store.search.semantic import vectors

    ctx, encoder, below = ctx._replace(allowed=None), models.load(model), 2**62
    while waiting := _waiting(ctx, model, below):
        below = waiting[-1]
        for start in range(0, len(waiting), _PER_WRITE):
            rows = index.read(ctx, waiting[start : start + _PER_WRITE])
            made = {row: encoder.encode(_text(ctx, row)) for row in rows}
            with ctx.db.write():
                # A record that changed or was forgotten meanwhile must not get the vector of its old words.
                for row in made.keys() & index.read(ctx, [row.number for row in rows]):
                    vectors.save(ctx, row.number, model.fingerprint, made[row])
            yield len(rows)


def drop_other_models(ctx: Context, model: Model) -> None:
    """Not the chore's job: two servers with different settings would undo each other's work for ever."""
    with ctx.db.write():
        ctx.db.execute("DELETE FROM search_vectors WHERE model <> :model", model=model.fingerprint)


def _waiting(ctx: Context, model: Model, below: int) -> list[int]:
    return ctx.db.column(
        "SELECT number FROM search_documents document WHERE number < :below AND NOT EXISTS"
        " (SELECT 1 FROM search_vectors WHERE number = document.number AND model = :model)"
        " ORDER BY number DESC LIMIT :limit",
        below=below,
        model=model.fingerprint,
        limit=_PAGE,
    )


def _text(ctx: Context, row: Indexed) -> str:
    document = reindex.document_of(ctx, row.kind, row.id)
    return documents.text_of(document) if document else ""


def _documents(ctx: Context) -> int:
    return int(ctx.db.value("SELECT count(*) FROM search_documents"))


def _embedded(ctx: Context, fingerprint: str) -> int:
    return int(ctx.db.value("SELECT count(*) FROM search_vectors WHERE model = :model", model=fingerprint))
