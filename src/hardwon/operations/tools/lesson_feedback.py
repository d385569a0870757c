"""Telling the memory that it was right, wrong, or should not know."""

from typing import Annotated

from hardwon.learn.failures import staleness
from hardwon.lessons import erasing
from hardwon.loops import lifecycle
from hardwon.model.lessons import Entry, Lesson
from hardwon.model.records import Json
from hardwon.operations.arguments import Arg
from hardwon.operations.declare import tool
from hardwon.store import forgetting, ledger, lessons, projects, records
from hardwon.store.context import Context

Reference = Annotated[str, Arg("or a habit's key", synonyms=("pattern",))]


@tool("memory", "instinct", "core")
def feedback(ctx: Context, id: Reference, helpful: bool, note: str = "") -> Json:
    """Report that a lesson or hint helped or misled, by the id shown with it.

    It counts as one outcome towards the lesson's confidence `c`, and leaves its count as it is.
    """
    with ctx.db.write():
        lesson = lessons.require(ctx, id)
        records.require_writable(ctx, lesson)
        project = projects.for_write(ctx, fallback=None if ctx.place else lesson.projects[0])
        doubt = None if helpful else staleness.after_misleading(lesson)
        lesson = ledger.append(ctx, lesson, Entry("outcome", project, 100 * helpful, note=note, content=doubt))
    return {"ok": True, "id": lesson.id, "c": lesson.score}


@tool("memory", "instinct", "core", destructive=True)
def forget(ctx: Context, id: Reference) -> Json:
    """Erase a lesson, instruction, task, entity or watch for good, when the user asks.

    Its text, evidence and index entries go. No import, sync or miner brings it back. Stating it again starts it afresh,
    held for review if it was the user who had it forgotten. A lesson that the user approved, edited or retired is
    erased only by them.
    """
    record = records.require(ctx, id)
    records.require_writable(ctx, record)
    if isinstance(record, Lesson):
        erasing.forget(ctx, record)
    else:
        lifecycle.erase_notes(ctx, record)
        forgetting.forget(ctx, record)
    forgetting.scrub(ctx)
    kind = record.kind if isinstance(record, Lesson) else type(record).__name__.lower()
    return {"ok": True, "id": record.id, "forgotten": kind}
