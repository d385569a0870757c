"""How many characters the hooks add to agents' contexts."""

from hardwon.model import clock
from hardwon.store.context import IN_SCOPE, Context, in_scope


def add(ctx: Context, trace: str, characters: int) -> None:
    ctx.db.execute(
        "INSERT INTO context_added VALUES (:trace, :day, :characters) ON CONFLICT (trace, day)"
        " DO UPDATE SET characters = context_added.characters + :characters",
        trace=trace,
        day=clock.now() // clock.DAY,
        characters=characters,
    )


def per_day(ctx: Context, days: int) -> int:
    """Return the mean over those of the last days on which anything was added."""
    totals = ctx.db.column(
        "SELECT sum(characters) FROM context_added JOIN traces ON traces.id = trace"
        f" WHERE day > :since AND {IN_SCOPE} GROUP BY day",
        since=clock.now() // clock.DAY - days,
        **in_scope(ctx.narrow(None)),
    )
    return round(int(sum(totals)) / len(totals)) if totals else 0
