"""Landing the events that wait in the spool. Every command does it, so it loads little while there are none."""

import time

from hardwon.events import spool
from hardwon.model.errors import StoreError
from hardwon.model.events import Event
from hardwon.store.context import Context
from hardwon.store.database import PAUSE_SECONDS, TURN_SECONDS

_MOST_TRIES = 3
"""An event on which this many processes died is stored without being learned from, so that those behind it get on."""


def drain(ctx: Context, seconds: float = 2.0, *, before: Event | None = None) -> int:
    """Land events in their order for about this long: all, or those that must be stored `before` an event.

    One that the store refuses stays, with its agent's later ones, and the error is raised once the others have landed.
    What the events call for is said at their conversation's next event.
    """
    if ctx.db.dialect != "sqlite":
        # Steps stay on this machine, and never go to a team's database.
        return 0
    deadline, landed = time.monotonic() + seconds, 0
    refused: dict[str, StoreError] = {}

    def due() -> list[spool.Waiting]:
        return [item for item in spool.waiting(ctx.settings.home, before=before) if item.agent not in refused]

    while time.monotonic() < deadline and due():
        time.sleep(PAUSE_SECONDS if landed else 0)
        # Listed again under the write lock, so that two processes cannot overtake each other.
        with ctx.db.write():
            done = _land(ctx, due(), min(deadline, time.monotonic() + TURN_SECONDS), refused)
        # Should the process die here, they land again, which stores nothing twice.
        for item in done:
            spool.remove(item)
        landed += len(done)
    if refused:
        raise next(iter(refused.values()))
    return landed


def _land(
    ctx: Context, items: list[spool.Waiting], until: float, refused: dict[str, StoreError]
) -> list[spool.Waiting]:
    """Try at least one of these, and return those that are dealt with. Adds to `refused`, by agent."""
    from hardwon.events import flow

    done = []
    for item in items:
        if item.agent in refused:
            continue
        try:
            with spool.trying(ctx.settings.home, item) as event:
                if event:
                    flow.land_late(ctx, event, learn=item.tries < _MOST_TRIES)
            done.append(item)
        except StoreError as error:
            if not ctx.db.in_transaction():
                raise
            refused[item.agent] = error
        if time.monotonic() > until:
            break
    return done
