"""The instinct tools that report figures. None of them changes a lesson."""

from typing import Annotated

from hardwon import kinds
from hardwon.learn.failures import figures
from hardwon.learn.habits import chains
from hardwon.lessons import activity, ageing, records, relevant
from hardwon.model.records import Json
from hardwon.operations.arguments import Arg
from hardwon.operations.declare import Count, Name, tool
from hardwon.operations.tools.instinct_habits import Pattern
from hardwon.store import projects
from hardwon.store.context import Context

Days = Annotated[int, Arg(most=100_000)]

_FIXES_SHOWN = 10
_RECENT_SHOWN = 10
_SUGGESTIONS_SHOWN = 5


@tool("instinct", read_only=True)
def history(ctx: Context, pattern: Pattern, days: Days = 30) -> Json:
    """Show when, and in which projects, one habit was observed.

    Lists each change to the count in the window, oldest first, imports and decay included. An unknown key gives an
    empty list.
    """
    lesson = records.find(ctx, pattern)
    changes = activity.history(ctx, lesson, days) if lesson else []
    return {
        "pattern": lesson.key if lesson and kinds.of(lesson).is_named_by_key else pattern,
        "history": changes,
        "data_points": len(changes),
        "projects": sorted({change["project"] for change in changes} - {""}),
    }


@tool("instinct", read_only=True)
def stats(ctx: Context) -> Json:
    """Count the lessons of all projects by level and category.

    Covers the active lessons of all projects. Each is counted at one level, so `rules` leaves out the `universal`.
    """
    return activity.statistics(ctx)


@tool("instinct", read_only=True)
def trending(ctx: Context, days: Days = 7, limit: Count = 10) -> Json:
    """List the habits that were observed most often in the last few days.

    Each record has `observations`, the number within the window. Imports do not count.
    """
    seen = activity.recently_seen(ctx, None, days)[:limit]
    found = records.as_records(ctx, [lesson for lesson, _ in seen])
    ranked = [record | {"observations": count} for record, (_, count) in zip(found, seen, strict=True)]
    return {"trending": ranked, "count": len(ranked), "days": days}


@tool("instinct", read_only=True)
def effectiveness(ctx: Context, days: Days = 30) -> Json:
    """Report how often suggested habits were observed again, and how often lessons and fixes helped.

    `rate` is `confirmed` over `suggested`, where one later observation confirms one suggestion. That measures
    recurrence alone. `benefit` is `helped` over `helped` plus `failed`, from feedback and from what the hooks saw
    happen; it is null until there is an outcome. `fixes` has the all-time figures of the fixes that were mined.
    """
    fixes = figures.of_fixes(ctx, None)
    return activity.effectiveness(ctx, days) | {
        "days": days,
        "fixes": fixes | {"lessons": fixes["lessons"][:_FIXES_SHOWN]},
    }


@tool("instinct", read_only=True)
def session_summary(ctx: Context, project: Name = "") -> Json:
    """Report the habits observed in the last 24 hours, the best proven ones, and totals. It saves nothing.

    Changes nothing: `consolidation` holds what `consolidate` would do.
    """
    seen = [lesson for lesson, _ in activity.recently_seen(ctx, projects.nearby(ctx, project), days=1)]
    recent = sorted(seen, key=lambda lesson: -lesson.last_seen)[:_RECENT_SHOWN]
    suggested = list(relevant.proven(ctx, project))
    pending = ageing.promotions(ageing.misplaced(ctx)) | {"chains_detected": len(chains.detect(ctx).detected)}
    return {
        "session": {"patterns_last_24h": len(seen), "recent": records.as_records(ctx, recent)},
        "suggestions": {"count": len(suggested), "top": records.as_records(ctx, suggested[:_SUGGESTIONS_SHOWN])},
        "stats": activity.statistics(ctx),
        "consolidation": pending | {"applied": False},
    }
