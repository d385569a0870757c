"""The tables behind sharing: each project's links, and its journal of what there is to share."""

from collections.abc import Iterable
from typing import NamedTuple

from hardwon import kinds
from hardwon.model.lessons import Entry, Lesson
from hardwon.store import counters, ledger, lessons, told
from hardwon.store.context import Context


class Link(NamedTuple):
    project: str
    target: str
    """A server's URL, or `git`."""
    journal: int = 0
    """Identifies the server's journal, in which the two positions below have their meaning."""
    sent: int = 0
    received: int = 0


class SharedEntry(NamedTuple):
    position: int
    kind: str
    key: str
    entry: Entry


def every_link(ctx: Context) -> list[Link]:
    rows = ctx.db.all("SELECT coalesce(project, ''), target, journal, sent, received FROM sync_links ORDER BY 1, 2")
    return [Link(*row) for row in rows]


def add_link(ctx: Context, link: Link) -> None:
    ctx.db.insert("sync_links", link._asdict() | {"project": link.project or None})


def save_positions(ctx: Context, link: Link) -> None:
    ctx.db.execute(
        "UPDATE sync_links SET journal = :journal, sent = :sent, received = :received"
        " WHERE coalesce(project, '') = :project AND target = :target",
        **link._asdict(),
    )


def remove_link(ctx: Context, link: Link) -> None:
    with ctx.db.write():
        sql = "DELETE FROM sync_links WHERE coalesce(project, '') = :project AND target = :target"
        ctx.db.execute(sql, project=link.project, target=link.target)


def changed_lessons(ctx: Context, project: str, since: int, limit: int) -> list[tuple[int, Lesson]]:
    """Return the project's lessons that changed after a revision, each with its own revision, oldest first."""
    rows = ctx.db.all(
        f"SELECT revision, {lessons.COLUMNS} FROM lessons WHERE revision > :since AND (project = :project"
        f" OR (kind IN :named AND {lessons.IN_SCOPE})) ORDER BY revision LIMIT :limit",
        since=since,
        project=project,
        named=kinds.names(lambda kind: kind.is_named_by_key),
        everywhere=0,
        scope=[project],
        limit=limit,
    )
    return [(row[0], lessons.from_row(row[1:])) for row in rows]


def forgotten_here(ctx: Context, project: str, since: int) -> list[tuple[str, int]]:
    """Return the shared name and the time of each shared lesson that this store forgot after a revision."""
    return ctx.db.all(
        "SELECT s.name, t.time FROM tombstones t JOIN shared_lessons s ON s.lesson = t.id"
        " WHERE t.revision > :since AND s.project = :project",
        since=since,
        project=project,
    )


def forgotten_at(ctx: Context, lesson_id: str, since: int) -> int:
    """Return when this store forgot the lesson, if that was after a revision, or else 0."""
    sql = "SELECT time FROM tombstones WHERE id = :id AND revision > :since"
    return int(ctx.db.value(sql, id=lesson_id, since=since) or 0)


def drop_old_tombstone(ctx: Context, lesson_id: str, until: int) -> None:
    ctx.db.execute("DELETE FROM tombstones WHERE id = :id AND revision <= :until", id=lesson_id, until=until)


def name_lesson(ctx: Context, project: str, name: str, lesson_id: str) -> None:
    """Record which lesson a shared name stands for, unless that is known already."""
    ctx.db.execute(
        "INSERT INTO shared_lessons VALUES (:project, :name, :lesson, 0, 0) ON CONFLICT (project, name)"
        " DO UPDATE SET lesson = :lesson WHERE shared_lessons.lesson = ''",
        project=project,
        name=name,
        lesson=lesson_id,
    )


def named(ctx: Context, project: str, name: str) -> tuple[str, int]:
    """Return the id of the lesson with this shared name, or "", and when the team last forgot it, or 0."""
    sql = "SELECT lesson, forgotten FROM shared_lessons WHERE project = :project AND name = :name"
    return ctx.db.one(sql, project=project, name=name) or ("", 0)


def add_tombstone(ctx: Context, project: str, name: str, lesson_id: str, time: int) -> None:
    row = {"project": project, "name": name, "lesson": lesson_id, "forgotten": time, "position": _next_position(ctx)}
    ctx.db.insert("shared_lessons", row, replace_on="project, name")


def tombstones_after(ctx: Context, project: str, since: int, limit: int) -> list[tuple[int, str, int]]:
    """Return the position, the shared name and the time of the journal's next tombstones."""
    return ctx.db.all(
        "SELECT position, name, forgotten FROM shared_lessons"
        " WHERE project = :project AND position > :since ORDER BY position LIMIT :limit",
        project=project,
        since=since,
        limit=limit,
    )


def entries_after(ctx: Context, project: str, since: int, limit: int, *, received_too: bool) -> list[SharedEntry]:
    rows = ctx.db.all(
        f"SELECT s.position, lessons.kind, lessons.key, {ledger.COLUMNS} FROM shared_evidence s"
        " JOIN evidence ON evidence.lesson = s.lesson AND evidence.id = s.entry"
        " JOIN lessons ON lessons.id = s.lesson"
        " WHERE s.project = :project AND s.position > :since AND (:received_too = 1 OR s.received = 0)"
        " AND lessons.audience = 'team' ORDER BY s.position LIMIT :limit",
        project=project,
        since=since,
        limit=limit,
        received_too=received_too,
    )
    return [SharedEntry(row[0], row[1], row[2], ledger.from_row(row[3:])) for row in rows]


def entry_ids(ctx: Context, project: str, lesson_id: str, *, only_received: bool = False) -> set[str]:
    """Return the ids of the lesson's entries that are in the journal."""
    sql = "SELECT entry FROM shared_evidence WHERE lesson = :lesson AND project = :project AND received >= :received"
    return set(ctx.db.column(sql, lesson=lesson_id, project=project, received=only_received))


def add_entry(ctx: Context, project: str, lesson_id: str, entry_id: str, *, received: bool) -> None:
    row = {"project": project, "lesson": lesson_id, "entry": entry_id, "received": received}
    ctx.db.insert("shared_evidence", row | {"position": _next_position(ctx)})


def move_to_end(ctx: Context, project: str, lesson_id: str, entry_id: str) -> None:
    sql = "UPDATE shared_evidence SET position = :next WHERE lesson = :lesson AND entry = :id AND project = :project"
    ctx.db.execute(sql, next=_next_position(ctx), lesson=lesson_id, id=entry_id, project=project)


def withdraw_own_entries(ctx: Context, lesson_id: str) -> None:
    """Take out of the journal the entries of a lesson that were made here. The evidence itself stays."""
    ctx.db.execute("DELETE FROM shared_evidence WHERE lesson = :lesson AND received = 0", lesson=lesson_id)


def erase_evidence(ctx: Context, lesson: Lesson, entries: Iterable[Entry]) -> None:
    ctx.db.execute_many("DELETE FROM evidence WHERE lesson = :lesson AND id = :id", map(Entry._asdict, entries))
    told.drop_about(ctx, [lesson.id])
    ledger.refold(ctx, lesson)


def _next_position(ctx: Context) -> int:
    return counters.advance(ctx, counters.REVISION)
