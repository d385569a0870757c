"""A trace in the order in which it happened, cut into pages that are quick to render.

Steps are ordered by time, since a subagent's and the refused ones are recorded after those that followed them.
"""

from operator import itemgetter
from typing import NamedTuple

from hardwon.store import outlines
from hardwon.store.context import Context

Position = tuple[int, int]
"""A time, and among steps of that time a number."""

FIRST, LAST = 0, 2**62
"""As numbers: before and after all the steps of one time."""
OWN_TEXTS = ("note", "plan", "report")
"""The kinds of passage that repeat no step."""

# A page ends at the first prompt after it is full, or in mid-turn at its limit. A step weighs 1.
_FULL, _LIMIT = 220, 380
_CHARS_A_STEP = 250


Mark = tuple[Position, str, str, int]
"""A step or a part of a text: its position, id, kind and length, which is 0 for a step.

A plain tuple, since tens of thousands of named ones keep the garbage collector busy.
"""


class Outline(NamedTuple):
    pages: list[list[Mark]]
    positions: dict[str, Position]
    """Of the steps, by id."""
    failures: list[str]
    """The ids of the failed steps, in order."""

    def page_of(self, wanted: str) -> int:
        """Return the number of the page that has this step or passage, or 1."""
        return next((n for n, page in enumerate(self.pages, 1) if wanted in map(itemgetter(1), page)), 1)

    def covers(self, number: int, position: Position) -> bool:
        """Whether something that happened at `position` belongs on that page."""
        starts_before = number == 1 or self.pages[number - 1][0][0] <= position
        return starts_before and (number == len(self.pages) or position < self.pages[number][0][0])


def outline(ctx: Context, trace: str) -> Outline:
    steps = sorted(outlines.of_steps(ctx, trace))
    positions = {step: (time, number) for time, number, step, _, _ in steps}
    marks = [(positions[step], step, kind, 0) for _, _, step, kind, _ in steps]
    for time, passage, kind, step, chars in outlines.of_passages(ctx, trace):
        if step not in positions:
            marks.append(((time, FIRST if kind == "note" else LAST), passage, kind, chars))
        elif kind not in ("command", "edit"):
            marks.append((positions[step], passage, kind, chars))
    marks.sort(key=itemgetter(0))
    return Outline(_cut(marks), positions, [step for _, _, step, _, outcome in steps if outcome == "failed"])


def _cut(marks: list[Mark]) -> list[list[Mark]]:
    pages: list[list[Mark]] = [[]]
    weight = 0.0
    for mark in marks:
        position, _, kind, chars = mark
        is_full = weight >= (_FULL if kind == "prompt" else _LIMIT)
        # A step's texts have its position, and stay with it.
        if is_full and position != pages[-1][-1][0]:
            pages.append([])
            weight = 0
        pages[-1].append(mark)
        weight += chars / _CHARS_A_STEP or 1
    return pages
