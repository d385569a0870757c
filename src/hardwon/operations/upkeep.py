"""The chores that a daemon would do. Each is bounded in time, and takes a lease if only one process may do it."""

from collections.abc import Callable
from importlib import import_module

from hardwon.store import log
from hardwon.store.context import Context

# Named rather than imported, so that a process pays only for those that it runs.
FIRST = (
    "exchange.originals.automatic.import_original",
    "events.backlog.drain",
    "lessons.ageing.follow_thresholds",
)
"""Done before the first answer, which would be wrong without them."""
QUICK = (
    *FIRST,
    "learn.failures.dead_ends.expire",
    "learn.failures.rejudging.run_slice",
    "learn.commands.backfill.catch_up",
)
"""Cheap when there is nothing to do: run by commands as well."""
BACKGROUND = (
    "events.backlog.drain",
    "knowledge.analysis.run_if_due",
    "lessons.clashes.report",
    "knowledge.keeping.catch_up",
    "events.commits.catch_up",
    "learn.failures.rejudging.run_slice",
    "store.expiry.expire",
    "store.space.reclaim",
    "exchange.sync.remote.in_background",
)
"""Run by the server, beside its requests."""
EAGER = ("store.search.semantic.embedding.keep_up",)
"""Run by the server every few seconds."""


def run(ctx: Context, chores: tuple[str, ...]) -> None:
    """A chore that fails is logged, and stops neither the others nor the caller."""
    for name in chores:
        module, _, function = name.rpartition(".")
        try:
            chore: Callable[[Context], object] = getattr(import_module(f"hardwon.{module}"), function)
            chore(ctx._replace(origin="mined"))
        except Exception as error:
            log.trouble(ctx.settings.home, name, error)
