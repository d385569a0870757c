"""Watches, and the alerts that they raise as records are written."""

from typing import Final

from hardwon.model import clock, limits
from hardwon.model.ids import derived_id
from hardwon.model.lessons import normalise
from hardwon.model.records import GLOBAL, Edge, Insight, Watch
from hardwon.parsing.tokenizer import content_terms
from hardwon.store import gate
from hardwon.store.context import Context
from hardwon.store.search.index import Document

# How people phrase a watch, rather than what it is about.
_FRAMING = "alert notify tell warn watch whenever anything something mention appear happen record change"
_ALL: Final = "SELECT id, condition, entity, project, created FROM watches ORDER BY created DESC, id"


def add(ctx: Context, condition: str, entity: str, project: str, *, keep_id: str = "", created: int = 0) -> Watch:
    condition = gate.clean(condition, limits.PROSE)
    watch_id = keep_id or derived_id("watch", normalise(condition), entity, project)
    watch = Watch(watch_id, condition, entity, project, created or clock.now())
    with ctx.db.write():
        ctx.db.insert("watches", watch._asdict())
    return watch


def every(ctx: Context) -> list[Watch]:
    """Newest first."""
    return [watch for watch in _all(ctx) if ctx.sees(watch.project)]


def get(ctx: Context, watch_id: str) -> Watch | None:
    return next((watch for watch in every(ctx) if watch.id == watch_id), None)


def subject_terms(condition: str) -> set[str]:
    """The terms that a record must hold for the watch to fire."""
    terms = content_terms(condition)
    return terms - content_terms(_FRAMING) or terms


def alerts(ctx: Context, document: Document, text: str) -> list[Insight]:
    """Raise, and return, an insight for each watch that this new or changed record sets off."""
    raised = []
    terms: set[str] | None = None
    for watch in _all(ctx):
        if document.time < watch.created:
            continue
        if watch.entity and watch.entity in (document.id, document.parent):
            cause = "its entity changed"
        else:
            terms = content_terms(text) if terms is None else terms
            wanted = subject_terms(watch.condition)
            if not wanted or not wanted <= terms or watch.project not in (GLOBAL, *document.projects):
                continue
            cause = f"a new {document.kind} matches"
        record = document.parent if document.kind == "observation" else document.id
        with ctx.db.write():
            raised.append(_raise(ctx, watch, watch.project or document.projects[0], record, cause))
    return raised


def read_ahead(ctx: Context) -> None:
    """Announce that this write will ask for `alerts`."""
    ctx.db.read_ahead(_ALL)


def edge_alerts(ctx: Context, edge: Edge) -> list[Insight]:
    """The same for an edge, which changes both of its ends."""
    return [
        _raise(ctx, watch, watch.project, watch.entity, "its entity has a new relationship")
        for watch in _all(ctx)
        if watch.entity in (edge.source, edge.target) and edge.created >= watch.created
    ]


def _all(ctx: Context) -> list[Watch]:
    return [Watch(*row) for row in ctx.db.all(_ALL)]


def _raise(ctx: Context, watch: Watch, project: str, record: str, cause: str) -> Insight:
    # One open alert a watch, naming the latest record; after a dismissal the next record raises another.
    turn = 0
    while ctx.db.value(
        "SELECT dismissed FROM insights WHERE id = :id", id=(alert_id := derived_id("alert", watch.id, project, turn))
    ):
        turn += 1
    content = f'[risk] Watch "{gate.clip(watch.condition, 200)}" fired: {cause} [{record}]'
    alert = Insight(alert_id, "risk", "W", project, content, [watch.id, record], "watch", clock.now())
    ctx.db.insert("insights", alert._asdict(), replace_on="id")
    return alert
