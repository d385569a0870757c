"""Our marked block in someone else's text. Taking it out again gives back exactly the text that it was put into.

A block brings one blank line with it, and ends in a line end only if the text did. So nothing needs remembering.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from hardwon.model.errors import Refused

START = "<!-- hardwon:start -->"
END = "<!-- hardwon:end -->"

_OWNERS = ("hardwon", "instinct")
_EDGES = {"start": "start", "begin": "start", "end": "end"}


class Block(NamedTuple):
    start: int
    end: int
    """Offsets in the text, from the first marker's line to the last one's, without its line end."""
    owner: str


class _Marker(NamedTuple):
    edge: str
    owner: str
    line: int
    start: int
    end: int


def find(text: str, name: str) -> Block | None:
    """Return our block, if there is one. Refuses a text in which it is unclear where the block starts or ends."""
    markers = _markers(text)
    if not markers:
        return None
    first, last = markers[0], markers[min(1, len(markers) - 1)]
    if first.edge == "end":
        raise _refusal(name, first, f"this end marker has no start. Put {START} back above the rules, or delete both")
    if last.edge == "start":
        raise _refusal(name, first, f"this start marker has no end. Put {END} back below the rules, or delete both")
    if len(markers) > 2:
        raise _refusal(name, markers[2], f"a marker after the block that ends on line {last.line}. Keep one block")
    return Block(first.start, last.end, first.owner)


def enclose(lines: Sequence[str], newline: str = "\n") -> str:
    return newline.join((START, *lines, END))


def replace(text: str, block: Block, new: str) -> str:
    return text[: block.start] + new + text[block.end :]


def append(text: str, new: str, newline: str) -> str:
    if text and not text.endswith("\n"):
        return text + newline * 2 + new
    return text + newline + new + newline


def prepend(text: str, new: str, newline: str) -> str:
    """Insert the block at the top, below any front matter."""
    head = front_matter(text)
    if head:
        return append(head, new, newline) + text[len(head) :]
    return new + newline * 2 + text


def remove(text: str, block: Block) -> str:
    before, after = text[: block.start], text[block.end :]
    if not before:
        return _without_first_line_end(_without_first_line_end(after))
    shorter = _without_last_line_end(before)
    if shorter and not shorter.endswith("\n"):
        return before + _without_first_line_end(after)
    return shorter + _without_first_line_end(after) if after else _without_last_line_end(shorter)


def front_matter(text: str) -> str:
    """The lines between two `---` at the top, and those two."""
    opening = re.match(r"---[ \t]*\r?\n", text)
    closing = opening and re.compile(r"^---[ \t]*\r?\n", re.MULTILINE).search(text, opening.end())
    return text[: closing.end()] if closing else ""


def _markers(text: str) -> list[_Marker]:
    """Find the markers outside code fences. A fence that never closes hides nothing, since we append below it."""
    markers: list[_Marker] = []
    fence, before_fence, offset = "", 0, 0
    for number, line in enumerate(text.split("\n"), 1):
        bare = line.strip()
        if fence and bare.startswith(fence) and not bare.strip(fence[0]):
            fence = ""
            del markers[before_fence:]
        elif not fence and (opening := re.match(r"`{3,}+(?!.*`)|~{3,}", bare)):
            fence, before_fence = opening[0], len(markers)
        elif meaning := _meaning(bare):
            markers.append(_Marker(*meaning, number, offset, offset + len(line.removesuffix("\r"))))
        offset += len(line) + 1
    return markers


def _meaning(line: str) -> tuple[str, str] | None:
    """The edge and the owner that a line marks. How instinct words its markers is not documented."""
    if not line.startswith("<!--") or line.find("-->") != len(line) - 3:
        return None
    words = re.findall(r"[a-z]+", line[:200].lower())[:4]
    edge = next((_EDGES[word] for word in words if word in _EDGES), "")
    owner = next((word for word in words if word in _OWNERS), "")
    return (edge, owner) if edge and owner else None


def _refusal(name: str, marker: _Marker, fault: str) -> Refused:
    return Refused(f"{name}, line {marker.line}: {fault}. Nothing was changed.")


def _without_first_line_end(text: str) -> str:
    return text[2:] if text.startswith("\r\n") else text.removeprefix("\n")


def _without_last_line_end(text: str) -> str:
    return text[:-2] if text.endswith("\r\n") else text.removesuffix("\n")
