"""The search index is derived from the records, so it can be checked against them and made again."""

from collections.abc import Iterator, Mapping, Set
from typing import Final

from hardwon.model.passages import Passage
from hardwon.model.records import Trace
from hardwon.store import documents, graph, insights, lessons, passages, traces, wiki
from hardwon.store.context import Context
from hardwon.store.search import index, layout, postings
from hardwon.store.search.index import Document

_SEARCHABLE: Final = (
    "SELECT id FROM traces UNION SELECT id FROM steps UNION SELECT id FROM entities UNION SELECT id FROM observations"
    " UNION SELECT id FROM lessons WHERE state = 'active' UNION SELECT id FROM insights WHERE dismissed = 0"
    " UNION SELECT id FROM passages UNION SELECT id FROM wiki_pages page WHERE version ="
    " (SELECT max(version) FROM wiki_pages WHERE project = page.project AND section = page.section)"
)


def rebuild(ctx: Context) -> None:
    """Throw the index away, even a damaged one, and make it again. No watch fires."""
    with ctx.db.write(alone=True):
        index.clear(ctx)
        for document in _documents(ctx._replace(allowed=None)):
            index.put(ctx, document)
        _put_passages(ctx, None)


def refresh(ctx: Context, changed: Set[str]) -> None:
    """Bring the index up to date after these records' rows were written directly. No watch fires.

    Others can write meanwhile, so it also adds what an interrupted call left out.
    """
    changed = {*changed, *ctx.db.column(f"SELECT id FROM ({_SEARCHABLE}) live EXCEPT SELECT id FROM search_documents")}
    if not changed:
        return
    with ctx.db.write(alone=True):
        for document in _documents(ctx._replace(allowed=None)):
            if document.id in changed or document.parent in changed:
                index.put(ctx, document)
            ctx.db.give_way()
        _put_passages(ctx, changed)
        # An archive of an older format brings conversations without passages.
        bare = "SELECT id FROM traces WHERE kind = 'conversation' EXCEPT SELECT trace FROM passages"
        for trace in filter(changed.__contains__, ctx.db.column(bare)):
            ctx.db.insert("passage_backlog", {"trace": trace})
        index.drop(ctx, ctx.db.column(f"SELECT id FROM search_documents EXCEPT SELECT id FROM ({_SEARCHABLE}) live"))


def is_sound(ctx: Context) -> bool:
    """Whether the index is intact, and holds exactly the records that can be searched."""
    with ctx.db.write(alone=True):
        indexed = set(ctx.db.column("SELECT id FROM search_documents"))
        return indexed == set(ctx.db.column(_SEARCHABLE)) and postings.of(ctx.db).is_intact(ctx.db)


def documents_of(ctx: Context, kind_by_id: Mapping[str, str]) -> dict[str, Document]:
    """Return, by id, what is searchable of several records. Most are steps and traces, which are read together."""
    step_ids = [record_id for record_id, kind in kind_by_id.items() if kind == "step"]
    steps = traces.steps_with_ids(ctx, step_ids).values() if step_ids else ()
    trace_ids = [record_id for record_id, kind in kind_by_id.items() if kind == "trace"]
    needed = {*trace_ids, *(step.trace for step in steps)}
    seen = {trace.id: trace for trace in traces.many(ctx, sorted(needed))} if needed else {}
    found = [documents.of_step(seen[step.trace], step) for step in steps if step.trace in seen]
    found += [documents.of_trace(seen[trace_id]) for trace_id in trace_ids if trace_id in seen]
    others = ((kind, record_id) for record_id, kind in kind_by_id.items() if kind not in ("step", "trace"))
    found += filter(None, (document_of(ctx, *other) for other in others))
    return {document.id: document for document in found}


def document_of(ctx: Context, kind: str, record_id: str) -> Document | None:
    """What is searchable of the record that a hit stands for."""
    match kind:
        case "step" | "trace":
            return documents_of(ctx, {record_id: kind}).get(record_id)
        case "observation":
            seen = graph.get_observation(ctx, record_id)
            return documents.of_observation(of, seen) if seen and (of := graph.get(ctx, seen.entity)) else None
        case "entity":
            return documents.of_entity(entity) if (entity := graph.get(ctx, record_id)) else None
        case "wiki":
            return documents.of_page(page) if (page := wiki.get(ctx, record_id)) else None
        case "insight":
            return documents.of_insight(insight) if (insight := insights.get(ctx, record_id)) else None
    if kind in layout.PASSAGES:
        return passages.document_of(ctx, passage) if (passage := passages.get(ctx, record_id)) else None
    return documents.of_lesson(lesson) if (lesson := lessons.get(ctx, record_id)) else None


def _put_passages(ctx: Context, only: Set[str] | None) -> None:
    last_of_turn: dict[str, str] = {}
    for passage in map(Passage._make, ctx.db.all(f"SELECT {passages.COLUMNS} FROM passages ORDER BY time, number")):
        if only is None or passage.id in only:
            index.put(ctx, passages.document_of(ctx, passage), beside=last_of_turn.get(passage.turn, ""))
        last_of_turn[passage.turn] = passage.id
        if only is not None:
            ctx.db.give_way()


def _documents(ctx: Context) -> Iterator[Document]:
    """Oldest first within each kind, and a parent before its children."""
    for trace in map(Trace._make, ctx.db.all(f"SELECT {traces.COLUMNS} FROM traces ORDER BY started, id")):
        yield documents.of_trace(trace)
        yield from (documents.of_step(trace, step) for step in traces.steps(ctx, trace.id))
    for entity in map(graph.from_row, ctx.db.all(f"SELECT {graph.COLUMNS} FROM entities ORDER BY created, id")):
        yield documents.of_entity(entity)
        yield from (documents.of_observation(entity, seen) for seen in reversed(graph.observations(ctx, entity.id)))
    yield from map(documents.of_lesson, sorted(lessons.select(ctx, None), key=lambda lesson: lesson.first_seen))
    yield from map(documents.of_page, wiki.latest(ctx, None))
    yield from map(documents.of_insight, reversed(insights.active(ctx, None)))
