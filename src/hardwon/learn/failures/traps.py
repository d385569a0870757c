"""Traps: the errors that a new conversation in this project is likely to meet."""

from collections.abc import Iterator
from itertools import islice

from hardwon import kinds
from hardwon.learn.failures import staleness
from hardwon.lessons import evidence
from hardwon.model.lessons import Lesson
from hardwon.model.records import Trace
from hardwon.store import fixes
from hardwon.store.context import Context

TRACES_TO_BRIEF = 2
PATIENCE = 3
"""A trap met in n traces keeps its line through PATIENCE * n * n traces without it."""
MOST_TRAPS = 5
_CANDIDATES = 30


def likely(ctx: Context, trace: Trace) -> list[Lesson]:
    """Return the best fix for each error that was met in enough traces, the most often met first."""
    return list(islice(_current(ctx, trace), MOST_TRAPS))


def _current(ctx: Context, trace: Trace) -> Iterator[Lesson]:
    covered: set[str] = set()
    for lesson, failed_in in fixes.most_often_met(ctx, trace.project, TRACES_TO_BRIEF, _CANDIDATES):
        detail = kinds.FIX.detail(lesson)
        error, command = lesson.key.partition(":")[0], detail.command
        # An edit is a pointer to follow when the error comes, and no use as a warning.
        is_advice = detail.shape != "edit" and bool(command or lesson.confidence >= TRACES_TO_BRIEF)
        if error in covered or command in covered or not is_advice or not staleness.may_be_said(ctx, trace, lesson):
            continue
        if _is_portable(lesson) and _is_current(ctx, lesson, failed_in):
            covered |= {error, command or error}
            yield lesson


def _is_portable(lesson: Lesson) -> bool:
    """Whether a fix holds in any checkout. One that an earlier version learned may name a worktree."""
    return not any(mark in lesson.text for mark in ("/Users/", "/home/", "worktrees/"))


def _is_current(ctx: Context, lesson: Lesson, failed_in: int) -> bool:
    """Whether a trap was met recently enough. Dropping one also tests whether its warning is still needed."""
    times_met = max(failed_in, len(evidence.traces_with(ctx, lesson, evidence.MET)))
    patience = PATIENCE * times_met**2
    quiet = fixes.count_traces_since(ctx, lesson, (*evidence.MET, "imported", "approved"), patience + 1)
    return times_met >= TRACES_TO_BRIEF and quiet <= patience
