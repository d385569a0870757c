"""Insights and watches."""

from typing import Annotated

from hardwon.knowledge import analysis, shapes
from hardwon.model import clock
from hardwon.model.errors import InvalidInput, NotFound
from hardwon.model.records import GLOBAL, InsightType, Json
from hardwon.operations.arguments import Arg
from hardwon.operations.codec import encode
from hardwon.operations.declare import Count, Id, Project, resource, tool
from hardwon.store import insights, projects, records, watches
from hardwon.store.context import Context
from hardwon.store.database import to_json


@tool("memory", "core", read_only=True, encode=encode)
def mem_get_insights(
    ctx: Context, t: Annotated[InsightType | None, Arg(synonyms=("type",))] = None, n: Count = 10, j: Project = ""
) -> Json:
    """List insights: warnings such as contradicting lessons. Call if a result's has_insights or needs_proactive is
    true.

    Newest first, for all projects unless `j` is given. If an analysis is due, it runs first.
    """
    scope = projects.anywhere(ctx, j)
    analysis.catch_up(ctx)
    active = insights.active(ctx, scope, type=t or "", limit=n)
    return {"n": len(active), "r": [shapes.insight(item) | {"ts": shapes.Moment(item.created)} for item in active]}


@tool("memory", "core")
def mem_dismiss_insight(ctx: Context, id: Id, reason: str = "") -> Json:
    """Dismiss a wrong or settled insight for good.

    The same cause does not raise it again. `mem_get_entity` shows the reason.
    """
    with ctx.db.write():
        insight = insights.get(ctx, id.strip())
        if not insight:
            raise NotFound(f"id: no insight has the id {id!r}. Give one from mem_get_insights.")
        ctx.require_writable(insight.project)
        insights.dismiss(ctx, insight, reason)
    return {"ok": True, "id": insight.id}


@tool("memory")
def mem_set_watch(
    ctx: Context, condition: Annotated[str, Arg("The words to watch for")], entity_id: Id = "", j: Project = ""
) -> Json:
    """Set a watch: mem_get_insights will report when an entity changes, or when a new record has certain words.

    A watch sees all projects unless `j` is given. `mem_query_graph` with `t` = `W` lists watches, and `forget`
    removes one.
    """
    with ctx.db.write():
        entity = records.require(ctx, entity_id, "entity_id").id if entity_id.strip() else ""
        if not entity and not watches.subject_terms(condition):
            raise InvalidInput("condition must hold a word to watch for, or entity_id must be given.")
        watch = watches.add(ctx, condition, entity, projects.for_write(ctx, j, fallback=GLOBAL))
    return {"ok": True, "id": watch.id}


@resource("memory://insights/active", "memory")
def active_insights(ctx: Context) -> str:
    """Warnings about the memory, such as contradicting lessons, newest first."""
    return to_json(
        [
            {
                "id": item.id,
                "type": item.type,
                "severity": item.severity,
                "content": item.content,
                "entity_ids": "|".join(item.subjects),
                "active": 1,
                "created_at": clock.iso(item.created),
            }
            for item in insights.active(ctx, None)
        ]
    )
