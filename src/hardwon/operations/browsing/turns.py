"""Arranging what happened in a conversation into turns, with calls folded and subagents nested. Pure."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal, NamedTuple

from hardwon.clients import calls
from hardwon.model.events import Event
from hardwon.model.lessons import Lesson
from hardwon.model.records import Step
from hardwon.operations.browsing.paging import Position

Shape = Literal["prompt", "answer", "note", "plan", "report", "call", "told", "check", "fold", "subagent"]


class Note(NamedTuple):
    """What a step has to do with a lesson."""

    kind: str
    """The kind of the lesson's evidence, or for a check its outcome."""
    lesson: Lesson
    detail: str = ""
    """What a check found wrong, or the command that a fix proposed."""


@dataclass(eq=False)
class Item:
    """One thing on a conversation's page."""

    shape: Shape
    position: Position
    id: str = ""
    """That of its step or passage."""
    agent: str = ""
    text: str = ""
    label: str = ""
    """A text's heading, or the moment at which hardwon spoke."""
    step: Step | None = None
    """The step that it is, or that it came with."""
    notes: list[Note] = field(default_factory=list)
    inside: list["Item"] = field(default_factory=list)

    def walk(self) -> Iterator["Item"]:
        yield self
        for item in self.inside:
            yield from item.walk()

    def holds(self, wanted: str) -> bool:
        return bool(wanted) and any(item.id == wanted for item in self.walk())

    def tally(self) -> Counter[str]:
        """Count its calls and their notes by kind, the calls that `failed`, and the times that `hardwon` spoke."""
        counts: Counter[str] = Counter()
        for item in self.walk():
            if item.shape == "call" and item.step:
                counts.update({item.step.kind: 1, "failed": item.step.outcome == "failed"})
                counts.update(note.kind for note in item.notes)
            counts["hardwon"] += item.shape in ("told", "check")
        return counts


def arrange(items: list[Item]) -> list[list[Item]]:
    """Return the turns, given a conversation's items in order. The first may lack its prompt."""
    turns: list[list[Item]] = []
    for item in items:
        if not turns or (item.shape == "prompt" and not item.agent):
            turns.append([])
        turns[-1].append(item)
    return [_folded(_nested(turn)) for turn in turns]


def _nested(turn: list[Item]) -> list[Item]:
    """Gather each subagent's items. They go under the call that started it, where only one can have."""
    nests: dict[str, Item] = {}
    for item in turn:
        if item.agent:
            nests.setdefault(item.agent, Item("subagent", item.position)).inside.append(item)
    starts = {item.id: item for item in turn if not item.agent and _starts_subagent(item)}
    owners = _owners(list(starts.values()), list(nests.values()))
    arranged = []
    launched = {call: Item("subagent", start.position, call, step=start.step) for call, start in starts.items()}
    for item in turn:
        if item.agent:
            if (nest := nests[item.agent]).inside[0] is item and nest not in owners.values():
                arranged.append(nest)
        elif item.shape == "report" and (call := _call_of(item, starts)):
            launched[call].inside.append(item)
        elif item.id in launched:
            launched[item.id].inside[:0] = owners[item.id].inside if item.id in owners else []
            arranged.append(launched[item.id])
        else:
            arranged.append(item)
    for nest in (item for item in arranged if item.shape == "subagent"):
        nest.inside = _folded(nest.inside)
    return arranged


def _starts_subagent(item: Item) -> bool:
    """A call that failed or was refused started none, and is shown as any other."""
    if item.shape != "call" or not item.step or item.step.outcome in ("failed", "rejected"):
        return False
    return calls.starts_subagent(Event("step", tool=item.step.tool))


def _call_of(report: Item, starts: dict[str, Item]) -> str:
    """Return the id of the call that a report answers. One that came by itself names the call's task."""
    if report.step:
        return report.step.id if report.step.id in starts else ""
    named = [call for call, start in starts.items() if report.label and start.text.endswith(f" {report.label}")]
    return named[0] if len(named) == 1 else ""


def _owners(starts: list[Item], nests: list[Item]) -> dict[str, Item]:
    """Return subagents by the id of their call. No client says which is whose, so the order of events must."""
    owners: dict[str, Item] = {}
    # A call is recorded when it returns: after its subagent's last step, or at once if that runs in the background.
    for start in starts:
        ended = [nest for nest in nests if nest.inside[-1].position < start.position and nest not in owners.values()]
        if len(ended) == 1:
            owners[start.id] = ended[0]
    free_starts = [start for start in starts if start.id not in owners]
    free_nests = [nest for nest in nests if nest not in owners.values()]
    if len(free_starts) == len(free_nests) == 1:
        owners[free_starts[0].id] = free_nests[0]
    return owners


def _folded(items: list[Item]) -> list[Item]:
    """Fold each run of calls. One that the person refused, or that hardwon answered, stays in sight."""
    answered = {item.step.id for item in items if item.shape == "told" and item.step}

    def is_routine(item: Item) -> bool:
        if item.shape == "call" and item.step:
            return item.step.outcome != "rejected" and item.id not in answered
        return item.shape == "note"

    arranged = []
    for routine, group in groupby(items, is_routine):
        run = list(group)
        has_calls = routine and any(item.shape == "call" for item in run)
        arranged += [Item("fold", run[0].position, inside=run)] if has_calls else run
    return arranged
