"""The analysis that raises insights unasked: staleness, drift, risk and opportunity.

It runs at most once per interval, and in one process at a time.
"""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

from hardwon import kinds
from hardwon.model import clock
from hardwon.model.ids import derived_id
from hardwon.model.lessons import DISCREDITED, Lesson
from hardwon.model.records import GLOBAL, Insight, InsightType, Severity
from hardwon.model.text import counted, one_line
from hardwon.parsing.tokenizer import content_terms, terms
from hardwon.store import counts, insights, leases, lessons, projects, traces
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
                found = list(detect(whole))
            insights.reconcile(whole, SOURCE, found)
    return ours


def catch_up(ctx: Context) -> None:
    """For a caller who wants current insights: run the analysis, or wait a moment for whoever is running it."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while is_due(ctx) and not run_if_due(ctx) and time.monotonic() < deadline:
        time.sleep(0.02)
    _clear_confirmed(ctx)


def _clear_confirmed(ctx: Context) -> None:
    """Whoever has just confirmed a stale pattern should not be told to do so until the next run."""
    raised = [found for found in insights.active(ctx, None, type="staleness") if found.source == SOURCE]
    patterns = lessons.many(ctx, list({subject for found in raised for subject in found.subjects}))
    current = staleness(ctx, [pattern for pattern in patterns if pattern.state == "active"])
    for insight_id in {found.id for found in raised} - {found.id for found in current}:
        insights.clear(ctx, insight_id)


SOURCE = "analysis"

MOST_STALE = 50
MOST_DOUBTED = 30
ENOUGH = 3
"""Hits, tasks or corrections, before any of them says something."""
DRIFT_TASKS = 10
DRIFT_STEPS = 5
DRIFT_BELOW = 0.15
FAILING_BELOW = 60
SHARED_FROM = 0.25


def detect(ctx: Context) -> Iterator[Insight]:
    names = projects.names(ctx)
    # Only their texts are read, since a server keeps the memory that thousands of whole lessons would take.
    by_project: dict[str, list[str]] = defaultdict(list)
    for project, text in lessons.texts(ctx, kinds.PATTERN.name):
        by_project[project].append(text)
    by_project.pop(GLOBAL, None)
    words = {project: {term for text in own for term in terms(text)} for project, own in by_project.items()}

    yield from _stale(ctx, lessons.longest_unconfirmed(ctx, kinds.PATTERN.name, MOST_STALE))
    yield from _doubted(lessons.lowest_scored(ctx, kinds.PATTERN.name, ENOUGH, MOST_DOUBTED))
    yield from _drifting(ctx, names, by_project, words)
    yield from _often_corrected(ctx, names)
    yield from _by_outcomes(ctx, names, by_project)
    yield from _transferable(names, by_project, words)


def staleness(ctx: Context, patterns: list[Lesson]) -> list[Insight]:
    return [*_stale(ctx, patterns), *_doubted(patterns)]


def _insight(
    kind: InsightType, severity: Severity, project: str, cause: object, message: str, subjects: Sequence[str] = ()
) -> Insight:
    """`cause` leaves out counts and ages, so that the insight stays the same one as they change."""
    insight_id = derived_id("insight", kind, project, cause)
    return Insight(insight_id, kind, severity, project, f"[{kind}] {message}", list(subjects), SOURCE)


def _stale(ctx: Context, patterns: list[Lesson]) -> Iterator[Insight]:
    before = clock.now() - ctx.settings.staleness_days * clock.DAY
    stale = sorted((pattern for pattern in patterns if pattern.last_seen < before), key=lambda p: p.last_seen)
    for pattern in stale[:MOST_STALE]:
        days = counted((clock.now() - pattern.last_seen) // clock.DAY, "day")
        message = f'"{one_line(pattern.text, 60)}" has not been confirmed for {days}. [pattern:{pattern.id}]'
        yield _insight("staleness", "W", pattern.project, (pattern.id, pattern.last_seen), message, [pattern.id])


def _doubted(patterns: list[Lesson]) -> Iterator[Insight]:
    doubted = sorted((p for p in patterns if p.hits >= ENOUGH and p.score < DISCREDITED), key=lambda p: p.score)
    for pattern in doubted[:MOST_DOUBTED]:
        message = (
            f'"{one_line(pattern.text, 60)}" has a confidence of only {pattern.score}% after {pattern.hits} uses.'
            f" [pattern:{pattern.id}]"
        )
        yield _insight("staleness", "W", pattern.project, (pattern.id, "doubted"), message, [pattern.id])


def _drifting(
    ctx: Context, names: dict[str, str], by_project: dict[str, list[str]], words: dict[str, set[str]]
) -> Iterator[Insight]:
    work: dict[str, list[str]] = defaultdict(list)
    for trace in traces.last_ended(ctx, DRIFT_TASKS):
        done_there = traces.last_steps(ctx, trace.id, 200)
        work[trace.project] += [f"{step.action[:200]} {step.tool}" for step in done_there]
    for project, steps in work.items():
        if len(steps) < DRIFT_STEPS or not words.get(project):
            continue
        # The share of the smaller set: real work has so many more words than its patterns that Jaccard is always low.
        done = content_terms(" ".join(steps))
        overlap = len(done & words[project]) / max(min(len(done), len(words[project])), 1)
        if overlap < DRIFT_BELOW:
            message = (
                f"Recent work in {names.get(project)} shares only {overlap:.0%} of its words with the project's"
                f" {counted(len(by_project[project]), 'pattern')}. Check that they still apply."
            )
            yield _insight("drift", "W", project, "patterns", message)


def _often_corrected(ctx: Context, names: dict[str, str]) -> Iterator[Insight]:
    totals: dict[str, int] = defaultdict(int)
    for project, trace_id, count in counts.corrections_by_trace(ctx):
        totals[project] += count
        if count >= ENOUGH:
            message = f"Task {trace_id} needed {count} corrections. Draw a lesson from it."
            yield _insight("risk", "W", project, trace_id, message, [trace_id])
    for project, count in totals.items():
        if project and count >= ENOUGH:
            message = f"{names.get(project)} has needed {count} corrections. Look for a common cause."
            yield _insight("risk", "W", project, "corrections", message)


def _by_outcomes(ctx: Context, names: dict[str, str], by_project: dict[str, list[str]]) -> Iterator[Insight]:
    for project, ended, succeeded in counts.outcomes_by_project(ctx):
        if ended >= ENOUGH and 100 * succeeded < FAILING_BELOW * ended:
            message = f"In {names.get(project)}, {1 - succeeded / ended:.0%} of {ended} ended tasks did not succeed."
            yield _insight("risk", "E", project, "failures", message)
        if succeeded >= ENOUGH and project not in by_project:
            message = f"{names.get(project)} has {succeeded} completed tasks and no patterns. Save what they taught."
            yield _insight("opportunity", "I", project, "no patterns", message)


def _transferable(
    names: dict[str, str], by_project: dict[str, list[str]], words: dict[str, set[str]]
) -> Iterator[Insight]:
    seasoned = sorted(project for project, own in by_project.items() if len(own) >= 2 and words[project])
    for one, other in combinations(seasoned, 2):
        shared = words[one] & words[other]
        if (overlap := len(shared) / len(words[one] | words[other])) >= SHARED_FROM:
            written = (word.strip(".,:;") for text in by_project[one] for word in text.lower().split())
            examples = list(dict.fromkeys(word for word in written if content_terms(word) & shared))[:5]
            message = (
                f"The patterns of {names.get(one)} and {names.get(other)} overlap by {overlap:.0%}"
                f" ({', '.join(examples)}). Some may serve both."
            )
            yield _insight("opportunity", "I", one, other, message)
