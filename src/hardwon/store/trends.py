"""What happened over time: failures, the fixes that were given, and the calls that checks judged."""

import json
from collections.abc import Sequence
from typing import Final, NamedTuple

from hardwon.kinds import FIX
from hardwon.store.context import IN_SCOPE, Context, Scope, in_scope
from hardwon.store.listings import Page, Window

_IN_TIME: Final = "time >= :since AND time < :until"
_CHECKED: Final = f"evidence WHERE lesson IN :ids AND kind = 'checked' AND {IN_SCOPE}"


class Period(NamedTuple):
    """`buckets` stretches of equal `width`, from `start`."""

    start: int
    width: int
    buckets: int

    @property
    def end(self) -> int:
        return self.start + self.width * self.buckets


class Occurrence(NamedTuple):
    """Something that happened at a step of a conversation."""

    time: int
    project: str
    trace: str
    step: str
    subject: str
    """The id of the error, the fix or the instruction."""
    outcome: str
    what: str = ""
    """For a check, what was wrong."""


def activity(ctx: Context, scope: Scope) -> tuple[int, int] | None:
    """Return the times of the first and the last thing recorded."""
    sql = f"SELECT min(started), max(updated) FROM traces WHERE {IN_SCOPE}"
    [(first, last)] = ctx.db.all(sql, **in_scope(ctx.narrow(scope)))
    return None if first is None else (first, last)


def failures(ctx: Context, scope: Scope, since: int) -> list[Occurrence]:
    """Return the failed commands, newest first."""
    rows = ctx.db.all(
        f"SELECT time, project, trace, step, error, 'failed' FROM failures WHERE {IN_SCOPE} AND time >= :since"
        " ORDER BY time DESC, step",
        since=since,
        **in_scope(ctx.narrow(scope)),
    )
    return [Occurrence(*row) for row in rows]


def hints(ctx: Context, scope: Scope, since: int, *, aside: str) -> list[Occurrence]:
    """Return each fix that a trace was given, once and newest first, as `helped`, `refuted` or `unused`.

    Entries with the note `aside` are left out.
    """
    rows = ctx.db.all(
        "SELECT min(time), project, trace, max(step), lesson, min(CASE WHEN kind = 'shown' THEN 'unused' ELSE kind END)"
        f" FROM evidence WHERE kind IN ('shown', 'helped', 'refuted') AND note <> :aside AND {IN_SCOPE}"
        " AND time >= :since AND EXISTS (SELECT 1 FROM lessons WHERE lessons.id = lesson AND lessons.kind = :fix)"
        " GROUP BY lesson, project, trace, CASE WHEN trace = '' THEN id ELSE '' END ORDER BY 1 DESC, lesson",
        since=since,
        aside=aside,
        fix=FIX.name,
        **in_scope(ctx.narrow(scope)),
    )
    return [Occurrence(*row) for row in rows]


def checked_between(ctx: Context, scope: Scope, lesson_ids: Sequence[str]) -> list[int]:
    """Return the first and the last time that these lessons' checks applied, or nothing if they never did."""
    sql = f"SELECT min(time), max(time) FROM {_CHECKED}"
    [times] = ctx.db.all(sql, ids=list(lesson_ids), **in_scope(ctx.narrow(scope)))
    return [time for time in times if time is not None]


def checked_counts(
    ctx: Context, scope: Scope, lesson_ids: Sequence[str], period: Period
) -> list[tuple[str, str, int, int]]:
    """Return a lesson, an outcome, a bucket of the period, and how often its check had that outcome then."""
    return ctx.db.all(
        f"SELECT lesson, note, (time - :since) / :width, count(*) FROM {_CHECKED} AND {_IN_TIME} GROUP BY 1, 2, 3",
        ids=list(lesson_ids),
        since=period.start,
        until=period.end,
        width=period.width,
        **in_scope(ctx.narrow(scope)),
    )


def checked(
    ctx: Context, scope: Scope, lesson_ids: Sequence[str], window: Window, *, outcome: str, since: int, until: int
) -> Page[Occurrence]:
    """Return the times that these lessons' checks applied, newest first. With no `outcome`, all of them."""
    source: Final = f"{_CHECKED} AND {_IN_TIME} AND :outcome IN ('', note)"
    given = {"ids": list(lesson_ids), "outcome": outcome, "since": since, "until": until} | in_scope(ctx.narrow(scope))
    total = ctx.db.value(f"SELECT count(*) FROM {source}", **given)
    window = window.within(total)
    rows = ctx.db.all(
        f"SELECT time, project, trace, step, lesson, note, content FROM {source}"
        " ORDER BY time DESC, lesson, id LIMIT :limit OFFSET :offset",
        limit=window.size,
        offset=window.offset,
        **given,
    )
    found = [Occurrence(*row[:-1])._replace(what=json.loads(row[-1]).get("what", "")) for row in rows]
    return Page(found, total, *window)
