"""What has been read from transcripts and from hooks, so that no step is recorded twice.

A bookmark says how far a transcript has been read, and losing one costs only time. A sighting says which source has
given a step that has no call id.
"""

from typing import NamedTuple

from hardwon.model import clock
from hardwon.store.context import Context


class Bookmark(NamedTuple):
    id: str
    position: int = 0
    version: str = ""
    """The file's size and time when it was read."""


def get(ctx: Context, bookmark_id: str) -> Bookmark:
    row = ctx.db.one("SELECT id, position, version FROM bookmarks WHERE id = :id", id=bookmark_id)
    return Bookmark(*row) if row else Bookmark(bookmark_id)


def save(ctx: Context, bookmark: Bookmark) -> None:
    with ctx.db.write():
        ctx.db.insert("bookmarks", bookmark._asdict() | {"time": clock.now()}, replace_on="id")


def note_read(ctx: Context, trace: str) -> None:
    """Note that `learn` has read a past conversation, whose steps are kept for the full time from now."""
    ctx.db.insert("readings", {"trace": trace, "time": clock.now()}, replace_on="trace")


def read_at(ctx: Context, trace: str) -> int:
    """Return when `learn` last read the conversation; 0 for never."""
    return int(ctx.db.value("SELECT time FROM readings WHERE trace = :trace", trace=trace) or 0)


def sightings(ctx: Context, likeness: str) -> list[tuple[str, str, str, int]]:
    """Return the steps that look alike, in order: each one's id, hook's stamp, transcript's stamp and time."""
    return ctx.db.all(
        "SELECT step, hook_stamp, transcript_stamp, steps.time FROM sightings JOIN steps ON steps.id = step"
        " WHERE likeness = :likeness ORDER BY number",
        likeness=likeness,
    )


def add_sighting(ctx: Context, step: str, likeness: str, stamp: str, *, live: bool) -> None:
    stamps = {"hook_stamp": stamp if live else "", "transcript_stamp": "" if live else stamp}
    ctx.db.insert("sightings", {"step": step, "likeness": likeness} | stamps)


def stamp_sighting(ctx: Context, step: str, stamp: str, *, live: bool) -> None:
    """Note that the other source has given the step too."""
    column = "hook_stamp" if live else "transcript_stamp"
    ctx.db.execute(f"UPDATE sightings SET {column} = :stamp WHERE step = :step", stamp=stamp, step=step)
