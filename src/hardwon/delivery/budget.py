"""Fitting remarks into a budget, and laying them out."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from hardwon.model.remarks import LABEL, Remark
from hardwon.store import gate

_OWN_ID = r"((?:hardwon review --[a-z]+ |replaces=)[a-z2-7]{12}\b)"
"""One of our ids as an option's value, where it looks like a secret."""


def fit(sections: Sequence[Sequence[Remark]], budget: int) -> list[Remark]:
    """Whole remarks whose text for the agent is within `budget`, each section's most important first.

    The section that has taken the least room goes next, so that none crowds the others out.
    """
    queues = {n: list(reversed(section)) for n, section in enumerate(sections) if section}
    chosen: list[list[Remark]] = [[] for _ in sections]
    taken = [0] * len(sections)
    stated: set[tuple[str, str]] = set()
    headings = {""}
    room = budget - len(LABEL)
    while queues:
        turn = min(queues, key=taken.__getitem__)
        remark = queues[turn].pop()
        if not queues[turn]:
            del queues[turn]
        lines = _lines(remark, opens_list=remark.heading not in headings) if remark.to == "agent" else []
        size = len("".join(lines)) + len(lines)
        if remark.topic not in stated and size <= room:
            room -= size
            taken[turn] += len(remark.text)
            chosen[turn].append(remark)
            stated.add(remark.topic)
            headings.add(remark.heading if lines else "")
    return [remark for section in chosen for remark in section]


def layout(remarks: Iterable[Remark], to: str) -> str:
    """The remarks for one listener: those with a heading as a list below it, the others as they are."""
    lists: dict[str | int, list[str]] = {}
    for n, remark in enumerate(remarks):
        if remark.to == to:
            lines = _lines(remark, opens_list=remark.heading not in lists)
            lists.setdefault(remark.heading or n, []).extend(lines)
    return f"{LABEL} " + "\n".join(line for lines in lists.values() for line in lines) if lists else ""


def _lines(remark: Remark, *, opens_list: bool) -> list[str]:
    text = _without_secrets(remark.text)
    if not remark.heading:
        return [text]
    item = f"- {text}"
    return [f"{remark.heading.rstrip(':')}:", item] if opens_list else [item]


@lru_cache(maxsize=256)  # A briefing is fitted several times over.
def _without_secrets(text: str) -> str:
    return "".join(part if n % 2 else gate.strict(part) for n, part in enumerate(re.split(_OWN_ID, text)))
