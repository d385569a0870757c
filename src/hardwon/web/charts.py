"""The geometry of bar charts. Widths are percentages and heights pixels, so text keeps its size on any screen."""

from itertools import accumulate, count
from typing import NamedTuple

from hardwon.model import clock
from hardwon.operations.browsing.figures import Figures
from hardwon.web.rendering import date

_HEIGHT = 110
_FILLED = 0.72
_MOST_GRID_LINES = 4
_MOST_DATES, _MOST_DATES_WITH_YEARS = 4, 3


class Bar(NamedTuple):
    series: str
    x: float
    y: float
    width: float
    height: float


class Column(NamedTuple):
    label: str
    since: int
    until: int
    values: dict[str, int]
    bars: list[Bar]


class Chart(NamedTuple):
    unit: str
    """What one column covers."""
    columns: list[Column]
    grid: list[tuple[float, int]]
    dates: list[tuple[float, str]]
    height: int = _HEIGHT


def bars(figures: Figures) -> Chart:
    """Lay out a chart whose series are stacked, the first at the bottom."""
    period, series = figures
    buckets = [dict(zip(series, values, strict=True)) for values in zip(*series.values(), strict=True)]
    tallest = max(sum(bucket.values()) for bucket in buckets)
    step = _grid_step(tallest)
    top = step * max(-(-tallest // step), 1)
    slot = 100 / period.buckets
    starts = [period.start + n * period.width for n in range(period.buckets)]
    days = period.width // clock.DAY
    year = days > 7
    every = -(-period.buckets // (_MOST_DATES_WITH_YEARS if year else _MOST_DATES))
    return Chart(
        {1: "day", 7: "week"}.get(days, f"{days // 7} weeks"),
        [
            Column(
                _date(start, year=True),
                start,
                start + period.width,
                bucket,
                _bars(bucket, n * slot, slot, _HEIGHT / top),
            )
            for n, (start, bucket) in enumerate(zip(starts, buckets, strict=True))
        ],
        [(_HEIGHT * (1 - value / top), value) for value in range(0, top + 1, step)],
        [((n + 0.5) * slot, _date(starts[n], year=year)) for n in range(every // 2, period.buckets, every)],
    )


def _bars(values: dict[str, int], left: float, slot: float, scale: float) -> list[Bar]:
    x, width = round(left + slot * (1 - _FILLED) / 2, 2), round(slot * _FILLED, 2)
    tops = accumulate(values.values())
    return [
        Bar(name, x, round(_HEIGHT - top * scale, 2), width, round(value * scale, 2))
        for (name, value), top in zip(values.items(), tops, strict=True)
        if value
    ]


def _grid_step(tallest: int) -> int:
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    return int(next(step for step in steps if step * _MOST_GRID_LINES >= tallest))


def _date(start: int, *, year: bool) -> str:
    # By its noon, so that a change to or from summer time moves no date.
    return date(start + 12 * clock.HOUR, year=year)
