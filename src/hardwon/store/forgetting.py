"""The one deletion. It erases a record with all that hangs on it, and leaves a tombstone of id and time."""

from typing import LiteralString

from hardwon.model import clock
from hardwon.model.ids import derived_id
from hardwon.model.lessons import SOURCES, Entry, Lesson, Origin
from hardwon.model.passages import Passage
from hardwon.model.records import GLOBAL, Edge, Entity, Insight, Observation, Step, Trace, Watch, WikiPage
from hardwon.store import aliases, insights, ledger, lessons, notices, passages, records, told, tombstones, traces, wiki
from hardwon.store.context import Context
from hardwon.store.database import Locks
from hardwon.store.records import Record
from hardwon.store.search import index

_QUOTED_CHARS = 60
_TABLES: dict[type, LiteralString] = {
    Lesson: "lessons",
    Trace: "traces",
    Step: "steps",
    Entity: "entities",
    Observation: "observations",
    Edge: "edges",
    WikiPage: "wiki_pages",
    Insight: "insights",
    Watch: "watches",
    Passage: "passages",
}


def forget(ctx: Context, record: Record) -> None:
    """Follow it with `scrub`, once the transaction has ended."""
    with ctx.db.write():
        # Later than all of its evidence, whatever the clocks that wrote it said.
        last = ctx.db.value("SELECT max(time) FROM evidence WHERE lesson = :id", id=record.id) or 0
        for erased in erase(ctx, record):
            tombstones.leave(ctx, erased, max(clock.now(), last))


def apply_tombstone(ctx: Context, record_id: str, time: int) -> bool:
    """Take in a tombstone from another store. Returns whether anything was erased."""
    with ctx.db.write():
        if not tombstones.leave(ctx, record_id, time) or not (record := records.find(ctx, record_id)):
            return False
        if isinstance(record, Entity) and record.updated > time:
            return False
        if isinstance(record, Lesson) and is_spared(ctx, record, "imported", time):
            return False
        afresh = ledger.surviving(ledger.entries(ctx, record.id), time)
        for erased in erase(ctx, record):
            tombstones.leave(ctx, erased, time)
        if afresh and isinstance(record, Lesson):
            ledger.record(ctx, record.identity, *afresh)
    return True


def is_spared(ctx: Context, lesson: Lesson, origin: Origin, time: int) -> bool:
    """Whether a lesson stays although another source had it forgotten at `time`. If so, it goes to review."""
    if is_final := ledger.is_final(ctx, lesson):
        note, entry_id = f"{SOURCES[origin]} would have it forgotten", derived_id("spared", time)
        ledger.append(ctx, lesson, Entry("questioned", lesson.projects[0], note=note, id=entry_id, origin=origin))
    return is_final


def forget_project(ctx: Context, project: str) -> int:
    """Returns how many records went. A habit that other projects also have loses this project's evidence."""
    with ctx.db.write(project=project):
        for owned in lessons.select(ctx, (GLOBAL,), states=("active", "held", "retired")):
            if owned.project == project:
                ledger.take_from_its_project(ctx, owned)
        doomed = ctx.db.column(
            " UNION ALL ".join(
                f"SELECT id FROM {table} WHERE project = :project"
                for table in ("traces", "lessons", "entities", "wiki_pages", "watches", "insights")
            ),
            project=project,
        )
        for lesson_id in ctx.db.column(
            "SELECT DISTINCT lesson FROM evidence WHERE project = :project", project=project
        ):
            lesson = lessons.stored(ctx, lesson_id)
            if lesson and lesson.projects == [project]:
                doomed.append(lesson_id)
            elif lesson and lesson.project != project:
                ctx.db.execute("DELETE FROM evidence WHERE lesson = :id AND project = :p", id=lesson_id, p=project)
                ledger.refold(ctx, lesson)
        forgotten = 0
        for record_id in doomed:
            if record := records.find(ctx, record_id):
                forget(ctx, record)
                forgotten += 1
        forgotten += len(passages.delete(ctx, "project = :project", project=project))
        ctx.db.execute("DELETE FROM projects WHERE id = :project", project=project)
        notices.drop_about(ctx, project)
        tombstones.leave(ctx, project, clock.now())
    return forgotten


def scrub(ctx: Context) -> None:
    """Leave no word of what was forgotten in the index, in freed pages or in the write-ahead log."""
    with ctx.db.write():
        index.scrub(ctx)
    ctx.db.scrub()


def erase(ctx: Context, record: Record) -> list[str]:
    """Without a tombstone. Returns every id that the record went by."""
    if isinstance(record, Trace | Step):
        ctx.db.lock(Locks(trace=record.trace if isinstance(record, Step) else record.id))
    elif isinstance(record, Entity | Observation | WikiPage):
        ctx.db.lock(Locks(project=records.projects_of(ctx, record)[0]))
    ids = [record.id, *aliases.of(ctx, record.id)]
    if isinstance(record, Trace | Step | Passage):
        for project in records.projects_of(ctx, record):
            told.drop_since(ctx, project, record.started if isinstance(record, Trace) else record.time)
    if isinstance(record, Lesson):
        ids.append(record.identity.id)
        told.drop_about(ctx, ids)
        notices.drop_about(ctx, record.id)
        notices.of_rule_files(ctx, record.id, "forgotten")
    elif isinstance(record, WikiPage):
        ids = [page.id for page in wiki.versions(ctx, record)]
    elif isinstance(record, Trace):
        passages.delete(ctx, "trace = :trace", trace=record.id)
    elif isinstance(record, Step):
        ids += passages.erase(ctx, passages.of_step(ctx, record.trace, record.id))
    elif isinstance(record, Passage):
        whole = passages.in_full(ctx, record)
        ids += passages.erase(ctx, [whole]) + _erase_copies(ctx, whole)
    ctx.db.execute(f"DELETE FROM {_TABLES[type(record)]} WHERE id IN :ids", ids=ids)
    ctx.db.execute("DELETE FROM edges WHERE source = :id OR target = :id", id=record.id)
    ctx.db.execute("DELETE FROM aliases WHERE target = :id", id=record.id)
    index.drop(ctx, ids)
    # Insights quote what they are about.
    for insight_id in ctx.db.column("SELECT id FROM insights WHERE subjects LIKE :id", id=f'%"{record.id}"%'):
        insights.clear(ctx, insight_id)
    for watch in map(Watch._make, ctx.db.all("SELECT * FROM watches WHERE entity = :id", id=record.id)):
        erase(ctx, watch)
    return ids


def _erase_copies(ctx: Context, passage: Passage) -> list[str]:
    """Erase the step that a passage repeats, and the start of it that its conversation is known by."""
    if passage.kind in ("prompt", "answer") and (trace := traces.get(ctx, passage.trace or "")):
        opening = " ".join(passage.text.split())[:_QUOTED_CHARS]
        description, summary = ("" if opening in " ".join(t.split()) else t for t in (trace.description, trace.summary))
        traces.save(ctx, trace._replace(description=description, summary=summary))
    step = traces.get_step(ctx, passage.step) if passage.kind in ("prompt", "answer", "command", "edit") else None
    return erase(ctx, step) if step else []
