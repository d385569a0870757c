"""Fixes that have stopped being true. One is first withheld, which new evidence can undo, and then retired."""

import os
from contextlib import suppress

from hardwon import kinds
from hardwon.lessons import evidence
from hardwon.model import clock
from hardwon.model.errors import InvalidInput
from hardwon.model.files import read_text
from hardwon.model.lessons import TRUSTED, Entry, Lesson, withholding
from hardwon.model.records import Json, Step, Trace
from hardwon.store import ledger
from hardwon.store.context import Context

KEEPS_FAILING = "it keeps failing"
HAS_GONE = "its script or file has gone"
MISLED = "it was said to have misled"
NOW_PASSES = "the command that failed now passes"

FAILURES_TO_WITHHOLD = 2
DOUBTS_TO_RETIRE = 3
WITHHELD_FOR = 14 * clock.DAY
_INSTALLED = ("venv", "node_modules", "vendor")
"""The endings of the folders that a set-up fills, which a new checkout lacks."""


def doubt(ctx: Context, trace: Trace, lesson: Lesson, reason: str, step: Step | None = None) -> Lesson:
    """Record a reason to doubt a fix, and withhold or retire it if there have been enough.

    Doubts count once in a trace, and only since the fix last worked.
    """
    # Only a fix that was followed and failed is refuted; the other doubts cost it no points.
    new = (
        evidence.entry("refuted", trace, step)
        if reason == KEEPS_FAILING
        else evidence.entry("decayed", trace, step, reason)
    )
    doubted = {trace.id}
    for entry in reversed(ledger.entries(ctx, lesson.id, ("verified", "helped", "approved", "refuted", "decayed"))):
        if entry.kind == new.kind and entry.note == new.note:
            doubted.add(entry.trace)
        elif entry.kind not in ("refuted", "decayed"):
            break
    if not lesson.doubt and (reason != KEEPS_FAILING or len(doubted) >= FAILURES_TO_WITHHOLD):
        new = new._replace(content=withholding(reason, clock.now()))
    lesson = ledger.append(ctx, lesson, new)
    return retire(ctx, trace, lesson, reason) if len(doubted) >= DOUBTS_TO_RETIRE else lesson


def after_misleading(lesson: Lesson) -> Json | None:
    """Return the content for an entry that says a lesson misled. A mined fix is withheld until it works again."""
    return withholding(MISLED, clock.now()) if kinds.FIX.includes(lesson) and kinds.FIX.detail(lesson).shape else None


def retire(ctx: Context, trace: Trace, lesson: Lesson, reason: str) -> Lesson:
    """Retire a fix and clear its doubts, so that it starts afresh if it is ever brought back."""
    return ledger.append(ctx, lesson, evidence.entry("retired", trace, note=reason)._replace(content=TRUSTED))


def recurred(ctx: Context, trace: Trace, lesson: Lesson, step: Step) -> Lesson:
    """Record that the fix's error came back. That clears NOW_PASSES, and retires a fix that KEEPS_FAILING."""
    entry, reason = evidence.entry("recurred", trace, step), lesson.doubt
    if trace.id in evidence.traces_with(ctx, lesson, ("observed", "recurred")):
        return lesson
    if reason == NOW_PASSES:
        entry = entry._replace(content=TRUSTED | {"occasional": True})
    lesson = ledger.append(ctx, lesson, entry)
    return retire(ctx, trace, lesson, reason) if reason == KEEPS_FAILING else lesson


def may_be_said(ctx: Context, trace: Trace, lesson: Lesson) -> bool:
    """Whether a fix may be shown now. Also records that one of its files has gone or is back.

    Nothing is recorded for a trace without an id, which stands for a preview.
    """
    reason, records = lesson.doubt, bool(trace.id)
    if lesson.state != "active":
        return False
    if root := root_of(ctx, trace):
        gone = not all(_is_installed(need) or exists(root, need) for need in kinds.FIX.detail(lesson).needs)
        if gone and records and lesson.project == trace.project:
            doubt(ctx, trace, lesson, HAS_GONE)
        if gone:
            return False
        if reason == HAS_GONE:
            if records:
                ledger.append(ctx, lesson, Entry("decayed", trace.project, note="its file is back", content=TRUSTED))
            return True
    if reason and records and clock.now() - lesson.doubted_since > WITHHELD_FOR:
        retire(ctx, trace, lesson, reason)
    return not reason


def not_installed(ctx: Context, trace: Trace, lesson: Lesson) -> str:
    """Return a file that a fix needs and that only waits for this checkout to be set up, or ""."""
    root, detail = root_of(ctx, trace), kinds.FIX.detail(lesson)
    # A fix of several commands may make what its later ones use.
    needs = [need for need in detail.needs if _is_installed(need) and need in detail.command.partition("&&")[0]]
    return next((need for need in needs if root and not exists(root, need)), "")


def _is_installed(path: str) -> bool:
    return any(folder.endswith(_INSTALLED) for folder in path.split("/")[:-1])


def root_of(ctx: Context, trace: Trace) -> str:
    """Return the trace's folder if the work is going on there now, else ""."""
    here = ctx.place and not ctx.remote and ctx.place.folder == trace.folder
    return trace.folder if here and os.path.isdir(trace.folder) else ""


def exists(root: str, need: str) -> bool:
    """Whether a file or `file#task` is at the root, or up to two folders below, where packages lie."""
    path, _, task = need.partition("#")
    if _holds(os.path.join(root, path), task):
        return True
    import glob

    below = (found for depth in ("*", "*/*") for found in glob.iglob(f"{depth}/{glob.escape(path)}", root_dir=root))
    return any(_holds(os.path.join(root, found), task) for found in below if not found.startswith("node_modules"))


def _holds(path: str, task: str) -> bool:
    if not task or not os.path.isfile(path):
        return os.path.exists(path)
    with suppress(OSError, InvalidInput):
        return task in read_text(path).text
    return True
