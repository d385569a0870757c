"""Finding a record of any kind by its id."""

from hardwon.model.errors import NotFound
from hardwon.model.lessons import Lesson
from hardwon.model.passages import Passage
from hardwon.model.records import GLOBAL, Edge, Entity, Insight, Observation, Step, Trace, Watch, WikiPage
from hardwon.store import graph, insights, lessons, passages, traces, watches, wiki
from hardwon.store.context import Context

Record = Entity | Lesson | Trace | Step | Observation | WikiPage | Insight | Watch | Edge | Passage


def find(ctx: Context, reference: str) -> Record | None:
    """`reference` is an id, or a habit's key."""
    getters = (
        graph.get,
        lessons.named,
        traces.get,
        traces.get_step,
        graph.get_observation,
        wiki.get,
        insights.get,
        watches.get,
        _visible_edge,
        passages.get,
    )
    return next(filter(None, (get(ctx, reference.strip()) for get in getters)), None)


def require(ctx: Context, reference: str, argument: str = "id") -> Record:
    if record := find(ctx, reference):
        return record
    raise NotFound(f"{argument}: nothing has the id {reference!r}. Give an id that a tool returned, or a habit's key.")


def projects_of(ctx: Context, record: Record) -> list[str]:
    """The projects whose memory changes with this record."""
    match record:
        case Lesson():
            return record.projects
        case Step(trace=owner) | Observation(entity=owner) | Edge(source=owner):
            parent = find(ctx, owner)
            return projects_of(ctx, parent) if parent else [GLOBAL]
    return [record.project]


def require_writable(ctx: Context, record: Record) -> None:
    if ctx.allowed is not None:
        for project in projects_of(ctx, record):
            ctx.require_writable(project)


def visible_edges(ctx: Context, record_id: str) -> list[Edge]:
    return [edge for edge in graph.edges(ctx, record_id) if _is_visible(ctx, edge)]


def _visible_edge(ctx: Context, edge_id: str) -> Edge | None:
    edge = graph.get_edge(ctx, edge_id)
    return edge if edge and _is_visible(ctx, edge) else None


def _is_visible(ctx: Context, edge: Edge) -> bool:
    return ctx.allowed is None or bool(find(ctx, edge.source) and find(ctx, edge.target))
