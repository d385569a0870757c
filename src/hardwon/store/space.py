"""Giving disk space back after many steps have expired or been forgotten."""

from hardwon.model import clock
from hardwon.model.errors import StoreError
from hardwon.store import leases, log
from hardwon.store.context import Context
from hardwon.store.search import index

_LEAST_SHARE = 0.25
"""Less free space than this is soon filled by new steps, and not worth rewriting the file for."""
_LEAST_PAGES = 64


def reclaim(ctx: Context) -> None:
    """Rewrite a SQLite store of which much is free. PostgreSQL's own vacuum does this for it."""
    if ctx.db.dialect != "sqlite":
        return
    if ctx.db.value("PRAGMA freelist_count") < max(_LEAST_SHARE * ctx.db.value("PRAGMA page_count"), _LEAST_PAGES):
        return
    with leases.lease(ctx, "reclaim", every=clock.MINUTE) as is_ours:
        if not is_ours:
            return
        try:
            with ctx.db.write():
                index.scrub(ctx)
            ctx.db.execute("VACUUM")
            ctx.db.scrub()
        except StoreError as error:  # such as no room for the copy, which must not be tried by every process at once
            log.trouble(ctx.settings.home, "reclaim", error)
