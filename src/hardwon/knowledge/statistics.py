"""Counts over the store."""

from collections import Counter

from hardwon import kinds
from hardwon.model.records import Json
from hardwon.store import counts, graph, lessons, projects
from hardwon.store.context import Context


def overview(ctx: Context) -> Json:
    """The content of `memory://stats`."""
    with ctx.db.snapshot():
        return {"entities": graph.counts(ctx), "patterns": _patterns(ctx), "traces": of_traces(ctx)}


def _patterns(ctx: Context) -> Json:
    patterns, labels = lessons.select(ctx, None, kinds=[kinds.PATTERN.name]), projects.labels(ctx)
    return {
        "total": len(patterns),
        "avgConfidence": _ratio(sum(pattern.score for pattern in patterns), len(patterns)),
        "totalHits": sum(pattern.hits for pattern in patterns),
        "byProject": dict(Counter(labels.get(pattern.project) or "(none)" for pattern in patterns)),
    }


def of_traces(ctx: Context) -> Json:
    groups = counts.trace_groups(ctx)
    ended: Counter[str] = Counter()
    for group in groups:
        ended[group.kind if group.kind == "conversation" else group.outcome] += group.traces
    return {
        "total": ended.total(),
        "active": ended[""],
        "completed": ended["success"],
        "partial": ended["partial"],
        "failed": ended["failure"],
        "conversations": ended["conversation"],
        "successRate": round(_ratio(100 * ended["success"], ended["success"] + ended["partial"] + ended["failure"])),
        "avgStepsPerTrace": _ratio(sum(group.steps for group in groups), sum(group.with_steps for group in groups)),
    }


def _ratio(part: int, whole: int) -> float:
    return round(part / whole, 2) if whole else 0
