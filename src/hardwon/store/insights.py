"""Insights. One's id comes from its cause, so it is raised once, cleared with its cause, and stays dismissed."""

import json
from collections.abc import Iterable
from typing import Final

from hardwon.model import clock, limits
from hardwon.model.records import Insight
from hardwon.store import documents, gate, tombstones
from hardwon.store.context import IN_SCOPE, Context, Scope, in_scope
from hardwon.store.database import Row
from hardwon.store.search import index

COLUMNS: Final = "id, type, severity, project, content, subjects, source, created, dismissed, reason"


def from_row(row: Row) -> Insight:
    return Insight(*row)._replace(subjects=json.loads(row[5]))


def get(ctx: Context, insight_id: str) -> Insight | None:
    insight = _stored(ctx, insight_id)
    return insight if insight and ctx.sees(insight.project) else None


def active(ctx: Context, scope: Scope, *, type: str = "", besides: str = "", limit: int = 2**31) -> list[Insight]:
    """Newest first. `besides` is a source to leave out."""
    rows = ctx.db.all(
        f"SELECT {COLUMNS} FROM insights WHERE dismissed = 0 AND {IN_SCOPE}"
        " AND :type IN ('', type) AND (:besides = '' OR source <> :besides) ORDER BY created DESC, id LIMIT :limit",
        type=type,
        besides=besides,
        limit=limit,
        **in_scope(ctx.narrow(scope)),
    )
    return [from_row(row) for row in rows]


def raise_one(ctx: Context, insight: Insight) -> None:
    """Store it, or bring the wording of the one with its id up to date."""
    insight = insight._replace(
        content=gate.clean(insight.content, limits.PROSE),
        reason=gate.clean(insight.reason, limits.PROSE),
        created=insight.created or clock.now(),
    )
    with ctx.db.write():
        if before := _stored(ctx, insight.id):
            insight = insight._replace(created=before.created)
            if before.dismissed or insight == before:
                return
        if not tombstones.forgotten_at(ctx, insight.id):
            _save(ctx, insight)


def reconcile(ctx: Context, source: str, current: Iterable[Insight]) -> None:
    """Make the active insights of `source` exactly these, dismissed ones aside."""
    wanted = {insight.id: insight for insight in current}
    with ctx.db.write():
        raised = ctx.db.column("SELECT id FROM insights WHERE source = :source AND dismissed = 0", source=source)
        for insight_id in set(raised) - set(wanted):
            clear(ctx, insight_id)
        for insight in wanted.values():
            raise_one(ctx, insight)


def clear(ctx: Context, insight_id: str) -> None:
    with ctx.db.write():
        ctx.db.execute("DELETE FROM insights WHERE id = :id", id=insight_id)
        index.drop(ctx, [insight_id])


def dismiss(ctx: Context, insight: Insight, reason: str) -> None:
    reason = gate.clean(reason, limits.PROSE) or insight.reason
    with ctx.db.write():
        _save(ctx, insight._replace(dismissed=insight.dismissed or clock.now(), reason=reason))


def _stored(ctx: Context, insight_id: str) -> Insight | None:
    row = ctx.db.one(f"SELECT {COLUMNS} FROM insights WHERE id = :id", id=insight_id)
    return from_row(row) if row else None


def _save(ctx: Context, insight: Insight) -> None:
    ctx.db.insert("insights", insight._asdict(), replace_on="id")
    if insight.dismissed:
        index.drop(ctx, [insight.id])
    else:
        index.put(ctx, documents.of_insight(insight))


def subjects_from(ctx: Context, source: str) -> list[list[str]]:
    """Return the subjects of each insight that this source raised, dismissed or not."""
    return list(map(json.loads, ctx.db.column("SELECT subjects FROM insights WHERE source = :source", source=source)))
