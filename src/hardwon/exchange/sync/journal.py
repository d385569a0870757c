"""The journal of what a project has to share, in the order in which it became shareable here.

Positions are handed out under the store's write lock, so they become visible in order however transactions overlap.
A reader that remembers the last position it saw therefore misses nothing.
"""

from collections.abc import Container
from typing import NamedTuple

from hardwon import kinds
from hardwon.exchange.sync import shared
from hardwon.exchange.sync.shared import Shared
from hardwon.model.lessons import Entry, Identity, Lesson, is_explicit
from hardwon.store import counters, forgetting, ledger, lessons, sync, tombstones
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
    """Return the page that follows position `since`. A server is a `relay`: it passes on what it received too."""
    with ctx.db.snapshot():
        forgotten = sync.tombstones_after(ctx, project, since, PAGE)
        evidence = sync.entries_after(ctx, project, since, PAGE, received_too=relay)
        latest = _latest(ctx)
        theirs = filter(None, (lessons.stored(ctx, name) for name in {item.entry.lesson for item in evidence}))
        kept_back = {lesson.id for lesson in theirs if shared.key_may_be_secret(lesson)}
    found = {position: Shared(name, forgotten=time) for position, name, time in forgotten}
    for position, kind, key, entry in evidence:
        entries = () if entry.lesson in kept_back else (shared.outgoing(entry),)
        found[position] = Shared(shared.name_of(kind, key), kind, key, entries)
    taken, size = [], 0
    for position in sorted(found):
        taken.append(found[position])
        size += len(to_json(found[position]))
        if len(taken) == PAGE or size > _PAGE_CHARACTERS:
            return Page(shared.gathered(taken), position, more=True)
    return Page(shared.gathered(taken), latest, more=False)


def join(ctx: Context, project: str) -> None:
    """Mark where sharing starts. What was forgotten before was private, and must erase nothing of the team's."""
    counters.put(ctx, f"joined:{project}", _latest(ctx))


def readmit(ctx: Context, project: str, identity: Identity) -> None:
    """Let in the team's copy of a lesson that was forgotten here before the sharing began."""
    sync.drop_old_tombstone(ctx, identity.id, until=_joined(ctx, project))


def catch_up(ctx: Context, project: str, *, relay: bool) -> None:
    """Add the store's changes to the journal. A laptop keeps back a held lesson until its owner has approved it."""
    mark = f"shared:{project}"
    while counters.get(ctx, mark) < _latest(ctx):
        with ctx.db.write():
            since = counters.get(ctx, mark)
            for name, time in sync.forgotten_here(ctx, project, max(since, _joined(ctx, project))):
                forget(ctx, project, name, time)
            changed = sync.changed_lessons(ctx, project, since, _LESSONS_A_WRITE)
            for _, lesson in changed:
                _enter_lesson(ctx, project, lesson, relay)
            reached = changed[-1][0] if len(changed) == _LESSONS_A_WRITE else _latest(ctx)
            counters.put(ctx, mark, reached)
        if len(changed) < _LESSONS_A_WRITE:
            return


def introduce(ctx: Context, project: str, identity: Identity) -> int:
    """Tie a lesson to its shared name, so that a later `forget` can travel. Returns when it was last forgotten."""
    name = shared.name_of(identity.kind, identity.key)
    sync.name_lesson(ctx, project, name, identity.id)
    forget(ctx, project, name, sync.forgotten_at(ctx, identity.id, since=_joined(ctx, project)))
    return sync.named(ctx, project, name)[1]


def forget(ctx: Context, project: str, name: str, time: int, *, from_relay: bool = False) -> bool:
    """Enter a tombstone and apply it. Returns whether it erased anything.

    Which later entries outlive it depends on when the lesson's revival became known. A relay settles that for all:
    on its tombstone we drop what we had received, and it sends the survivors again.
    """
    lesson_id, known = sync.named(ctx, project, name)
    if time < known or (time == known and not from_relay):
        return False
    sync.add_tombstone(ctx, project, name, lesson_id, time)
    lesson = lessons.stored(ctx, lesson_id)
    if not lesson or lesson.identity.id != lesson_id or not shared.is_for_the_team(lesson):
        return False
    void = sync.entry_ids(ctx, project, lesson.id, only_received=True) if from_relay else ()
    erased = _prune(ctx, project, lesson, time, void)
    # The survivors follow the tombstone, led by the statement that revived the lesson.
    for entry in sorted(evidence_of(ctx, project, lesson), key=lambda entry: not is_explicit(entry)):
        sync.move_to_end(ctx, project, lesson.id, entry.id)
    return erased


def evidence_of(ctx: Context, project: str, lesson: Lesson) -> list[Entry]:
    return [entry for entry in ledger.entries(ctx, lesson.id) if shared.belongs(entry, lesson, project)]


def enter(ctx: Context, project: str, lesson_id: str, entries: list[Entry], *, received: bool) -> None:
    # A statement first, so that a page which ends among these still revives a forgotten lesson.
    for entry in sorted(entries, key=lambda entry: (not is_explicit(entry), not entry.content, entry.time)):
        sync.add_entry(ctx, project, lesson_id, entry.id, received=received)


def _enter_lesson(ctx: Context, project: str, lesson: Lesson, relay: bool) -> None:
    if not shared.is_for_the_team(lesson):
        # Should it become the team's again, all of it is news.
        sync.withdraw_own_entries(ctx, lesson.id)
        return
    if kinds.of(lesson).is_named_by_key and project not in lesson.projects:
        return
    if forgotten := introduce(ctx, project, lesson.identity):
        _prune(ctx, project, lesson, forgotten)
    if lesson.state == "held" and not relay:
        return
    known, new, retired = sync.entry_ids(ctx, project, lesson.id), [], False
    for entry in evidence_of(ctx, project, lesson):
        retired |= entry.kind == "retired"
        if entry.id not in known and shared.is_news(entry, was_retired=retired):
            new.append(entry)
    enter(ctx, project, lesson.id, new, received=False)


def _prune(ctx: Context, project: str, lesson: Lesson, forgotten: int, void: Container[str] = ()) -> bool:
    """Erase the evidence that a team's tombstone covers, and return whether there was any.

    A habit lives on in the other projects that have it.
    """
    evidence = evidence_of(ctx, project, lesson)
    kept = {entry.id for entry in ledger.surviving((e for e in evidence if e.id not in void), forgotten)}
    doomed = [entry for entry in evidence if entry.id not in kept]
    if doomed and forgetting.is_spared(ctx, lesson, "team", forgotten):
        return False
    spans_projects = kinds.of(lesson).is_named_by_key
    if not spans_projects:
        tombstones.leave(ctx, lesson.identity.id, forgotten)
    if not doomed:
        return False
    if not kept and (not spans_projects or lesson.projects == [project]):
        forgetting.erase(ctx, lesson)
        return True
    sync.erase_evidence(ctx, lesson, doomed)
    return True


def _joined(ctx: Context, project: str) -> int:
    return counters.get(ctx, f"joined:{project}")


def _latest(ctx: Context) -> int:
    return counters.get(ctx, counters.REVISION)
