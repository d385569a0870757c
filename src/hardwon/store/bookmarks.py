"""How far each transcript has been read. A lost bookmark costs only time, since no step is recorded twice."""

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
