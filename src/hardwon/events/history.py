"""Learning from past conversations: each transcript once, and after that only what it has gained."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice

from hardwon.clients.recordings import Recording
from hardwon.events import flow, switch
from hardwon.model.errors import InvalidInput
from hardwon.model.events import Event
from hardwon.model.ids import derived_id
from hardwon.model.records import Json
from hardwon.store import bookmarks, traces
from hardwon.store.context import Context
from hardwon.store.counts import rows

_BATCH = 50
"""Events to a transaction: few enough that a hook never waits long for the store."""
_WITH_PASSAGES = "2 "
"""Opens the version of a file whose passages were kept."""


def learn(ctx: Context, paths: list[str], advance: Callable[[int], None] = lambda size: None) -> Json:
    """Oldest file first. `advance` is told of the bytes dealt with, which add up to `size_of` all the paths."""
    ctx = flow.away_from_disk(ctx)
    counts: Counter[str] = Counter()
    conversations: set[str] = set()
    skipped = []
    lessons_before = rows(ctx, "lessons")
    for path in sorted(paths, key=_modified):
        try:
            conversations |= _learn_from(ctx, path, counts, advance)
        except InvalidInput as error:
            skipped.append(str(error))
    return {
        "files": counts["files"],
        "unchanged_files": counts["unchanged_files"],
        "conversations": len(conversations),
        "steps": counts["steps"],
        "failed_steps": counts["failed"],
        "rejected_steps": counts["rejected"],
        "new_lessons": rows(ctx, "lessons") - lessons_before,
        "skipped_lines": counts["skipped_lines"],
        "skipped_files": skipped,
        "project_ids": sorted({trace.project for each in conversations if (trace := traces.get(ctx, each))}),
    }


def unread(ctx: Context, paths: list[str]) -> list[str]:
    """Return the files that `learn` has not read to their present end. Those that it cannot open are left out."""
    found = []
    for path in paths:
        with suppress(InvalidInput):
            bookmark, version = _bookmark(ctx, path)
            found += [path] * (bookmark.version != version)
    return found


def size_of(path: str) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else 0


def _learn_from(ctx: Context, path: str, counts: Counter[str], advance: Callable[[int], None]) -> set[str]:
    """Returns the traces that gained steps."""
    bookmark, version = _bookmark(ctx, path)
    if bookmark.version and not bookmark.version.startswith(_WITH_PASSAGES):
        _add_passages(ctx, path)
        bookmark = bookmark._replace(version=_WITH_PASSAGES + bookmark.version)
        bookmarks.save(ctx, bookmark)
    if bookmark.version == version:
        counts["unchanged_files"] += 1
        advance(size_of(path))
        return set()
    recording = Recording(path, bookmark.position if bookmark.position < size_of(path) else 0)
    grown: set[str] = set()
    done, resume_at, all_kept = 0, recording.start, True
    for batch in _batches(recording):
        kept = [event for event, _ in batch if switch.is_on(ctx.settings, event)]
        all_kept &= len(kept) == len(batch)
        grown |= _absorb(ctx, kept, counts)
        # Next time the last turn is read again, since its calls and its answer may not all be written yet.
        resume_at = max([resume_at, *(offset for event, offset in batch if event.moment == "prompt")])
        reached = min(recording.offset, size_of(path))
        advance(reached - done)
        done = reached
    advance(size_of(path) - done)
    counts.update(files=1, skipped_lines=recording.skipped)
    if all_kept:
        bookmarks.save(ctx, bookmark._replace(position=resume_at, version=version))
    return grown


def _add_passages(ctx: Context, path: str) -> None:
    """Read a file again for what was not kept the first time. No step is added, so none that has gone comes back."""
    for batch in _batches(Recording(path)):
        with ctx.db.write():
            for event, _ in batch:
                if switch.is_on(ctx.settings, event):
                    flow.absorb_words(ctx, event)


def _absorb(ctx: Context, events: list[Event], counts: Counter[str]) -> set[str]:
    with ctx.db.write():
        steps = [step for event in flow.in_their_time(events) for step in flow.absorb(ctx, event)]
        grown = {step.trace for step in steps}
        for trace in grown:
            bookmarks.note_read(ctx, trace)
    counts.update(step.outcome for step in steps)
    counts["steps"] += len(steps)
    return grown


def _batches(recording: Recording) -> Iterator[list[tuple[Event, int]]]:
    placed = ((event, recording.offset) for event in recording.events())
    while batch := list(islice(placed, _BATCH)):
        yield batch


def _bookmark(ctx: Context, path: str) -> tuple[bookmarks.Bookmark, str]:
    """The file's bookmark and present version. With another first line it is another file."""
    try:
        with open(path, "rb") as file:
            first_line = file.readline(4096)
    except OSError as error:
        raise InvalidInput(f"{path} cannot be read: {error.strerror}") from error
    # A SQLite database grows in its log.
    version = _WITH_PASSAGES + " ".join(f"{size_of(part)}:{_modified(part)}" for part in (path, f"{path}-wal"))
    return bookmarks.get(ctx, derived_id("learn", path, first_line.hex())), version


def _modified(path: str) -> int:
    with suppress(OSError):
        return os.stat(path).st_mtime_ns
    return 0
