"""The append-only evidence of each lesson, and the cached fold over it. Every change to a lesson goes through here."""

import json
from collections.abc import Iterable, Sequence
from typing import Final, get_args

from hardwon import kinds
from hardwon.model import clock, limits
from hardwon.model.ids import new_id
from hardwon.model.lessons import (
    COUNTED,
    MINER,
    PASSIVE,
    Decisions,
    Entry,
    EntryKind,
    Identity,
    Lesson,
    fold,
    is_explicit,
    rank_of,
)
from hardwon.model.records import GLOBAL
from hardwon.store import counters, documents, gate, lessons, notices, tombstones
from hardwon.store.context import Context
from hardwon.store.database import Row

COLUMNS: Final = (
    "evidence.kind, evidence.project, evidence.value, evidence.trace, evidence.step, evidence.note, evidence.content,"
    " evidence.id, evidence.lesson, evidence.time, evidence.author, evidence.origin"
)
ALL_KINDS: tuple[EntryKind, ...] = get_args(EntryKind)
_LAST_OBSERVED: Final = "SELECT max(time) FROM evidence WHERE kind = 'observed' AND time < :soon"
_EVIDENCE = tuple(kind for kind in ALL_KINDS if kind != "checked")
_STATED_AGAIN = "you had it forgotten, and someone else has stated it again"
_FOLDED = tuple(kind for kind in ALL_KINDS if kind not in PASSIVE)


def from_row(row: Row) -> Entry:
    return Entry._make((*row[:6], None if row[6] == "{}" else json.loads(row[6]) or None, *row[7:]))


def record(ctx: Context, identity: Identity, *new: Entry, keep_id: str = "") -> Lesson | None:
    """Add entries to a lesson, creating it if need be (under `keep_id`, for an import).

    An entry whose id is there already is skipped. Returns None where the lesson was forgotten and stays so.
    """
    identity = lessons.cleaned(identity)
    with ctx.db.write():
        lesson = lessons.stored(ctx, identity.id)
        lesson_id = lesson.id if lesson else keep_id or identity.id
        forgotten = tombstones.forgotten_at(ctx, identity.id, lesson_id)
        filled = _filled(ctx, lesson_id, new, forgotten)
        if forgotten and not lesson:
            filled = surviving(filled, forgotten)
        filled = [entry for entry in filled if entry.time > forgotten]
        if lesson:
            return _append(ctx, lesson, filled)
        if not filled:
            return None
        if forgotten and tombstones.is_the_persons(ctx, identity.id) and all(e.origin != "user" for e in filled):
            last = max(filled, key=lambda entry: entry.time)
            hold = Entry("held", last.project, note=_STATED_AGAIN, time=last.time + 1, origin="imported")
            filled += _filled(ctx, lesson_id, [hold], forgotten)
        lesson = fold(lesson_id, identity, filled, ctx.settings)
        _save(ctx, lesson, None)
        for entry in filled:
            _insert(ctx, entry)
        return lesson


def append(ctx: Context, lesson: Lesson, *new: Entry) -> Lesson:
    """Add entries to a lesson that exists, and return it as it then stands."""
    with ctx.db.write():
        current = lessons.stored(ctx, lesson.id)
        return _append(ctx, current, _filled(ctx, current.id, new, 0)) if current else lesson


def add_passive(ctx: Context, lesson_ids: Sequence[str], entry: Entry) -> list[str]:
    """Give each of these stored lessons an entry that changes none of them. Returns those that lacked it."""
    if not lesson_ids:
        return []
    with ctx.db.write():
        [filled] = _filled(ctx, lesson_ids[0], [entry], 0)
        return [lesson_id for lesson_id in lesson_ids if _insert(ctx, filled._replace(lesson=lesson_id))]


def refold(ctx: Context, lesson: Lesson) -> Lesson:
    """Work the lesson out again from its entries, as after a change of thresholds."""
    folded = fold(lesson.id, lesson.identity, _entries(ctx, lesson.id, _FOLDED), ctx.settings)
    if folded != lesson:
        with ctx.db.write():
            _save(ctx, folded, lesson)
    return folded


def give_to_its_project(ctx: Context, lesson: Lesson) -> Lesson:
    """Make a lesson that applies in one project that project's own, under the same id, unless it has one already."""
    if lesson.project or len(lesson.reach) != 1 or kinds.of(lesson).is_named_by_key:
        return lesson
    owned = lesson._replace(project=lesson.reach[0])
    with ctx.db.write():
        if lessons.stored(ctx, owned.identity.id):
            return lesson
        _save(ctx, owned, lesson)
    return owned


def take_from_its_project(ctx: Context, lesson: Lesson) -> None:
    """Undo `give_to_its_project` for a lesson that has since come to apply everywhere."""
    common = lesson._replace(project=GLOBAL)
    if GLOBAL in lesson.projects and common.identity.id == lesson.id:
        _save(ctx, common, lesson)


def is_final(ctx: Context, lesson: Lesson) -> bool:
    """Whether the person has approved, reworded or retired the lesson, so that nobody else may erase or merge it."""
    return Decisions(_entries(ctx, lesson.id, ("edited", "approved", "retired", "observed"))).is_final


def persons_words(ctx: Context, lesson_id: str) -> list[tuple[str, str, int]]:
    """Return the kind, project and time of each of the person's own approvals and statements of a lesson."""
    return ctx.db.all(
        "SELECT kind, project, time FROM evidence"
        " WHERE lesson = :lesson AND kind IN ('approved', 'observed') AND origin = 'user'",
        lesson=lesson_id,
    )


def surviving(ledger: Iterable[Entry], forgotten: int) -> list[Entry]:
    """What outlives a tombstone: nothing, until someone states the lesson again."""
    later = [entry for entry in ledger if entry.time > forgotten]
    return later if any(map(is_explicit, later)) else []


def entries(ctx: Context, lesson_id: str, kinds: Sequence[EntryKind] = _EVIDENCE) -> list[Entry]:
    """Oldest first. A check's record, which grows with every call, is left out unless it is asked for."""
    return [entry for entry in _entries(ctx, lesson_id, kinds) if ctx.sees(entry.project)]


def lesson_of_entry(ctx: Context, entry_id: str) -> str:
    return ctx.db.value("SELECT min(lesson) FROM evidence WHERE id = :id", id=entry_id) or ""


def sources(ctx: Context, lesson_id: str, kinds: Sequence[EntryKind]) -> list[tuple[str, str]]:
    """Return the trace and the id of each of a lesson's entries of these kinds."""
    return ctx.db.all("SELECT trace, id FROM evidence WHERE lesson = :id AND kind IN :kinds", id=lesson_id, kinds=kinds)


def has_imported_count(ctx: Context, lesson_id: str) -> bool:
    sql = "SELECT 1 FROM evidence WHERE lesson = :id AND kind = 'imported' AND value > 1 LIMIT 1"
    return ctx.db.one(sql, id=lesson_id) is not None


def latest_support(ctx: Context, lesson_id: str) -> list[tuple[str, str, int]]:
    """Return, for each project and author, when they last added to the lesson's count."""
    return ctx.db.all(
        "SELECT project, author, max(time) FROM evidence WHERE lesson = :lesson AND kind IN :kinds"
        " GROUP BY project, author",
        lesson=lesson_id,
        kinds=(*COUNTED, "imported"),
    )


def since(ctx: Context, start: int, kinds: Sequence[EntryKind]) -> list[Entry]:
    """Return the entries of all lessons from a time on, oldest first."""
    rows = ctx.db.all(
        f"SELECT {COLUMNS} FROM evidence WHERE kind IN :kinds AND time >= :start ORDER BY time, id",
        kinds=kinds,
        start=start,
    )
    return [entry for entry in map(from_row, rows) if ctx.sees(entry.project)]


def in_trace(ctx: Context, trace: str, kinds: Sequence[EntryKind] = ALL_KINDS) -> list[Entry]:
    rows = ctx.db.all(
        f"SELECT {COLUMNS} FROM evidence WHERE trace = :trace AND kind IN :kinds ORDER BY time, id",
        trace=trace,
        kinds=list(kinds),
    )
    return [from_row(row) for row in rows]


def stated(ctx: Context) -> list[Entry]:
    """Return every observation that a person or an agent stated, oldest first."""
    sql = f"SELECT {COLUMNS} FROM evidence WHERE kind = 'observed' AND origin IN :origins ORDER BY time, id"
    return [from_row(row) for row in ctx.db.all(sql, origins=("user", "team", "agent"))]


def _entries(ctx: Context, lesson_id: str, kinds: Sequence[EntryKind]) -> list[Entry]:
    rows = ctx.db.all(
        f"SELECT {COLUMNS} FROM evidence WHERE lesson = :lesson AND kind IN :kinds ORDER BY time, id",
        lesson=lesson_id,
        kinds=list(kinds),
    )
    return [from_row(row) for row in rows]


def _filled(ctx: Context, lesson_id: str, new: Iterable[Entry], forgotten: int) -> list[Entry]:
    last = ctx.db.value("SELECT max(time) FROM evidence WHERE lesson = :lesson", lesson=lesson_id) or forgotten
    # Which of two lessons is the newer decides a clash, so observations keep their order across lessons too.
    soon = clock.now() + clock.MINUTE
    last = max(last, ctx.db.value(_LAST_OBSERVED, soon=soon) or 0)
    filled = []
    for entry in new:
        if not entry.time:
            # Strictly later than the last, so that order holds within a millisecond and when the clock steps back.
            last = max(clock.now(), last + 1)
        filled.append(
            entry._replace(
                id=entry.id or new_id(),
                lesson=lesson_id,
                time=entry.time or last,
                trace=_counting_trace(ctx, lesson_id, entry),
                author=gate.clean(entry.author or ctx.author or ctx.settings.author, limits.NAME),
                origin=entry.origin or ctx.origin,
                note=gate.clean(entry.note, limits.PROSE),
                content=gate.clean_json(entry.content, limits.PROSE) if entry.content else None,
            )
        )
    return list({entry.id: entry for entry in reversed(filled)}.values())


def _counting_trace(ctx: Context, lesson_id: str, entry: Entry) -> str:
    """A task and the conversation that it ran in show the same work, so what is mined from both counts under one."""
    if not entry.trace or entry.kind not in COUNTED or (entry.origin or ctx.origin) != "mined":
        return entry.trace
    counted = ctx.db.value(
        "SELECT evidence.trace FROM traces own JOIN traces kin ON kin.conversation = own.conversation"
        " JOIN evidence ON evidence.trace = kin.id WHERE own.id = :trace AND kin.conversation <> ''"
        " AND evidence.lesson = :lesson AND evidence.kind IN :kinds LIMIT 1",
        trace=entry.trace,
        lesson=lesson_id,
        kinds=COUNTED,
    )
    return str(counted or entry.trace)


def _append(ctx: Context, lesson: Lesson, filled: list[Entry]) -> Lesson:
    added = [entry for entry in filled if _insert(ctx, entry)]
    if all(entry.kind in PASSIVE for entry in added):
        return lessons.as_seen(ctx, lesson)
    folded = fold(lesson.id, lesson.identity, _entries(ctx, lesson.id, _FOLDED), ctx.settings)
    _save(ctx, folded, lesson)
    if any(entry.kind in ("edited", "retired") and rank_of(entry) > MINER for entry in added):
        if folded.state == "retired" != lesson.state:
            notices.of_rule_files(ctx, lesson.id, "retired")
        elif kinds.instruction(folded) != kinds.instruction(lesson):
            notices.of_rule_files(ctx, lesson.id, "edited")
    return lessons.as_seen(ctx, folded)


def _insert(ctx: Context, entry: Entry) -> bool:
    return ctx.db.insert("evidence", entry._asdict() | {"content": entry.content or {}})


def _save(ctx: Context, lesson: Lesson, before: Lesson | None) -> None:
    lookup = {"identity": lesson.identity.id, "topic": kinds.stance(lesson).topic}
    revision = counters.advance(ctx, counters.REVISION)
    ctx.db.insert("lessons", lesson._asdict() | lookup | {"revision": revision}, replace_on="id")
    if not before or lesson.reach != before.reach:
        ctx.db.execute("DELETE FROM lesson_reach WHERE lesson = :lesson", lesson=lesson.id)
        for project in lesson.reach:
            ctx.db.insert("lesson_reach", {"project": project, "lesson": lesson.id})
    documents.lesson_changed(ctx, lesson, before)
