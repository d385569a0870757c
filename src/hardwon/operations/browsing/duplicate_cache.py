"""The duplicates among the habits, kept from one page to the next, since comparing thousands of keys takes a second."""

from threading import Lock

from hardwon.learn.habits.duplicates import Comparison, Duplicate
from hardwon.operations.tools.instinct_upkeep import SIMILARITY
from hardwon.store import lessons, listings
from hardwon.store.context import Context

AT_A_TIME = 50
"""How many habits a page may compare, or have to wait for."""

_lock = Lock()
_comparison = Comparison(SIMILARITY)


def so_far(ctx: Context) -> tuple[list[Duplicate], int]:
    """The pairs, with their habits as they were when compared, and how many habits are still left to the chore."""
    new = _not_compared(ctx)
    _compare(ctx, new[:AT_A_TIME])
    with _lock:
        return _comparison.found(), len(new[AT_A_TIME:])


def compare_all(ctx: Context) -> None:
    """The chore."""
    new = _not_compared(ctx)
    for start in range(0, len(new), AT_A_TIME):
        _compare(ctx, new[start : start + AT_A_TIME])


def _not_compared(ctx: Context) -> list[str]:
    with _lock:
        habits = listings.habit_ids(ctx, None)
        _comparison.keep_only(set(habits))
        return [habit for habit in habits if habit not in _comparison]


def _compare(ctx: Context, ids: list[str]) -> None:
    with _lock:
        for habit in lessons.many(ctx, [habit for habit in ids if habit not in _comparison]):
            _comparison.add(habit)
