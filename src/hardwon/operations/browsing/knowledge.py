"""The wiki and the graph."""

from typing import Literal, NamedTuple

from hardwon import kinds
from hardwon.model.lessons import Lesson
from hardwon.model.passages import Passage
from hardwon.model.records import Entity, Insight, Json, Observation, Step, Trace, Watch, WikiPage
from hardwon.operations.browsing import matching
from hardwon.operations.browsing.common import ROWS, PageNumber, missing, parts_of
from hardwon.operations.declare import ENTITY_NAMES, RELATION_NAMES, Name, operation
from hardwon.parsing import phrases
from hardwon.store import graph, listings, projects, records, wiki
from hardwon.store.context import Context
from hardwon.store.listings import Window
from hardwon.store.records import Record

TYPES = {code: name for name, code in ENTITY_NAMES}
_RELATIONS = {code: name.replace("_", " ") for name, code in RELATION_NAMES}
_NEIGHBOURS = 16


class Node(NamedTuple):
    id: str
    kind: str
    name: str


class Neighbour(NamedTuple):
    node: Node
    relation: str
    direction: Literal["in", "out"]


@operation
def find_knowledge(
    ctx: Context, project: Name = "", q: Name = "", page: PageNumber = 1, wiki_page: PageNumber = 1
) -> Json:
    """The wiki's current pages and the entities, of those that hold every word of `q` or have a fact that does."""
    scope = projects.anywhere(ctx, project)
    found, wanted = [match.id for match in matching.find_notes(ctx, q, scope)], phrases.wanted(q)
    pages = [
        one
        for one in wiki.latest(ctx, scope)
        if not wanted or one.id in found or phrases.holds(f"{one.section} {one.content}", wanted)
    ]
    return {
        "wiki": Window(wiki_page, ROWS).of(pages),
        "entities": listings.of_entities(ctx, scope, Window(page, ROWS), q, found),
    }


@operation
def read_wiki(ctx: Context, id: Name, page: PageNumber = 1, versions_page: PageNumber = 1) -> Json:
    """One version of a page, with the one before it."""
    if not (found := wiki.get(ctx, id)):
        raise missing("wiki page", id)
    versions = wiki.versions(ctx, found)
    return {
        "page": found,
        "text": Window(page, 1).of(parts_of(found.content)),
        "previous": next((other for other in versions if other.version < found.version), None),
        "latest": versions[0],
        "versions": Window(versions_page, ROWS).of(versions),
    }


@operation
def read_node(ctx: Context, id: Name, page: PageNumber = 1, facts_page: PageNumber = 1) -> Json:
    """Any record, and those that an edge joins it to."""
    if not (record := records.find(ctx, id)):
        raise missing("entity", id)
    edges = Window(page, _NEIGHBOURS).of(records.visible_edges(ctx, record.id))
    neighbours = []
    for edge in edges.rows:
        outgoing = edge.source == record.id
        if other := records.find(ctx, edge.target if outgoing else edge.source):
            relation = _RELATIONS.get(edge.relation, edge.relation)
            neighbours.append(Neighbour(_node(other), relation, "out" if outgoing else "in"))
    return {
        "node": _node(record),
        "has_own_page": isinstance(record, Lesson | Trace | Step | WikiPage | Passage),
        "entity": record if isinstance(record, Entity) else None,
        "neighbours": edges.holding(neighbours),
        "facts": Window(facts_page, ROWS).of(graph.observations(ctx, record.id)),
    }


def _node(record: Record) -> Node:
    match record:
        case Entity():
            return Node(record.id, TYPES.get(record.type, record.type), record.name)
        case Lesson():
            return Node(record.id, "lesson", kinds.instruction(record))
        case Trace():
            return Node(record.id, record.kind, record.description)
        case Step(action=name) | WikiPage(section=name) | Watch(condition=name):
            pass
        case Insight(content=name) | Observation(content=name) | Passage(text=name):
            pass
        case _:
            name = record.relation
    return Node(record.id, type(record).__name__.lower().removesuffix("page"), name)
