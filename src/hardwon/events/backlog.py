"""Landing the events that wait in the spool. Every command does it, so it loads little while there are none."""

from hardwon.events import spool
from hardwon.model.events import Event
from hardwon.store.context import Context


def drain(ctx: Context, seconds: float = 2.0, *, hurried: bool = False) -> int:
    """For about this long. What the events call for is said at their conversation's next event."""
    if ctx.db.dialect != "sqlite":
        # Steps stay on this machine, and never go to a team's database.
        return 0

    def land(event: Event) -> None:
        from hardwon.events.flow import land_late

        land_late(ctx, event)

    return spool.drain(ctx.settings.home, land, seconds, hurried=hurried)
