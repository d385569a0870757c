"""The server's side of a sync. It remembers nothing of a laptop, so any replica can answer any request."""

import secrets
import zlib

from hardwon import kinds
from hardwon.exchange.sync import journal, receiving, shared, wire
from hardwon.exchange.sync.shared import Shared
from hardwon.model.errors import InvalidInput, Refused
from hardwon.model.records import GLOBAL, Json, Place
from hardwon.store import counters, lessons, project_keys, projects
from hardwon.store.context import Context


def answer(ctx: Context, asked: wire.Request, *, may_write: bool) -> Json:
    """Store what a laptop sent, and return the next page of the journal as far as that laptop can read it."""
    project = _project(ctx, asked, may_write)
    arrived = [_permitted(ctx, project, item) for item in asked.lessons if item.entries or item.forgotten]
    # The journal is one for all callers, so it is kept with the whole store in view.
    ctx = ctx._replace(allowed=None)
    journal.catch_up(ctx, project, relay=True)
    receiving.receive(ctx, project, arrived)
    page = journal.read(ctx, project, asked.since, relay=True)
    readable, left_out = shared.readable_in(asked.reads, page.lessons)
    number, reads = _journal_number(ctx, project), shared.newest_format()
    skipped = sum(item.skipped for item in asked.lessons)
    return wire.dump(wire.Reply(number, page.position, page.more, may_write, readable, reads, left_out, skipped))


def _project(ctx: Context, asked: wire.Request, may_write: bool) -> str:
    """Find or add the project, by remote and then by name. One name with two remotes is two projects."""
    # The name is taken from the remote, or a token for one project could claim the remote of another.
    place = Place(asked.remote.rpartition("/")[2] or asked.project, remote=asked.remote)
    project = GLOBAL if not place.name else _find(ctx, place)
    if ctx.allowed is not None and project not in ctx.allowed:
        raise Refused(f"This token does not open {place.name or 'the global lessons'}.")
    if project is None:
        if not may_write:
            raise InvalidInput(f"The server has no project {place.name!r} yet, and a read-only token cannot add it.")
        return projects.register(ctx, place)
    if may_write and place.remote and not projects.keys_of(ctx, project, "remote:"):
        project_keys.add(ctx, project, f"remote:{place.remote}")
    return project


def _find(ctx: Context, place: Place) -> str | None:
    if not place.remote:
        return projects.find_named(ctx, place.name)
    named = (project.id for project in projects.every(ctx) if project.name.lower() == place.name.lower())
    return projects.find(ctx, place) or next((one for one in named if not projects.keys_of(ctx, one, "remote:")), None)


def _permitted(ctx: Context, project: str, item: Shared) -> Shared:
    """Return the item under the token's name, without what would change a habit outside the token's projects."""
    entries = [entry._replace(author=ctx.author or entry.author) for entry in item.entries]
    known = lessons.stored(ctx, item.identity(project).id) if ctx.allowed is not None and entries else None
    if known and kinds.of(known).is_named_by_key and not set(known.projects) <= set(ctx.allowed or ()):
        entries = [entry._replace(content=None) for entry in entries if not shared.acts_everywhere(entry)]
    return item._replace(entries=tuple(entries))


def _journal_number(ctx: Context, project: str) -> int:
    while not (number := counters.get(ctx, counters.IDENTITY)):
        with ctx.db.write():
            counters.put(ctx, counters.IDENTITY, counters.get(ctx, counters.IDENTITY) or secrets.randbits(52))
    return number ^ zlib.crc32(project.encode())
