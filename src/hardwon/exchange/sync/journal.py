"""The journal of what a project has to share, in the order in which it became shareable here.

Positions are handed out under the store's write lock, so they become visible in order however transactions overlap.
A reader that remembers the last position it saw therefore misses nothing.
"""

from collections.abc import Container
from typing import NamedTuple

from hardwon.exchange.sync import shared
from hardwon.exchange.sync.shared import Shared
from hardwon.model.lessons import Entry, Identity, Lesson, is_explicit
from hardwon.store import counters, forgetting, ledger, lessons, tombstones
from hardwon.store.context import Context
from hardwon.store.database import to_json

PAGE = 500
_PAGE_CHARACTERS = 1_000_000
_LESSONS_A_WRITE = 50


class Page(NamedTuple):
    lessons: list[Shared]
    position: int
    more: bool


def read(ctx: Context, project: str, since: int, *, relay: bool) -> Page:
    """What came after `since`. A server is a `relay`: it passes on what it received too."""
    asked = {"project": project, "since": since, "most": PAGE}
    with ctx.db.snapshot():
        forgotten = ctx.db.all(
            "SELECT position, name, forgotten FROM shared_lessons"
            " WHERE project = :project AND position > :since ORDER BY position LIMIT :most",
            **asked,
        )
        evidence = ctx.db.all(
            f"SELECT s.position, lessons.kind, lessons.key, {ledger.COLUMNS} FROM shared_evidence s"
            " JOIN evidence ON evidence.lesson = s.lesson AND evidence.id = s.entry"
            " JOIN lessons ON lessons.id = s.lesson"
            " WHERE s.project = :project AND s.position > :since AND (:relay = 1 OR s.received = 0)"
            " AND lessons.audience = 'team' ORDER BY s.position LIMIT :most",
            relay=relay,
            **asked,
        )
        latest = _latest(ctx)
    found = {position: Shared(name, forgotten=time) for position, name, time in forgotten}
    for position, kind, key, *row in evidence:
        found[position] = Shared(shared.name_of(kind, key), kind, key, (shared.portable(ledger.from_row(tuple(row))),))
    taken, size = [], 0
    for position in sorted(found):
        taken.append(found[position])
        size += len(to_json(found[position]))
        if len(taken) == PAGE or size > _PAGE_CHARACTERS:
            return Page(shared.gathered(taken), position, more=True)
    return Page(shared.gathered(taken), latest, more=False)


def join(ctx: Context, project: str) -> None:
    """Sharing starts here. What was forgotten until now was a private matter, and must erase nothing of the team's."""
    counters.put(ctx, f"joined:{project}", _latest(ctx))


def readmit(ctx: Context, project: str, identity: Identity) -> None:
    """Let in the team's copy of a lesson that was forgotten here before the sharing began."""
    sql = "DELETE FROM tombstones WHERE id = :id AND revision <= :joined"
    ctx.db.execute(sql, id=identity.id, joined=_joined(ctx, project))


def catch_up(ctx: Context, project: str, *, relay: bool) -> None:
    """Enter what has changed in the store. A laptop keeps back a held lesson until its owner has approved it."""
    mark = f"shared:{project}"
    while counters.get(ctx, mark) < _latest(ctx):
        with ctx.db.write():
            since = counters.get(ctx, mark)
            for name, time in ctx.db.all(
                "SELECT s.name, t.time FROM tombstones t JOIN shared_lessons s ON s.lesson = t.id"
                " WHERE t.revision > :since AND s.project = :project",
                since=max(since, _joined(ctx, project)),
                project=project,
            ):
                forget(ctx, project, name, time)
            changed = ctx.db.all(
                f"SELECT revision, {lessons.COLUMNS} FROM lessons WHERE revision > :since AND (project = :project"
                f" OR (kind = 'habit' AND {lessons.IN_SCOPE})) ORDER BY revision LIMIT :most",
                since=since,
                project=project,
                everywhere=0,
                scope=[project],
                most=_LESSONS_A_WRITE,
            )
            for row in changed:
                _enter_lesson(ctx, project, lessons.from_row(row[1:]), relay)
            reached = changed[-1][0] if len(changed) == _LESSONS_A_WRITE else _latest(ctx)
            counters.put(ctx, mark, reached)
        if len(changed) < _LESSONS_A_WRITE:
            return


def introduce(ctx: Context, project: str, identity: Identity) -> int:
    """Tie a lesson to its shared name, so that a later `forget` can travel. Returns when it was last forgotten."""
    name = shared.name_of(identity.kind, identity.key)
    ctx.db.execute(
        "INSERT INTO shared_lessons VALUES (:project, :name, :lesson, 0, 0) ON CONFLICT (project, name)"
        " DO UPDATE SET lesson = :lesson WHERE shared_lessons.lesson = ''",
        project=project,
        name=name,
        lesson=identity.id,
    )
    sql = "SELECT time FROM tombstones WHERE id = :id AND revision > :joined"
    forget(ctx, project, name, ctx.db.value(sql, id=identity.id, joined=_joined(ctx, project)) or 0)
    return _tombstone(ctx, project, name)[1]


def forget(ctx: Context, project: str, name: str, time: int, *, from_relay: bool = False) -> bool:
    """Enter a tombstone and apply it. Returns whether it erased anything.

    Which later entries outlive it depends on when the lesson's revival became known. A relay settles that for all:
    on its tombstone we drop what we had received, and it sends the survivors again.
    """
    lesson_id, known = _tombstone(ctx, project, name)
    if time < known or (time == known and not from_relay):
        return False
    position = counters.advance(ctx, counters.REVISION)
    row = {"project": project, "name": name, "lesson": lesson_id, "forgotten": time, "position": position}
    ctx.db.insert("shared_lessons", row, replace_on="project, name")
    lesson = lessons.stored(ctx, lesson_id)
    if not lesson or lesson.identity.id != lesson_id or not shared.is_for_the_team(lesson):
        return False
    erased = _prune(ctx, project, lesson, time, _entered(ctx, project, lesson.id, received=True) if from_relay else ())
    # The survivors follow the tombstone, led by the statement that revived the lesson.
    for entry in sorted(evidence_of(ctx, project, lesson), key=lambda entry: not is_explicit(entry)):
        ctx.db.execute(
            "UPDATE shared_evidence SET position = :next WHERE lesson = :lesson AND entry = :id AND project = :project",
            next=counters.advance(ctx, counters.REVISION),
            lesson=lesson.id,
            id=entry.id,
            project=project,
        )
    return erased


def evidence_of(ctx: Context, project: str, lesson: Lesson) -> list[Entry]:
    return [entry for entry in ledger.entries(ctx, lesson.id) if shared.belongs(entry, lesson, project)]


def enter(ctx: Context, project: str, lesson_id: str, entries: list[Entry], *, received: bool) -> None:
    # A statement first, so that a page which ends among these still revives a forgotten lesson.
    for entry in sorted(entries, key=lambda entry: (not is_explicit(entry), not entry.content, entry.time)):
        row = {"project": project, "lesson": lesson_id, "entry": entry.id, "received": received}
        ctx.db.insert("shared_evidence", row | {"position": counters.advance(ctx, counters.REVISION)})


def _enter_lesson(ctx: Context, project: str, lesson: Lesson, relay: bool) -> None:
    if not shared.is_for_the_team(lesson):
        # Should it become the team's again, all of it is news.
        ctx.db.execute("DELETE FROM shared_evidence WHERE lesson = :lesson AND received = 0", lesson=lesson.id)
        return
    if lesson.kind == "habit" and project not in lesson.projects:
        return
    if forgotten := introduce(ctx, project, lesson.identity):
        _prune(ctx, project, lesson, forgotten)
    if lesson.state == "held" and not relay:
        return
    known, new, retired = _entered(ctx, project, lesson.id), [], False
    for entry in evidence_of(ctx, project, lesson):
        retired |= entry.kind == "retired"
        if entry.id not in known and shared.is_news(entry, was_retired=retired):
            new.append(entry)
    enter(ctx, project, lesson.id, new, received=False)


def _prune(ctx: Context, project: str, lesson: Lesson, forgotten: int, void: Container[str] = ()) -> bool:
    """A team's tombstone erases that team's evidence alone: a habit lives on in the other projects that have it."""
    evidence = evidence_of(ctx, project, lesson)
    kept = {entry.id for entry in ledger.surviving((e for e in evidence if e.id not in void), forgotten)}
    doomed = [entry for entry in evidence if entry.id not in kept]
    if lesson.kind != "habit":
        tombstones.leave(ctx, lesson.identity.id, forgotten)
    if not doomed:
        return False
    if not kept and (lesson.kind != "habit" or lesson.projects == [project]):
        forgetting.erase(ctx, lesson)
        return True
    ctx.db.execute_many("DELETE FROM evidence WHERE lesson = :lesson AND id = :id", map(Entry._asdict, doomed))
    ledger.refold(ctx, lesson)
    return True


def _entered(ctx: Context, project: str, lesson_id: str, *, received: bool = False) -> set[str]:
    """The ids of the lesson's entries in the journal: all, or only those that were `received`."""
    sql = "SELECT entry FROM shared_evidence WHERE lesson = :lesson AND project = :project AND received >= :received"
    return set(ctx.db.column(sql, lesson=lesson_id, project=project, received=received))


def _tombstone(ctx: Context, project: str, name: str) -> tuple[str, int]:
    sql = "SELECT lesson, forgotten FROM shared_lessons WHERE project = :project AND name = :name"
    return ctx.db.one(sql, project=project, name=name) or ("", 0)


def _joined(ctx: Context, project: str) -> int:
    return counters.get(ctx, f"joined:{project}")


def _latest(ctx: Context) -> int:
    return counters.get(ctx, counters.REVISION)
