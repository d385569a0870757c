"""Fitting remarks into a budget, and laying them out."""

from collections.abc import Iterable, Sequence

from hardwon.model.remarks import LABEL, Remark


def fit(sections: Sequence[Sequence[Remark]], budget: int) -> list[Remark]:
    """Whole remarks whose text for the agent is within `budget`, each section's most important first.

    The section that has taken the least room goes next, so that none crowds the others out.
    """
    queues = [list(reversed(section)) for section in sections]
    chosen: list[list[Remark]] = [[] for _ in sections]
    stated: set[tuple[str, str]] = set()
    while waiting := [n for n, queue in enumerate(queues) if queue]:
        turn = min(waiting, key=lambda n: sum(len(remark.text) for remark in chosen[n]))
        remark = queues[turn].pop()
        if remark.topic not in stated and len(layout([*_joined(chosen), remark], "agent")) <= budget:
            chosen[turn].append(remark)
            stated.add(remark.topic)
    return _joined(chosen)


def layout(remarks: Iterable[Remark], to: str) -> str:
    """The remarks for one listener: those with a heading as a list below it, the others as they are."""
    lists: dict[str, list[str]] = {}
    for remark in remarks:
        if remark.to == to:
            lists.setdefault(remark.heading, []).append(f"- {remark.text}" if remark.heading else remark.text)
    parts = ("\n".join([f"{heading.rstrip(':')}:", *lines] if heading else lines) for heading, lines in lists.items())
    return f"{LABEL} " + "\n".join(parts) if lists else ""


def _joined(sections: list[list[Remark]]) -> list[Remark]:
    return [remark for section in sections for remark in section]
