"""Asking the memory."""

from typing import Annotated, get_args

from hardwon import kinds
from hardwon.delivery import task_briefing
from hardwon.knowledge import recall, shapes, statistics
from hardwon.lessons import relevant
from hardwon.model import limits
from hardwon.model.errors import InvalidInput
from hardwon.model.records import Json
from hardwon.operations.arguments import Arg
from hardwon.operations.codec import encode
from hardwon.operations.declare import ENTITY_NAMES, Count, EntityCode, LongText, Project, Task, TaskId, resource, tool
from hardwon.store import graph, projects, traces
from hardwon.store.context import Context, around
from hardwon.store.database import to_json
from hardwon.store.search.query import search
from hardwon.store.search.semantic import embedding

_CONTEXT_ITEMS = 5


@tool("memory", "core", read_only=True, encode=encode)
def mem_recall(
    ctx: Context,
    q: Annotated[str, Arg("keywords", synonyms=("query",), least=0, most=limits.TEXT)],
    n: Count = 10,
    t: Annotated[str, Arg("record type", synonyms=("type",), most=limits.NAME)] = "",
    j: Project = "",
) -> Json:
    """Search all projects' saved fixes, lessons and notes by keyword. Use for an error that you cannot solve.

    It covers all projects, or with `j` that one and what is global. `t` is an entity type or a `tbl` value. A lower
    `rank` is better. `mem_get_entity` takes any hit's id, and gives the whole text. A `note` says when search by
    meaning was set up but could not be used.
    """
    found = recall.find(ctx, q, projects.anywhere(ctx, j), _record_type(t), n)
    note = embedding.notice(ctx)
    return {"n": len(found), "r": found} | ({"note": note} if note else {})


@tool("memory", "core", read_only=True, encode=encode)
def mem_get_briefing(ctx: Context, d: Task, j: Project = "", tid: TaskId = "") -> Json:
    """Without hooks, call before a task: the user's instructions, working commands and relevant lessons.

    `pat`, `cor`, `anti`, `habits` and `fixes` hold the relevant lessons, best first, within `task_briefing_chars`.
    `hist` counts similar earlier tasks, the share of those ended that succeeded, and all of the project's tasks.
    With `tid`, or while a task of the same description is open, that task's outcome will count for these lessons.
    """
    trace = traces.require(ctx, tid) if tid.strip() else None
    project = trace.project if trace and not j.strip() else projects.for_read(ctx, j)
    return task_briefing.for_task(ctx, d, project, trace)


@tool("memory", read_only=True, encode=encode)
def mem_get_context(ctx: Context, topic: LongText, j: Project = "") -> Json:
    """List the saved entities and lessons about one topic. For past conversations, use ask."""
    project = projects.for_read(ctx, j)
    scope = around(project)
    named = search(ctx, topic, scope, kinds=["entity", "observation"], limit=4 * _CONTEXT_ITEMS, by_meaning=True)
    entity_ids = list(dict.fromkeys(hit.record for hit in named))[:_CONTEXT_ITEMS]
    entities = filter(None, (graph.get(ctx, entity_id) for entity_id in entity_ids))
    similar = relevant.similar_tasks(ctx, topic, project)
    found = relevant.lessons_for(ctx, topic, project, kinds.names(), similar, by_meaning=True)
    sections = task_briefing.within_budget(found, ctx.settings.task_briefing_chars)
    return {
        "topic": topic,
        "ent": [{"id": entity.id, "t": entity.type, "nm": entity.name} for entity in entities],
        **{name: items[:_CONTEXT_ITEMS] for name, items in sections.items()},
    }


@resource("memory://stats", "memory")
def memory_stats(ctx: Context) -> str:
    """How many entities, lessons and tasks the memory holds."""
    return to_json(statistics.overview(ctx))


def _record_type(given: str) -> str:
    tables = sorted(set(shapes.TABLES.values()))
    known = {"": ""} | dict(ENTITY_NAMES) | {name.lower(): name for name in (*get_args(EntityCode), *tables)}
    if (word := given.strip().lower()) in known or word in shapes.TABLES:
        return known.get(word, shapes.TABLES.get(word, ""))
    codes = ", ".join(f"{code} ({name})" for name, code in ENTITY_NAMES)
    raise InvalidInput(f"t must be one of {codes}, or one of {', '.join(tables)}; got {given!r}.")
