"""The geometry of bar charts. Widths are percentages and heights pixels, so text keeps its size on any screen."""

from itertools import count
from typing import NamedTuple

from hardwon.model import clock
from hardwon.store.trends import Period
from hardwon.web.rendering import date

_HEIGHT = 140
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


def bars(period: Period, series: dict[str, list[int]]) -> Chart:
    """Lay out a chart. Each series is a part of the one before, so all bars stand on zero, the shorter in front."""
    buckets = [dict(zip(series, values, strict=True)) for values in zip(*series.values(), strict=True)]
    tallest = max(map(max, series.values()))
    step = _grid_step(tallest)
    top = step * max(-(-tallest // step), 1)
    slot = 100 / period.buckets
    starts = [period.start + n * period.width for n in range(period.buckets)]
    days = period.width // clock.DAY
    year = days > 7
    every = -(-period.buckets // (_MOST_DATES_WITH_YEARS if year else _MOST_DATES))
    return Chart(
        {1: "day", 7: "week"}.get(days, f"{days // 7} weeks"),
        {name: sum(values) for name, values in series.items()},
        [
            Column(_date(start, year=True), bucket, _bars(bucket, n * slot, slot, _HEIGHT / top))
            for n, (start, bucket) in enumerate(zip(starts, buckets, strict=True))
        ],
        [(_HEIGHT * (1 - value / top), value) for value in range(0, top + 1, step)],
        [((n + 0.5) * slot, _date(starts[n], year=year)) for n in range(every // 2, period.buckets, every)],
    )


def _bars(values: dict[str, int], left: float, slot: float, scale: float) -> list[Bar]:
    x, width = round(left + slot * (1 - _FILLED) / 2, 2), round(slot * _FILLED, 2)
    heights = sorted(
        ((name, round(value * scale, 2)) for name, value in values.items() if value), key=lambda bar: -bar[1]
    )
    return [Bar(name, x, _HEIGHT - height, width, height) for name, height in heights]


def _grid_step(tallest: int) -> int:
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    return int(next(step for step in steps if step * _MOST_GRID_LINES >= tallest))


def _date(start: int, *, year: bool) -> str:
    # By its noon, so that a change to or from summer time moves no date.
    return date(start + 12 * clock.HOUR, year=year)
