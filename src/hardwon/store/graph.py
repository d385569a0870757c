"""The knowledge graph: entities, their observations, and edges between any records."""

import json
from collections.abc import Sequence
from typing import Final

from hardwon import kinds
from hardwon.model import clock, limits
from hardwon.model.ids import derived_id
from hardwon.model.records import Edge, Entity, Observation
from hardwon.store import aliases, documents, gate, watches
from hardwon.store.context import IN_SCOPE, Context, Scope, in_scope
from hardwon.store.database import Row
from hardwon.store.search import index

COLUMNS: Final = "id, type, name, project, description, metadata, tags, created, updated"

# An anti-pattern is a lesson that the graph shows as an entity of type E.
_NODES: Final = (
    "(SELECT id, type, name, project, created, updated FROM entities UNION ALL"
    " SELECT id, 'E', text, project, first_seen, last_seen FROM lessons"
    f" WHERE kind = '{kinds.ANTI_PATTERN.name}' AND state = 'active') nodes"
)


def from_row(row: Row) -> Entity:
    return Entity(*row)._replace(metadata=json.loads(row[5]), tags=json.loads(row[6]))


def get(ctx: Context, entity_id: str) -> Entity | None:
    row = ctx.db.one(f"SELECT {COLUMNS} FROM entities WHERE id = :id", id=aliases.resolve(ctx, entity_id))
    return from_row(row) if row and ctx.sees(row[3]) else None


def merge(ctx: Context, entity: Entity) -> Entity:
    """Store an entity, or add to the one of the same type, name and project. An empty id is derived from those."""
    name = gate.clean(entity.name.strip(), limits.PROSE)
    entity = entity._replace(
        id=entity.id or derived_id("entity", entity.type, name, entity.project),
        name=name,
        description=gate.clean(entity.description, limits.PROSE),
        metadata=gate.clean_json(entity.metadata, limits.PROSE),
        tags=list(dict.fromkeys(gate.clean(tag.strip(), limits.NAME) for tag in entity.tags if tag.strip())),
    )
    with ctx.db.write(project=entity.project):
        row = ctx.db.one(
            f"SELECT {COLUMNS} FROM entities WHERE name = :name AND type = :type AND project = :project",
            name=name,
            type=entity.type,
            project=entity.project,
        )
        if row:
            before = from_row(row)
            merged = before._replace(
                description=entity.description or before.description,
                metadata=before.metadata | entity.metadata,
                tags=list(dict.fromkeys(before.tags + entity.tags)),
            )
            if merged == before:
                return before
            entity = merged._replace(updated=max(entity.updated, before.updated))
        ctx.db.insert("entities", entity._asdict(), replace_on="id")
        documents.publish(ctx, documents.of_entity(entity))
    return entity


def observe(ctx: Context, entity: Entity, content: str, *, keep_id: str = "", time: int = 0) -> bool:
    """Returns whether the observation is new."""
    content = gate.clean(content, limits.PROSE)
    with ctx.db.write(project=entity.project):
        last = ctx.db.value("SELECT max(time) FROM observations WHERE entity = :id", id=entity.id) or 0
        seen_id = keep_id or derived_id("observation", entity.id, content)
        seen = Observation(seen_id, entity.id, content, time or max(clock.now(), last + 1))
        if not ctx.db.insert("observations", seen._asdict()):
            return False
        ctx.db.execute("UPDATE entities SET updated = :t WHERE id = :id AND updated < :t", t=seen.time, id=entity.id)
        documents.publish(ctx, documents.of_observation(entity, seen))
    return True


def get_observation(ctx: Context, observation_id: str) -> Observation | None:
    row = ctx.db.one("SELECT id, entity, content, time FROM observations WHERE id = :id", id=observation_id)
    return Observation(*row) if row and get(ctx, row[1]) else None


def observations(ctx: Context, entity_id: str) -> list[Observation]:
    """Newest first."""
    rows = ctx.db.all(
        "SELECT id, entity, content, time FROM observations WHERE entity = :id ORDER BY time DESC, id", id=entity_id
    )
    return [Observation(*row) for row in rows]


def link(ctx: Context, source: str, relation: str, target: str, *, keep_id: str = "", created: int = 0) -> Edge:
    """Add an edge, or return the same one if it is there."""
    edge = Edge(
        keep_id or derived_id("edge", source, relation, target), source, target, relation, created or clock.now()
    )
    with ctx.db.write():
        if not ctx.db.insert("edges", edge._asdict()):
            return next((known for known in edges(ctx, source) if known[1:4] == edge[1:4]), edge)
        for alert in watches.edge_alerts(ctx, edge):
            index.put(ctx, documents.of_insight(alert))
    return edge


def get_edge(ctx: Context, edge_id: str) -> Edge | None:
    edge_id = aliases.resolve(ctx, edge_id)
    row = ctx.db.one("SELECT id, source, target, relation, created FROM edges WHERE id = :id", id=edge_id)
    return Edge(*row) if row else None


def edges(ctx: Context, record_id: str) -> list[Edge]:
    """In both directions, oldest first."""
    rows = ctx.db.all(
        "SELECT id, source, target, relation, created FROM edges WHERE source = :id OR target = :id"
        " ORDER BY created, id",
        id=record_id,
    )
    return [Edge(*row) for row in rows]


def nodes(
    ctx: Context, scope: Scope, *, type: str = "", relation: str = "", since: int = 0, limit: int, offset: int = 0
) -> Sequence[tuple[str, str, str, int]]:
    """Id, type, name and time of creation; last updated first."""
    return ctx.db.all(
        f"SELECT id, type, name, created FROM {_NODES}"
        f" WHERE {IN_SCOPE} AND :type IN ('', type) AND created >= :since"
        " AND (:relation = '' OR EXISTS"
        "  (SELECT 1 FROM edges WHERE relation = :relation AND (source = nodes.id OR target = nodes.id)))"
        " ORDER BY updated DESC, id LIMIT :limit OFFSET :offset",
        type=type,
        relation=relation,
        since=since,
        limit=limit,
        offset=offset,
        **in_scope(ctx.narrow(scope)),
    )


def counts(ctx: Context) -> dict[str, int]:
    """How many entities there are of each type."""
    rows = ctx.db.all(
        f"SELECT type, count(*) FROM {_NODES} WHERE {IN_SCOPE} GROUP BY type ORDER BY type",
        **in_scope(ctx.narrow(None)),
    )
    return dict(rows)
