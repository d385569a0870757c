"""What the clients' own memories have in common: Markdown files, often an index beside a note for each topic."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from hardwon import clients
from hardwon.model.errors import InvalidInput
from hardwon.model.files import read_text
from hardwon.model.records import Place
from hardwon.model.settings import Settings

if TYPE_CHECKING:
    from hardwon.parsing.markdown import Item

INDEX = "MEMORY.md"
_LARGEST_BYTES = 4 * 1024 * 1024
_TOLD_HEADING = r"(?i)prefer|feedback|added memories"
_POINTER = r"(?i)@\S+$|\W*(?:see\b[^\[]*|[^\[:]{1,40}:\W*)?\[[^\]]*\]\((?:\./)?[^()/:]+\.md\)"
"""An item that only leads to another file."""
_FRONT_MATTER = r"(?s)\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\Z)"
_REASON = r"(?m)^(?=[-* ]*(?:Why|How to apply)\**:)"


class Memory(NamedTuple):
    text: str
    quote: str
    """The words by which to tell that the client has it in view."""
    is_told: bool
    """Whether it is what the person asked for, rather than what the agent found."""
    folder: str | None
    """Its project's folder; "" if that is unknown, and None for all projects."""
    reason: str = ""


class MemoryReader(NamedTuple):
    title: str
    folder: Callable[[Settings], str]
    """The client's own folder."""
    patterns: tuple[str, ...]
    """The memory's files, from that folder."""
    read: Callable[[str], Iterator[Memory]]
    """Reads one of them. Raises OSError or InvalidInput."""
    loaded: Callable[[Settings, Place | None], str]
    """Returns the text that the client loads by itself in a place."""


def reader_of(client: str) -> MemoryReader:
    reader: MemoryReader = clients.load(client, "memories").READER
    return reader


def text_of(path: str) -> str:
    return re.sub(r"\r\n?", "\n", read_text(path, _LARGEST_BYTES).text)


def text_if_any(*path: str) -> str:
    with suppress(OSError, InvalidInput):
        return text_of(os.path.join(*path))
    return ""


def items(text: str) -> "Iterator[Item]":
    """Yield what a file says, without hardwon's own block and the pointers to other files."""
    from hardwon.parsing import markdown  # hooks load this module, and parse nothing

    found = markdown.items(re.sub(r"(?ms)^<!-- hardwon:.*?^<!-- hardwon:end -->", "", text))
    return (item for item in found if not re.match(_POINTER, item.quote))


def is_told(item: "Item") -> bool:
    return any(re.search(_TOLD_HEADING, heading) for heading in item.headings)


def notes(path: str, folder: str, *, index_is_told: bool = False) -> Iterator[Memory]:
    """Read a file of a folder that has an index: the index itself, or a note, whose front matter may give its type."""
    parent, name = os.path.split(path)
    front, text = "", text_of(path)
    if found := re.match(_FRONT_MATTER, text):
        front, text = found[1], text[found.end() :]
    if kind := re.search(r"(?m)^\s*type:\s*[\"']?(\w+)", front):
        link = rf"[(/]{re.escape(name)}\)"
        pointer = next((line for line in text_if_any(parent, INDEX).split("\n") if re.search(link, line)), "")
        yield from _of_typed_note(text, kind[1].lower(), pointer, folder)
        return
    for item in items(text):
        yield Memory(item.text, item.quote, is_told(item) or (index_is_told and name == INDEX), folder)


def _of_typed_note(text: str, kind: str, pointer: str, folder: str) -> Iterator[Memory]:
    from hardwon.parsing.markdown import DIRECTIVE

    body, *reasons = re.split(_REASON, text)
    for number, item in enumerate(list(items(body)) or items(text)):
        # Feedback opens with the rule, and often goes on to tell what happened.
        is_rule = not number or item.is_listed or bool(DIRECTIVE.search(item.text))
        told = kind == "user" or (kind == "feedback" and is_rule)
        yield Memory(item.text, pointer, told, folder, "".join(reasons).strip())
