"""The entries of a loop (steps, blockers, answers and summaries), to Markdown and back."""

import re
from typing import Literal, NamedTuple

from hardwon.loops.markup import escape, unescape
from hardwon.model import clock

Kind = Literal["step", "blocker", "answer", "summary"]

_QUOTED = {"blocker": "**BLOCKER REPORTED:**", "answer": "**BLOCK RESOLVED (HUMAN INPUT):**"}
_STAMP = r"(?P<number>\d{1,9})\*\*(?: \[(?P<time>[^\]\n]*)\])?"
_START = (
    rf"(?m)^(?:(?:---[ \t]*\n+)?\*\*(?P<label>Step|Summary up to Step) {_STAMP}"
    rf"|(?:\*\*\*[ \t]*\n+)?(?P<quoted>{'|'.join(map(re.escape, _QUOTED.values()))}))"
)


class Entry(NamedTuple):
    kind: Kind
    text: str
    """A step's action, a blocker's reason, the person's answer, or the summary."""
    result: str = ""
    failed: bool = False
    strategy: str = ""
    number: int = 0
    """The step that it is, or that it follows."""
    time: int = 0

    @property
    def is_exchange(self) -> bool:
        """Whether it is a question to the person or their answer. The file gives those no number or time."""
        return self.kind in _QUOTED

    @property
    def identity(self) -> tuple[object, ...]:
        """What tells it from others of its kind, as far as the file shows that."""
        return (self.text,) if self.is_exchange else (self.number, self.time)


class Block(NamedTuple):
    """A stretch of a section as it stands in the file: an entry, or text that is none."""

    markdown: str
    entry: Entry | None = None


def render(entry: Entry) -> str:
    if entry.is_exchange:
        return f"***\n{_QUOTED[entry.kind]}\n{escape(entry.text)}\n***"
    stamp = f"Step {entry.number}** [{clock.iso(entry.time)}]"
    if entry.kind == "summary":
        return f"**Summary up to {stamp}\n{escape(entry.text)}"
    lines = ["---", f"**{stamp}", f"*Action:* {escape(entry.text)}", f"*Result:* {escape(entry.result)}".rstrip()]
    if entry.failed:
        lines.append("*Outcome:* failed")
    if entry.strategy:
        lines.append(f"*Strategy:* {escape(entry.strategy)}")
    return "\n".join(lines)


def blocks(section: str) -> list[Block]:
    """All of a section's text, in order."""
    starts = list(re.finditer(_START, section))
    edges = [*(start.start() for start in starts), len(section)]
    found = [Block(section[: edges[0]].strip("\n"))]
    number = time = 0
    for start, end in zip(starts, edges[1:], strict=True):
        markdown, body = section[start.start() : end].rstrip(), section[start.end() : end]
        if start["quoted"]:
            time += bool(time)
            found += _exchange(start, body, number, time)
        else:
            number, time = int(start["number"]), _time(start["time"] or "", otherwise=time)
            entry = _step(body) if start["label"] == "Step" else Entry("summary", unescape(body.strip()))
            found.append(Block(markdown, entry._replace(number=number, time=time)))
    return [block for block in found if block.markdown.strip()]


def parse(section: str) -> list[Entry]:
    return [block.entry for block in blocks(section) if block.entry]


def after_last_label(section: str) -> int:
    """Where the text of the last entry starts; 0 if there is none."""
    # Every label is bold, and a hook that reads a plan is spared compiling the pattern.
    line = len(section)
    while (bold := section.rfind("**", 0, line)) >= 0:
        line = section.rfind("\n", 0, bold) + 1
        if label := re.compile(_START).match(section, line):
            return label.end()
    return 0


def highest_number(text: str) -> int:
    return max((int(start["number"] or 0) for start in re.finditer(_START, text)), default=0)


def _step(body: str) -> Entry:
    before, *labelled = re.split(r"(?m)^\*(Action|Result|Outcome|Strategy):\*", body)
    fields = {"Action": "", "Result": "", "Outcome": "", "Strategy": ""}
    for label, value in zip(["Action", *labelled[::2]], [before, *labelled[1::2]], strict=True):
        fields[label] += value
    action, result, outcome, strategy = (unescape(value.strip()) for value in fields.values())
    return Entry("step", action, result, outcome.startswith("failed"), strategy)


def _exchange(start: re.Match[str], body: str, number: int, time: int) -> list[Block]:
    """The entry, and whatever follows its closing rule."""
    closing = re.search(r"(?m)^\*\*\*[ \t]*$", body)
    text_end, end = closing.span() if closing else (len(body), len(body))
    kind: Kind = "blocker" if start["quoted"] == _QUOTED["blocker"] else "answer"
    entry = Entry(kind, unescape(body[:text_end].strip()), number=number, time=time)
    return [Block((start[0] + body[:end]).rstrip(), entry), Block(body[end:].strip("\n"))]


def _time(text: str, otherwise: int) -> int:
    try:
        return max(clock.parse(text), 1)
    except ValueError:
        return otherwise
