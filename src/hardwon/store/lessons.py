"""Reading lessons. They are written only through `ledger`."""

import json
from collections.abc import Sequence
from typing import Final

from hardwon import kinds
from hardwon.model import limits
from hardwon.model.errors import NotFound
from hardwon.model.lessons import MATURE, RAW, RULE, Entry, Identity, Lesson, State, fold
from hardwon.store import aliases, gate
from hardwon.store.context import Context, Scope, in_scope
from hardwon.store.database import Row

COLUMNS: Final = (
    "lessons.id, lessons.kind, lessons.key, lessons.project, text, reason, trigger, audience, guard, detail, state,"
    " confidence, level, score, hits, projects, first_seen, last_seen"
)
IN_SCOPE: Final = (
    "(:everywhere = 1 OR EXISTS"
    " (SELECT 1 FROM lesson_reach WHERE lesson_reach.lesson = lessons.id AND lesson_reach.project IN :scope))"
)
"""Takes the parameters of `context.in_scope`."""
_BATCH = 500
_RANK: Final = "confidence DESC, score DESC, last_seen DESC, id"
_ACTIVE: Final = "kind = :kind AND state = 'active'"
_CONTESTED: Final = (
    "SELECT one.topic FROM lessons one WHERE one.topic <> '' AND EXISTS"
    " (SELECT 1 FROM lessons other WHERE other.topic = one.topic AND other.id <> one.id AND other.state = 'active')"
)


def from_row(row: Row) -> Lesson:
    return Lesson._make((*row[:9], json.loads(row[9]), *row[10:15], json.loads(row[15]), *row[16:]))


def as_seen(ctx: Context, lesson: Lesson) -> Lesson:
    """A habit is one record in all projects, but a token sees only the words said in projects that it opens."""
    if all(map(ctx.sees, lesson.projects)):
        return lesson
    rows = ctx.db.all(
        "SELECT kind, content, id, time, origin FROM evidence"
        " WHERE lesson = :lesson AND project IN :scope AND content <> '{}'",
        lesson=lesson.id,
        scope=ctx.narrow(None),
    )
    said = [Entry(row[0], content=json.loads(row[1]), id=row[2], time=row[3], origin=row[4]) for row in rows]
    seen = fold(lesson.id, lesson.identity, said, ctx.settings)
    return lesson._replace(text=seen.text, reason=seen.reason, trigger=seen.trigger, detail=seen.detail)


def cleaned(identity: Identity) -> Identity:
    """An identity as it is stored: its key has passed the gate."""
    return identity._replace(key=gate.clean(identity.key, limits.PROSE))


def stored(ctx: Context, lesson_id: str) -> Lesson | None:
    """By its id, its identity's id or an alias, whoever is asking."""
    lesson_id = aliases.resolve(ctx, lesson_id)
    row = ctx.db.one(f"SELECT {COLUMNS} FROM lessons WHERE id = :id OR identity = :id", id=lesson_id)
    return from_row(row) if row else None


def get(ctx: Context, lesson_id: str) -> Lesson | None:
    lesson = stored(ctx, lesson_id)
    return as_seen(ctx, lesson) if lesson and any(map(ctx.sees, lesson.reach)) else None


def find(ctx: Context, identity: Identity) -> Lesson | None:
    return get(ctx, cleaned(identity).id)


def named(ctx: Context, reference: str) -> Lesson | None:
    """By id, or by a habit's key."""
    return get(ctx, reference) or find(ctx, kinds.HABIT.identity(reference))


def require(ctx: Context, reference: str, argument: str = "id") -> Lesson:
    if lesson := named(ctx, reference.strip()):
        return lesson
    raise NotFound(f"{argument}: no lesson has the id or key {reference!r}. Give an id from a search or a briefing.")


def many(ctx: Context, ids: Sequence[str]) -> list[Lesson]:
    """In the order of `ids`."""
    rows = ctx.db.all(f"SELECT {COLUMNS} FROM lessons WHERE id IN :ids", ids=list(ids))
    found = {row[0]: as_seen(ctx, from_row(row)) for row in rows}
    return [found[lesson_id] for lesson_id in ids if lesson_id in found]


def select(
    ctx: Context,
    scope: Scope,
    *,
    kinds: Sequence[str] = kinds.names(),
    states: Sequence[State] = ("active",),
    level: int = RAW,
    limit: int = 2**31,
    offset: int = 0,
) -> list[Lesson]:
    """Lessons at `level` or above that apply in `scope`, best proven first."""
    rows = ctx.db.all(
        f"SELECT {COLUMNS} FROM lessons WHERE kind IN :kinds AND state IN :states AND level >= :level AND {IN_SCOPE}"
        f" ORDER BY {_RANK} LIMIT :limit OFFSET :offset",
        kinds=list(kinds),
        states=list(states),
        level=level,
        limit=limit,
        offset=offset,
        **in_scope(ctx.narrow(scope)),
    )
    return [as_seen(ctx, from_row(row)) for row in rows]


def count(ctx: Context, scope: Scope, kinds: Sequence[str], level: int) -> int:
    """Count the active lessons that `select` would find."""
    sql = f"SELECT count(*) FROM lessons WHERE kind IN :kinds AND state = 'active' AND level >= :level AND {IN_SCOPE}"
    return int(ctx.db.value(sql, kinds=list(kinds), level=level, **in_scope(ctx.narrow(scope))))


def texts(ctx: Context, kind: str) -> list[tuple[str, str]]:
    """Return the project and text of each active lesson of a kind in the whole store, best proven first."""
    return ctx.db.all(f"SELECT project, text FROM lessons WHERE {_ACTIVE} ORDER BY {_RANK}", kind=kind)


def longest_unconfirmed(ctx: Context, kind: str, limit: int) -> list[Lesson]:
    """Return the active lessons of a kind in the whole store that were last confirmed the longest ago."""
    sql = f"SELECT {COLUMNS} FROM lessons WHERE {_ACTIVE} ORDER BY last_seen, {_RANK} LIMIT :limit"
    return list(map(from_row, ctx.db.all(sql, kind=kind, limit=limit)))


def lowest_scored(ctx: Context, kind: str, hits: int, limit: int) -> list[Lesson]:
    """Return the active lessons of a kind in the whole store that have the lowest score after at least `hits`."""
    sql = f"SELECT {COLUMNS} FROM lessons WHERE {_ACTIVE} AND hits >= :hits ORDER BY score, {_RANK} LIMIT :limit"
    return list(map(from_row, ctx.db.all(sql, kind=kind, hits=hits, limit=limit)))


def file_triggers(ctx: Context, scope: Scope, name: str) -> list[tuple[str, str]]:
    """Return the id and trigger of each lesson whose trigger may match a file of this name."""
    return ctx.db.all(
        "SELECT id, trigger FROM lessons WHERE (trigger LIKE 'path:%' OR trigger LIKE 'when:%')"
        " AND (trigger LIKE 'path:%' OR trigger LIKE '%' || :name || '%' OR trigger LIKE '%*%'"
        f" OR trigger LIKE '%/%') AND {IN_SCOPE}",
        name=name,
        **in_scope(scope),
    )


def guarded(ctx: Context) -> list[Lesson]:
    """Return the active lessons of all projects whose guard is on."""
    rows = ctx.db.all(f"SELECT {COLUMNS} FROM lessons WHERE guard <> 0 AND state = 'active' ORDER BY id")
    return [lesson for lesson in map(from_row, rows) if any(map(ctx.sees, lesson.reach))]


def retired_but_exported(ctx: Context, scope: Scope) -> list[tuple[Lesson, list[str]]]:
    """Return the lessons that were retired after they were last shown, each with the rule files that got it."""
    rows = ctx.db.all(
        f"SELECT {COLUMNS}, written.note FROM lessons JOIN evidence written ON written.lesson = lessons.id"
        " WHERE state = 'retired' AND written.kind = 'exported' AND written.project IN :scope"
        " AND (SELECT kind FROM evidence WHERE lesson = lessons.id AND kind IN ('retired', 'shown')"
        "  ORDER BY time DESC LIMIT 1) = 'retired' ORDER BY lessons.id",
        **in_scope(scope),
    )
    files: dict[str, tuple[Lesson, list[str]]] = {}
    for row in rows:
        files.setdefault(row[0], (from_row(row[:-1]), []))[1].append(row[-1])
    return list(files.values())


def with_text(ctx: Context, text: str, kinds: Sequence[str]) -> list[Lesson]:
    ids = ctx.db.column(
        "SELECT id FROM lessons WHERE kind IN :kinds AND text = :text ORDER BY id", kinds=kinds, text=text
    )
    return [lesson for lesson_id in ids if (lesson := get(ctx, lesson_id))]


def contested_topics(ctx: Context, ids: Sequence[str] | None) -> list[str]:
    """Return the topics of these lessons, or of all, on which another lesson is active."""
    if ids is None:
        return sorted(set(ctx.db.column(_CONTESTED)))
    batches = (ids[start : start + _BATCH] for start in range(0, len(ids), _BATCH))
    return sorted(
        {topic for batch in batches for topic in ctx.db.column(f"{_CONTESTED} AND one.id IN :ids", ids=batch)}
    )


def on_topic(ctx: Context, topic: str) -> list[Lesson]:
    """Return the active lessons on a topic."""
    rows = ctx.db.all(f"SELECT {COLUMNS} FROM lessons WHERE topic = :topic AND state = 'active'", topic=topic)
    return [lesson for lesson in map(from_row, rows) if any(map(ctx.sees, lesson.reach))]


def near_thresholds(ctx: Context) -> list[Lesson]:
    """Return the lessons whose stored level may not be the one that today's settings give."""
    ids = ctx.db.column(
        "SELECT id FROM lessons WHERE (level = :raw AND confidence >= :mature_at)"
        " OR (level = :mature AND (confidence < :mature_at OR confidence >= :rule_at)) OR level >= :rule",
        raw=RAW,
        mature=MATURE,
        rule=RULE,
        mature_at=ctx.settings.mature_at,
        rule_at=ctx.settings.rule_at,
    )
    return [lesson for lesson_id in ids if (lesson := get(ctx, lesson_id))]
