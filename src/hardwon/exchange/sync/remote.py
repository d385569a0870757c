"""A laptop's side of a sync with a server.

Each page is stored before the link moves past it, so a sync that is cut off at any point repeats a page at worst.
"""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from math import inf

from hardwon.exchange.sync import journal, links, receiving, shared, wire
from hardwon.exchange.sync.shared import GAPS, Shared
from hardwon.model.errors import HardwonError, Refused
from hardwon.store import counters, leases, log, projects, remotes
from hardwon.store.context import Context
from hardwon.store.sync import Link, every_link, save_positions

Post = Callable[[wire.Request], wire.Reply]

_SLICE_SECONDS = 20


def sync(ctx: Context, link: Link, post: Post, deadline: float = inf) -> Counter[str]:
    """Exchange pages until both sides have everything, or the deadline passes.

    Counts what `receiving.receive` does, the lessons `sent`, and 1 for `read_only` if the token may not send. The
    GAPS are totals since the link began, so that a person also hears of those that a background sync met.
    """
    tally: Counter[str] = Counter()
    gaps = Counter({name: counters.get(ctx, f"{name}:{link.project}") for name in GAPS})
    sent: set[str] = set()
    restarts, server_reads = 0, 1
    # The first request only asks, so that we learn whose journal it is, what it reads and whether we may write.
    page = journal.Page([], link.sent, more=False)
    while time.monotonic() < deadline:
        outgoing, unsent = shared.readable_in(server_reads, page.lessons)
        reply = post(request(ctx, link, outgoing))
        server_reads = reply.reads
        if _journal_of(reply) != link.journal or reply.position < link.received:
            # A journal that is new to us, or was restored from a backup: our positions mean nothing in it.
            if (restarts := restarts + 1) > 1:
                raise Refused(f"The replicas behind {link.target} do not share one database and one version.")
            link, page = Link(link.project, link.target, _journal_of(reply)), journal.Page([], 0, more=False)
            gaps.clear()
            continue
        journal.catch_up(ctx, link.project, relay=False)
        tally += receiving.receive(ctx, link.project, reply.lessons, from_relay=True)
        sent |= {item.name for item in outgoing}
        gaps += shared.gaps_in(reply.lessons) + Counter(skipped=reply.left_out, unsent=unsent + reply.skipped)
        link = link._replace(sent=page.position, received=reply.position)
        with ctx.db.write():
            save_positions(ctx, link)
            for name in GAPS:
                counters.put(ctx, f"{name}:{link.project}", gaps[name])
        if reply.may_write:
            page = journal.read(ctx, link.project, link.sent, relay=False)
        tally["read_only"] = not reply.may_write
        if not (reply.more or (reply.may_write and page.lessons)):
            break
    tally["sent"] = len(sent)
    return tally + gaps


def request(ctx: Context, link: Link, lessons: list[Shared]) -> wire.Request:
    name = next((project.name for project in projects.every(ctx) if project.id == link.project), "")
    # A remote that is a folder is a path of this machine, which means nothing to others.
    hosted = filter(_is_hosted, projects.keys_of(ctx, link.project, "remote:"))
    # Nor does an SSH alias, which a project is known by too.
    names = (remotes.canonical(f"ssh://{remote}", ctx.settings.user_home) for remote in hosted)
    return wire.Request(name, min(names, default=""), link.received, lessons, shared.newest_format())


def in_background(ctx: Context) -> None:
    """Sync with each server, as a chore of `serve`. A refusal is logged; an outage will pass, and is not."""
    for link in every_link(ctx):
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


def _journal_of(reply: wire.Reply) -> int:
    """Return the number under which positions are kept. An upgrade of either side changes it.

    Everything is then exchanged afresh, and so what was skipped before arrives.
    """
    return reply.journal ^ ((shared.newest_format() - 1) << 8 | (reply.reads - 1))


def _is_hosted(remote: str) -> bool:
    return "/" in remote and not remote.startswith(("/", ".", "\\")) and ":" not in remote.partition("/")[0]
