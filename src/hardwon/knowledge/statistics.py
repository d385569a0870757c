"""Counts over the store."""

from collections import Counter

from hardwon.model.records import Json
from hardwon.store import graph, lessons, projects
from hardwon.store.context import IN_SCOPE, Context, in_scope


def overview(ctx: Context) -> Json:
    """The content of `memory://stats`."""
    with ctx.db.snapshot():
        return {"entities": graph.counts(ctx), "patterns": _patterns(ctx), "traces": of_traces(ctx)}


def _patterns(ctx: Context) -> Json:
    patterns, labels = lessons.select(ctx, None, kinds=["pattern"]), projects.labels(ctx)
    return {
        "total": len(patterns),
        "avgConfidence": _ratio(sum(pattern.score for pattern in patterns), len(patterns)),
        "totalHits": sum(pattern.hits for pattern in patterns),
        "byProject": dict(Counter(labels.get(pattern.project) or "(none)" for pattern in patterns)),
    }


def of_traces(ctx: Context) -> Json:
    rows = ctx.db.all(
        "SELECT kind, outcome, count(*), count(CASE WHEN step_count > 0 THEN 1 END), sum(step_count) FROM traces"
        f" WHERE {IN_SCOPE} GROUP BY kind, outcome",
        **in_scope(ctx.narrow(None)),
    )
    counts: Counter[str] = Counter()
    for kind, outcome, number, _, _ in rows:
        counts[kind if kind == "conversation" else outcome] += number
    return {
        "total": counts.total(),
        "active": counts[""],
        "completed": counts["success"],
        "partial": counts["partial"],
        "failed": counts["failure"],
        "conversations": counts["conversation"],
        "successRate": round(
            _ratio(100 * counts["success"], counts["success"] + counts["partial"] + counts["failure"])
        ),
        "avgStepsPerTrace": _ratio(sum(int(row[4]) for row in rows), sum(row[3] for row in rows)),
    }


def _ratio(part: int, whole: int) -> float:
    return round(part / whole, 2) if whole else 0
