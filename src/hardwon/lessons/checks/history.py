"""What the agent has done before a call, read from the recorded steps only as far back as a check asks."""

from collections.abc import Callable, Iterator
from itertools import takewhile
from typing import NamedTuple

from hardwon.lessons.checks.workspace import MAINLINES, Site, slashed
from hardwon.model.records import Step
from hardwon.parsing import acts
from hardwon.parsing.acts import Act
from hardwon.parsing.edits import Edit
from hardwon.store import checks
from hardwon.store.branch_spans import BranchSpan
from hardwon.store.context import Context

LOOKBACK = 600
"""The most steps that are read."""
_EARLIER = 20


class Deed(NamedTuple):
    act: Act
    passed: bool | None
    """None where the outcome of its line does not show."""


class History:
    def __init__(self, ctx: Context, trace: str, site: Site) -> None:
        self._ctx, self._trace, self._site = ctx, trace, site
        self._root, self._home = site.root, ctx.settings.user_home
        self._steps: list[Step] | None = None
        self._read: dict[str, list[Deed]] = {}

    def rewind(self, trace: str, site: Site, steps: list[Step]) -> None:
        """Look back from a moment of the past. `steps` are those before it, newest first."""
        self._trace, self._site, self._steps = trace, site, steps

    def all(self) -> Iterator[Deed]:
        """Yield what was done in this folder, newest first."""
        return self._while(lambda step: True)

    def of_conversation(self) -> Iterator[Deed]:
        return self._while(lambda step: step.trace == self._trace)

    def of_turn(self) -> Iterator[Deed]:
        return self._while(lambda step: step.trace == self._trace and step.kind != "prompt")

    def of_branch(self) -> Iterator[Deed]:
        """Yield what was done on this branch. On a main line, that is only this conversation's."""
        spans: dict[str, list[BranchSpan]] = {}
        for step in self._recent():
            if step.trace != self._trace and self._site.branch in ("", *MAINLINES):
                return
            if step.trace not in spans:
                spans[step.trace] = checks.spans(self._ctx, step.trace)
            on = [span.branch for span in spans[step.trace] if span.first_step <= step.number <= span.last_step]
            if step.outcome != "rejected" and (self._site.branch in on or not on):
                yield from reversed(self.deeds_of(step))

    def deeds_of(self, step: Step) -> list[Deed]:
        """Return a step's deeds, in their order. A step does not say where its shell stood, so that is the root."""
        if step.id not in self._read:
            self._read[step.id] = list(self._deeds(step))
        return self._read[step.id]

    def _recent(self) -> list[Step]:
        """Return the conversation's steps and then those of earlier ones in the same folder, newest first."""
        if self._steps is None:
            self._steps = checks.deeds(self._ctx, self._trace, LOOKBACK)
            for earlier in checks.conversations(self._ctx, (self._site.project,), _EARLIER):
                if earlier.id != self._trace and slashed(earlier.folder) == self._root:
                    self._steps += checks.deeds(self._ctx, earlier.id, LOOKBACK - len(self._steps))
        return self._steps

    def _while(self, wanted: Callable[[Step], bool]) -> Iterator[Deed]:
        for step in takewhile(wanted, self._recent()):
            if step.outcome != "rejected":
                yield from reversed(self.deeds_of(step))

    def _deeds(self, step: Step) -> Iterator[Deed]:
        if step.kind == "edit" and step.path and step.outcome != "failed":
            is_whole = any(word in step.tool.lower() for word in ("write", "create"))
            yield Deed(acts.of_tool([Edit(step.path, old=None if is_whole else "")], self._root)[0], True)
        elif step.kind == "command":
            line = acts.of_line(step.action, self._root, self._root, self._home)
            for n, act in enumerate(line):
                yield Deed(act, _passed(step, line[n:]))


def _passed(step: Step, rest: list[Act]) -> bool | None:
    """Whether the first of a line's remaining acts passed."""
    joint = next((act.command.joint for act in rest if act.command.joint != "|"), "")
    if step.outcome == "failed":
        return None if joint else False
    # Behind a pipe, a command that printed no sign of failure gets the benefit of the doubt.
    return step.outcome == "passed" or (step.exit_code == 0 and joint not in ("||", "&")) or None
