"""A laptop's side of a sync with a server.

Each page is stored before the link moves past it, so a sync that is cut off at any point repeats a page at worst.
"""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from math import inf

from hardwon.exchange.sync import journal, links, receiving, wire
from hardwon.exchange.sync.links import Link
from hardwon.exchange.sync.shared import Shared
from hardwon.model.errors import HardwonError, Refused
from hardwon.store import leases, log, projects
from hardwon.store.context import Context

Post = Callable[[wire.Request], wire.Reply]

_SLICE_SECONDS = 20


def sync(ctx: Context, link: Link, post: Post, deadline: float = inf) -> Counter[str]:
    """Counts what `receiving.receive` does, the lessons `sent`, and 1 for `read_only` if the token may not send."""
    tally: Counter[str] = Counter()
    sent: set[str] = set()
    restarts = 0
    # The first request only asks, so that we learn whose journal it is and whether we may write.
    page = journal.Page([], link.sent, more=False)
    while time.monotonic() < deadline:
        reply = post(request(ctx, link, page.lessons))
        if reply.journal != link.journal or reply.position < link.received:
            # A journal that is new to us, or was restored from a backup: our positions mean nothing in it.
            if (restarts := restarts + 1) > 1:
                raise Refused(f"The replicas behind {link.target} do not share one database.")
            link, page = Link(link.project, link.target, reply.journal), journal.Page([], 0, more=False)
            continue
        journal.catch_up(ctx, link.project, relay=False)
        tally += receiving.receive(ctx, link.project, reply.lessons, from_relay=True)
        sent |= {item.name for item in page.lessons}
        link = link._replace(sent=page.position, received=reply.position)
        links.advance(ctx, link)
        if reply.may_write:
            page = journal.read(ctx, link.project, link.sent, relay=False)
        tally["read_only"] = not reply.may_write
        if not (reply.more or (reply.may_write and page.lessons)):
            break
    tally["sent"] = len(sent)
    return tally


def request(ctx: Context, link: Link, lessons: list[Shared]) -> wire.Request:
    name = next((project.name for project in projects.every(ctx) if project.id == link.project), "")
    # A remote that is a folder is a path of this machine, which means nothing to others.
    remotes = [remote for remote in projects.keys_of(ctx, link.project, "remote:") if _is_hosted(remote)]
    return wire.Request(name, min(remotes, default=""), link.received, lessons)


def in_background(ctx: Context) -> None:
    """The chore of `serve`. An outage is no trouble worth logging, but a refusal is, since it will not pass."""
    for link in links.every(ctx):
        if link.target == links.GIT:
            continue
        from hardwon.exchange.sync import transport

        try:
            with suppress(transport.Unreachable), leases.lease(ctx, f"sync:{link.project}") as ours:
                if ours:
                    post = partial(transport.post, link.target, links.token_for(ctx, link))
                    sync(ctx, link, post, time.monotonic() + _SLICE_SECONDS)
        except HardwonError as error:
            log.trouble(ctx.settings.home, "sync", error)


def _is_hosted(remote: str) -> bool:
    return "/" in remote and not remote.startswith(("/", ".", "\\")) and ":" not in remote.partition("/")[0]
