"""A record of any kind, seen as an entity: what `mem_get_entity` shows."""

from typing import NamedTuple

from hardwon import kinds
from hardwon.knowledge import synthesis
from hardwon.knowledge.shapes import CODES, Moment
from hardwon.model import clock
from hardwon.model.lessons import LEVELS, Lesson
from hardwon.model.passages import Passage
from hardwon.model.records import Edge, Entity, Insight, Json, Observation, Step, Trace, Watch, WikiPage
from hardwon.store import graph, ledger, passages, projects, records
from hardwon.store.context import Context
from hardwon.store.records import Record

_OBSERVATIONS = 200


class View(NamedTuple):
    type: str
    name: str
    time: int
    meta: Json


def as_entity(ctx: Context, record: Record) -> Json:
    about = view(ctx, record)
    labels = projects.labels(ctx)
    project = ", ".join(filter(None, map(labels.get, records.projects_of(ctx, record))))
    seen = graph.observations(ctx, record.id)
    shape: Json = {
        "id": record.id,
        "t": about.type,
        "nm": about.name,
        "meta": {key: value for key, value in (about.meta | {"project": project}).items() if value not in ("", None)},
        "ts": Moment(about.time),
        # The compact codec's ages are rounded, and this is where the exact time can be had.
        "at": clock.iso(about.time),
        "obs": [{"x": item.content, "ts": Moment(item.time)} for item in seen[:_OBSERVATIONS]],
        "edges": [
            {"id": edge.id, "rel": edge.relation, "src": edge.source, "tgt": edge.target}
            for edge in records.visible_edges(ctx, record.id)
        ],
    }
    if len(seen) > _OBSERVATIONS:
        shape["omitted"] = len(seen) - _OBSERVATIONS
    return shape | ({"ta": record.tags} if isinstance(record, Entity) and record.tags else {})


def view(ctx: Context, record: Record) -> View:
    meta: Json
    match record:
        case Entity():
            return View(record.type, record.name, record.created, record.metadata | {"description": record.description})
        case Lesson():
            return _lesson(ctx, record)
        case Trace():
            meta = {"kind": record.kind, "status": record.status, "outcome": record.outcome, "summary": record.summary}
            origin = {"conv": record.conversation, "client": record.client, "branch": record.branch}
            return View("X", record.description, record.started, meta | origin | synthesis.steps_of(ctx, record))
        case Step():
            meta = {"kind": "step", "trace_id": record.trace, "tool": record.tool, "outcome": record.outcome}
            return View("X", record.action, record.time, meta | {"n": record.number, "result": record.output})
        case Observation():
            return View("C", record.content, record.time, {"kind": "observation", "entity_id": record.entity})
        case WikiPage():
            return View(
                "J", record.section, record.created, {"kind": "wiki", "ver": record.version, "x": record.content}
            )
        case Insight():
            meta = {"type": record.type, "s": record.severity, "active": not record.dismissed, "reason": record.reason}
            return View("I", record.content, record.created, meta)
        case Watch():
            return View("W", record.condition, record.created, {"entity_id": record.entity})
        case Passage():
            meta = {"kind": record.kind, "trace_id": record.trace, "branch": record.branch}
            return View("X", passages.in_full(ctx, record).text, record.time, meta)
        case Edge():
            return View("C", f"{record.source}>{record.relation}>{record.target}", record.created, {"kind": "edge"})


def _lesson(ctx: Context, lesson: Lesson) -> View:
    first = next(iter(ledger.entries(ctx, lesson.id, ["observed", "verified", "imported"])), None)
    stated = lesson.kind in (kinds.PATTERN.name, kinds.ANTI_PATTERN.name)
    meta = {
        "kind": lesson.kind,
        "description": lesson.text if kinds.of(lesson).is_named_by_key else "",
        "wrong": kinds.CORRECTION.detail(lesson).wrong,
        "cause": lesson.reason,
        "cond": lesson.trigger.removeprefix("when:"),
        "c": lesson.score,
        "h": lesson.hits,
        "level": LEVELS[lesson.level],
        "state": lesson.state,
        "source": "synthesis" if stated else first and first.origin,
        "trace_id": first and first.trace,
    }
    return View(CODES[lesson.kind], kinds.title(lesson), lesson.first_seen, meta)
