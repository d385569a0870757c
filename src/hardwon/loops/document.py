"""A loop's whole text. It is edited in place, never rebuilt, so what a person added survives every change."""

import re
from typing import NamedTuple, Self

from hardwon.loops import entries, front_matter
from hardwon.loops.entries import Block, Entry
from hardwon.loops.markup import escape, unescape

OBJECTIVE = "Objective"
GUIDE = "System Instructions (Read Only)"
ACTIVE = "Active Context (Detailed)"
HISTORY = "Compacted History (Summarized)"
PLAN = "Plan"
OUTCOME = "Outcome"

STARTED = "Session started."

_HEADING = r"\n# (.*)"
"""It starts with the line break before it, which is much quicker to search for than the start of a line."""
_ORDER = (OBJECTIVE, GUIDE, ACTIVE, HISTORY, PLAN, OUTCOME)
_GUIDE = """\
1. Call `log_step` after each significant action.
2. When a step fails, give a `self_heal_strategy`: what you will do differently.
3. When warned about size, call `compact_memory` with a dense summary.
4. At a dead end, call `report_blocker` and ask the user; pass their answer to `resume_loop`.
5. When the work is over, call `complete_loop`."""


class Document(NamedTuple):
    front: str
    body: str
    """From the `---` that closes the front matter."""
    source: str
    """What to call it in an error."""

    @classmethod
    def parse(cls, text: str, source: str) -> Self:
        return cls(*front_matter.split(text.replace("\r\n", "\n"), source), source)

    @classmethod
    def new(cls, session_id: str, objective: str, time: int) -> Self:
        body = (
            f"---\n# {OBJECTIVE}\n{escape(objective)}\n\n# {GUIDE}\n{_GUIDE}\n\n# {ACTIVE}\n{STARTED}\n\n# {HISTORY}\n"
        )
        return cls(front_matter.new(session_id, time), body, session_id)

    @property
    def text(self) -> str:
        return self.front + self.body

    @property
    def objective(self) -> str:
        return unescape(self.section(OBJECTIVE))

    @property
    def status(self) -> str:
        return front_matter.quick_status(self.front)

    @property
    def is_open(self) -> bool:
        return self.status in front_matter.OPEN

    def state(self) -> front_matter.State:
        """The front matter, checked. Its step number is never below one that the text shows."""
        state = front_matter.read(self.front, self.source)
        return state._replace(current_step=max(state.current_step, entries.highest_number(self.body)))

    def blocks(self) -> list[Block]:
        """The history, then the active context."""
        return entries.blocks(self.section(HISTORY)) + entries.blocks(self.section(ACTIVE))

    def entries(self) -> list[Entry]:
        return [block.entry for block in self.blocks() if block.entry]

    def open_blockers(self) -> list[str]:
        """Return what the person was asked since the last answer or step."""
        asked: list[str] = []
        for entry in self.entries():
            if entry.kind != "summary":
                asked = [*asked, entry.text] if entry.kind == "blocker" else []
        return asked

    def section(self, heading: str) -> str:
        """Return a section's text, trimmed, or "" if it is missing."""
        span = self._span(heading)
        return self.body[slice(*span)].strip() if span else ""

    def with_section(self, heading: str, content: str) -> Self:
        if span := self._span(heading):
            before, after = self.body[: span[0]], self.body[span[1] :]
        else:
            later = filter(None, map(self._heading, _ORDER[_ORDER.index(heading) + 1 :]))
            at = min((found.start() + 1 for found in later), default=len(self.body))
            before, after = f"{self.body[:at].rstrip()}\n\n# {heading}", self.body[at:]
        lines = [before, *filter(None, [content]), *([""] if after else []), after]
        return self._replace(body="\n".join(lines))

    def with_added(self, heading: str, markdown: str) -> Self:
        return self.with_section(heading, f"{self.section(heading)}\n\n{markdown}".lstrip())

    def with_state(self, state: front_matter.State) -> Self:
        return self._replace(front=front_matter.changed(self.front, self.source, state))

    def _heading(self, heading: str) -> re.Match[str] | None:
        # One pattern for all headings, since a hook pays for each that it compiles.
        lines = re.finditer(_HEADING, self.body)
        return next((line for line in lines if line[1].rstrip(" \t") == heading), None)

    def _span(self, heading: str) -> tuple[int, int] | None:
        """A section ends at the next top heading, unless entries follow that one: then it was part of some output."""
        found = self._heading(heading)
        if not found:
            return None
        start = found.end()
        others = filter(None, map(self._heading, _ORDER[:4]))
        end = min((other.start() + 1 for other in others if other.start() >= start), default=len(self.body))
        last_entry = start + entries.after_last_label(self.body[start:end])
        added = re.compile(_HEADING).search(self.body, last_entry, end)
        return start, added.start() + 1 if added else end
