"""Counts over a period, and the steps behind them. A figure and its list come from the same occurrences."""

import time
from collections.abc import Iterable, Sequence
from typing import Annotated, Literal, NamedTuple

from hardwon.model import clock
from hardwon.model.lessons import Lesson
from hardwon.model.records import Step, Trace
from hardwon.operations.arguments import Arg
from hardwon.operations.browsing.titles import titled
from hardwon.store import lessons, traces
from hardwon.store.context import Context
from hardwon.store.listings import Page
from hardwon.store.trends import Occurrence, Period

Days = Literal["7", "30", "90", "all"]
NEVER = 2**45
"""A time after all others."""
Time = Annotated[int, Arg(most=NEVER)]

_WEEK = 7 * clock.DAY
_FIRST_MONDAY = 4 * clock.DAY
_FEWEST_BARS, _MOST_BARS = 7, 45


class Figures(NamedTuple):
    period: Period
    series: dict[str, list[int]]
    """By outcome, a count for each bucket. Each occurrence is in one series, so they add up."""

    @property
    def totals(self) -> dict[str, int]:
        return {name: sum(counts) for name, counts in self.series.items()}


class Behind(NamedTuple):
    """An occurrence with the records that it names, as far as they are still stored."""

    occurrence: Occurrence
    step: Step | None
    trace: Trace | None
    lesson: Lesson | None


def start_of(days: Days) -> int:
    """Return when the last `days` began, which for "all" is 0."""
    now = clock.now()
    return 0 if days == "all" else _covering(now - (int(days) - 1) * clock.DAY, now).start


def period_of(days: Days, times: Sequence[int]) -> Period:
    """Return the last `days`, or for "all" the period that covers `times`."""
    if days == "all" and times:
        return _covering(min(times), max(times))
    now = clock.now()
    return _covering(start_of(days) or now, max([now, *times]))


def tally(period: Period, outcomes: Iterable[str], counts: Iterable[tuple[str, int, int]]) -> Figures:
    """Add up counts, each given with its outcome and its bucket."""
    series = {outcome: [0] * period.buckets for outcome in outcomes}
    for outcome, bucket, count in counts:
        series[outcome][bucket] += count
    return Figures(period, series)


def of(days: Days, outcomes: Iterable[str], found: Sequence[Occurrence]) -> Figures:
    period = period_of(days, [one.time for one in found])
    return tally(period, outcomes, ((one.outcome, (one.time - period.start) // period.width, 1) for one in found))


def behind(ctx: Context, page: Page[Occurrence]) -> Page[Behind]:
    steps = traces.steps_with_ids(ctx, [one.step for one in page.rows])
    stored = {trace.id: trace for trace in titled(ctx, traces.many(ctx, sorted({one.trace for one in page.rows})))}
    named = {lesson.id: lesson for lesson in lessons.many(ctx, sorted({one.subject for one in page.rows}))}
    return page.holding(
        [Behind(one, steps.get(one.step), stored.get(one.trace), named.get(one.subject)) for one in page.rows]
    )


def _covering(first: int, last: int) -> Period:
    """Return the whole local days, or weeks from a Monday, that cover these times."""
    first = min(first, last - (_FEWEST_BARS - 1) * clock.DAY)
    unit = clock.DAY if last - first < _MOST_BARS * clock.DAY else _WEEK
    width = unit * (1 + (last - first) // (unit * _MOST_BARS))
    zone = time.localtime(last // clock.SECOND).tm_gmtoff * clock.SECOND
    start = first - (first + zone - _FIRST_MONDAY) % unit
    return Period(start, width, (last - start) // width + 1)
