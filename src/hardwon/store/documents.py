"""What is searchable of each kind of record. Writers call in here, so the index and the watches miss nothing."""

from collections.abc import Sequence

from hardwon import kinds
from hardwon.model.lessons import Lesson
from hardwon.model.passages import Passage
from hardwon.model.records import Entity, Insight, Observation, Step, Trace, WikiPage
from hardwon.store import watches
from hardwon.store.context import Context
from hardwon.store.search import index, layout
from hardwon.store.search.index import Document

_FILES_INDEXED = 8


def of_trace(trace: Trace) -> Document:
    return Document(trace.id, "trace", [trace.project], trace.description, trace.summary, trace.started)


def of_step(trace: Trace, step: Step) -> Document:
    body = _lines(step.output, "" if step.path in step.action else step.path)
    return Document(step.id, "step", [trace.project], step.action, body, step.time, trace.id)


def of_passage(passage: Passage, paths: Sequence[str]) -> Document:
    """A commit is also found by its files' names, unless it changed too many for any to be its subject."""
    title, body = passage.heading, passage.text
    if passage.kind == "command":
        title, body = _lines(passage.text, passage.folder), passage.heading
    elif passage.kind == "commit" and passage.id == passage.whole:
        title, _, body = passage.text.partition("\n")
    if passage.kind != "edit" and len(paths) <= _FILES_INDEXED:
        body = _lines(body, " ".join(sorted({path.rpartition("/")[2] for path in paths})))
    return Document(passage.id, layout.PASSAGE + passage.kind, [passage.project], title, body, passage.time)


def of_lesson(lesson: Lesson) -> Document:
    title = _lines(
        lesson.key if kinds.of(lesson).is_named_by_key else "", kinds.CORRECTION.detail(lesson).wrong, lesson.text
    )
    body = _lines(lesson.reason, lesson.trigger.partition(":")[2])
    return Document(lesson.id, lesson.kind, lesson.reach, title, body, lesson.last_seen, strength=lesson.confidence)


def of_entity(entity: Entity) -> Document:
    body = _lines(entity.description, " ".join(entity.tags))
    return Document(entity.id, "entity", [entity.project], entity.name, body, entity.updated, label=entity.type)


def of_observation(entity: Entity, seen: Observation) -> Document:
    return Document(seen.id, "observation", [entity.project], "", seen.content, seen.time, entity.id, label=entity.type)


def of_page(page: WikiPage) -> Document:
    return Document(page.id, "wiki", [page.project], "", page.content, page.created)


def of_insight(insight: Insight) -> Document:
    return Document(insight.id, "insight", [insight.project], "", insight.content, insight.created)


def text_of(document: Document) -> str:
    return _lines(document.title, document.body)


def publish(ctx: Context, document: Document) -> None:
    """Index a record that is new or has new words, and let the watches see it."""
    index.put(ctx, document)
    for alert in watches.alerts(ctx, document, text_of(document)):
        index.put(ctx, of_insight(alert))


def trace_changed(ctx: Context, trace: Trace, before: Trace | None) -> None:
    if not before or of_trace(trace) != of_trace(before):
        publish(ctx, of_trace(trace))


def expect_step(ctx: Context, trace_id: str, step_id: str) -> None:
    index.read_ahead(ctx, step_id, trace_id)
    watches.read_ahead(ctx)


def step_added(ctx: Context, trace: Trace, step: Step) -> None:
    if ctx.indexes_steps:
        publish(ctx, of_step(trace, step))


def lesson_changed(ctx: Context, lesson: Lesson, before: Lesson | None) -> None:
    """Only active lessons can be found: one that is held must not reach an agent by search either."""
    document = of_lesson(lesson)
    if lesson.state != "active":
        index.drop(ctx, [lesson.id])
    elif not before or text_of(document) != text_of(of_lesson(before)):
        publish(ctx, document)
    elif before.state != "active" or document != of_lesson(before):
        index.put(ctx, document)


def _lines(*texts: str) -> str:
    return "\n".join(filter(None, texts))
