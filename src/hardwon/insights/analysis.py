"""When the analysis runs: at most once per interval, and in one process at a time."""

import time

from hardwon.insights import detectors
from hardwon.model import clock
from hardwon.store import insights, leases, lessons
from hardwon.store.context import Context

_LEASE = "analysis"
_PATIENCE_SECONDS = 3


def is_due(ctx: Context) -> bool:
    return leases.is_due(ctx, _LEASE, ctx.settings.analysis_minutes * clock.MINUTE)


def run_if_due(ctx: Context) -> bool:
    """Returns whether this call ran it."""
    with leases.lease(ctx, _LEASE, every=ctx.settings.analysis_minutes * clock.MINUTE) as ours:
        if ours:
            whole = ctx._replace(allowed=None)
            with ctx.db.snapshot():
                found = list(detectors.detect(whole))
            insights.reconcile(whole, detectors.SOURCE, found)
    return ours


def catch_up(ctx: Context) -> None:
    """For a caller who wants current insights: run the analysis, or wait a moment for whoever is running it."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while is_due(ctx) and not run_if_due(ctx) and time.monotonic() < deadline:
        time.sleep(0.02)
    _clear_confirmed(ctx)


def _clear_confirmed(ctx: Context) -> None:
    """Whoever has just confirmed a stale pattern should not be told to do so until the next run."""
    raised = [found for found in insights.active(ctx, None, type="staleness") if found.source == detectors.SOURCE]
    patterns = lessons.many(ctx, list({subject for found in raised for subject in found.subjects}))
    current = detectors.staleness(ctx, [pattern for pattern in patterns if pattern.state == "active"])
    for insight_id in {found.id for found in raised} - {found.id for found in current}:
        insights.clear(ctx, insight_id)
