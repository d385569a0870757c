"""The knowledge graph."""

import re
from typing import Annotated

from hardwon.knowledge import views
from hardwon.knowledge.shapes import Moment
from hardwon.model import clock, limits
from hardwon.model.errors import InvalidInput
from hardwon.model.lessons import Lesson
from hardwon.model.records import Entity, Json, Trace
from hardwon.operations.arguments import Arg
from hardwon.operations.codec import encode
from hardwon.operations.declare import (
    ENTITY_NAMES,
    RELATION_NAMES,
    Count,
    EntityCode,
    Id,
    Name,
    Project,
    RelationCode,
    tool,
)
from hardwon.store import graph, projects, records, watches
from hardwon.store.context import Context

_TYPE = Arg(synonyms=("type",), spellings=ENTITY_NAMES)
_RELATION = Arg(spellings=RELATION_NAMES)
_UNITS = {"m": clock.MINUTE, "h": clock.HOUR, "d": clock.DAY, "w": 7 * clock.DAY, "y": 365 * clock.DAY}
_UNITS |= {"min": clock.MINUTE, "mo": 30 * clock.DAY, "M": 30 * clock.DAY}


@tool("memory")
def mem_store_entity(
    ctx: Context,
    t: Annotated[EntityCode, _TYPE._replace(doc="T task, P pattern, E error, S solution, J project, C code, R person")],
    nm: Annotated[str, Arg("name", synonyms=("name",))],
    d: Annotated[str, Arg("description", synonyms=("description",))] = "",
    j: Project = "",
    obs: Annotated[list[str] | None, Arg("facts", synonyms=("observations",))] = None,
    tags: Annotated[list[Name] | None, Arg(synonyms=("ta",))] = None,
) -> Json:
    """Save an entity: a named thing, such as a service or a person, with facts about it. The same name again adds to
    it.

    An entity of the same type, name and project gains the new observations and tags, and a new description.
    """
    project, now = projects.for_write(ctx, j), clock.now()

    def store() -> Entity:
        with ctx.db.write(project=project):
            entity = graph.merge(ctx, Entity("", t, nm, project, d, {}, tags or [], now, now))
            for content in filter(str.strip, obs or []):
                graph.observe(ctx, entity, content)
        return entity

    return {"id": ctx.db.side_by_side(store).id, "ok": True}


@tool("memory")
def mem_add_relationship(
    ctx: Context,
    src: Annotated[str, Arg("source id", synonyms=("source",), most=limits.NAME)],
    tgt: Annotated[str, Arg("target id", synonyms=("target",), most=limits.NAME)],
    rel: Annotated[RelationCode, _RELATION._replace(doc=", ".join(f"{code} {name}" for name, code in RELATION_NAMES))],
) -> Json:
    """Link two entities, lessons or tasks by their ids.

    The same link again returns the first one's id.
    """
    with ctx.db.write():
        source, target = _end(ctx, src, "src"), _end(ctx, tgt, "tgt")
        records.require_writable(ctx, source)
        return {"id": graph.link(ctx, source.id, rel, target.id).id, "ok": True}


@tool("memory", read_only=True, encode=encode)
def mem_query_graph(
    ctx: Context,
    t: Annotated[EntityCode | None, _TYPE._replace(doc="type, as in mem_store_entity")] = None,
    rel: Annotated[RelationCode | None, _RELATION._replace(doc="link, as in mem_add_relationship")] = None,
    j: Project = "",
    since: Annotated[str, Arg("An age such as 7d, or an ISO date", most=limits.NAME)] = "",
    n: Count = 20,
) -> Json:
    """List saved entities by type, link, project or age. t=W lists watches.

    `since` is an ISO date or time, or an age as the compact codec writes it: digits and `m` (minutes), `h`, `d`, `w`,
    `mo` (also `M`) or `y`.
    """
    scope, start = projects.only(ctx, j), _start_of(since)
    rows = list(graph.nodes(ctx, scope, type=t or "", relation=rel or "", since=start, limit=n))
    if t == "W" and not rel:
        watched = (watch for watch in watches.every(ctx) if scope is None or watch.project in scope)
        rows = [(watch.id, "W", watch.condition, watch.created) for watch in watched if watch.created >= start] + rows
    found = [{"id": row[0], "t": row[1], "nm": row[2], "ts": Moment(row[3])} for row in rows[:n]]
    return {"n": len(found), "r": found}


@tool("memory", read_only=True, encode=encode)
def mem_get_entity(ctx: Context, id: Id) -> Json:
    """Show an entity, lesson or task in full by its id, as JSON with its links.

    `at` is the exact time of creation. An unknown id answers `{"error": "Entity not found", "id": …}` as a result.
    """
    record = records.find(ctx, id)
    return views.as_entity(ctx, record) if record else {"error": "Entity not found", "id": id}


def _end(ctx: Context, reference: str, argument: str) -> Entity | Lesson | Trace:
    record = records.require(ctx, reference, argument)
    if not isinstance(record, Entity | Lesson | Trace):
        raise InvalidInput(
            f"{argument} must be the id of an entity, a lesson or a task; {reference!r} is none of these."
        )
    return record


def _start_of(since: str) -> int:
    since = since.strip().replace("just now", "1m")
    if not since:
        return 0
    if (age := re.fullmatch(r"([0-9]{1,6}) ?(\w+)", since)) and age[2] in _UNITS:
        return clock.now() - int(age[1]) * _UNITS[age[2]]
    try:
        return clock.parse(since)
    except (ValueError, OverflowError):
        raise InvalidInput(
            f"since must be an age such as 30m, 12h, 7d, 2w, 3mo or 1y, or an ISO date; got {since!r}."
        ) from None
