"""The geometry of bar charts. Widths are percentages and heights pixels, so text keeps its size on any screen."""

from itertools import count
from typing import NamedTuple

from hardwon.model import clock
from hardwon.store.trends import Period
from hardwon.web.rendering import date

_HEIGHT = 140
_FILLED = 0.72
_MOST_GRID_LINES = 4
_MOST_DATES = 4


class Bar(NamedTuple):
    series: str
    x: float
    y: float
    width: float
    height: float


class Column(NamedTuple):
    label: str
    values: dict[str, int]
    bars: list[Bar]


class Chart(NamedTuple):
    unit: str
    """What one column covers."""
    totals: dict[str, int]
    columns: list[Column]
    grid: list[tuple[float, int]]
    dates: list[tuple[float, str]]
    height: int = _HEIGHT


def bars(period: Period, series: dict[str, list[int]], *, stacked: bool) -> Chart:
    """The axis always starts at zero."""
    buckets = [dict(zip(series, values, strict=True)) for values in zip(*series.values(), strict=True)]
    tallest = max((sum if stacked else max)(bucket.values()) for bucket in buckets)
    step = _grid_step(tallest)
    top = step * max(-(-tallest // step), 1)
    slot = 100 / period.buckets
    starts = [period.start + n * period.width for n in range(period.buckets)]
    every = -(-period.buckets // _MOST_DATES)
    days = period.width // clock.DAY
    return Chart(
        {1: "day", 7: "week"}.get(days, f"{days // 7} weeks"),
        {name: sum(values) for name, values in series.items()},
        [
            Column(_date(start, year=True), bucket, _bars(bucket, n * slot, slot, _HEIGHT / top, stacked))
            for n, (start, bucket) in enumerate(zip(starts, buckets, strict=True))
        ],
        [(_HEIGHT * (1 - value / top), value) for value in range(0, top + 1, step)],
        [((n + 0.5) * slot, _date(starts[n], year=days > 7)) for n in range(every // 2, period.buckets, every)],
    )


def _bars(values: dict[str, int], left: float, slot: float, scale: float, stacked: bool) -> list[Bar]:
    width = slot * _FILLED / (1 if stacked else len(values))
    x, floor = left + slot * (1 - _FILLED) / 2, float(_HEIGHT)
    drawn = []
    for name, value in values.items():
        if value:
            drawn.append(Bar(name, *(round(n, 2) for n in (x, floor - value * scale, width, value * scale))))
        x, floor = (x, floor - value * scale) if stacked else (x + width, floor)
    return drawn


def _grid_step(tallest: int) -> int:
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    return int(next(step for step in steps if step * _MOST_GRID_LINES >= tallest))


def _date(start: int, *, year: bool) -> str:
    # By its noon, so that a change to or from summer time moves no date.
    return date(start + 12 * clock.HOUR, year=year)
