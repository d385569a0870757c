"""What the clients' own memories have in common: Markdown files, often an index beside a note for each topic."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

from hardwon import clients
from hardwon.model.errors import InvalidInput
from hardwon.model.files import read_text
from hardwon.model.records import Place
from hardwon.model.settings import Settings

INDEX = "MEMORY.md"
_LARGEST_BYTES = 4 * 1024 * 1024
_TOLD_HEADING = r"(?i)prefer|feedback|added memories"
_BULLET = r"(?:[-*+]|\d+[.)])\s+"
_POINTER = r"\]\((?:\./)?[^()/:]+\.md\)"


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


def items(markdown: str) -> Iterator[tuple[str, str]]:
    """Yield each paragraph and each outermost list item, with the heading above it. Code blocks are left out."""
    markdown = re.sub(r"(?ms)^<!-- hardwon:.*?^<!-- hardwon:end -->|^ *```.*?(?:^ *```|\Z)", "", markdown)
    heading = ""
    for block in re.split(rf"\n(?={_BULLET}|#+ )|\n\s*\n(?=\S)", markdown):
        if found := re.match(r"#+ (.*)", block):
            heading, block = found[1], block[found.end() :]
        if item := re.sub(rf"^{_BULLET}", "", block.strip()):
            yield heading, item


def is_told(heading: str) -> bool:
    return bool(re.search(_TOLD_HEADING, heading))


def notes(path: str, folder: str, *, index_is_told: bool = False) -> Iterator[Memory]:
    """Read a file of a folder that has an index: one fact under its front matter, or else a fact for each item."""
    parent, name = os.path.split(path)
    front, text = "", text_of(path)
    if found := re.match(r"(?s)---\n(.*?)\n---(?:\n|\Z)", text):
        front, text = found[1], text[found.end() :]
    if kind := re.search(r"(?m)^\s*type: *[\"']?(\w+)", front):
        fact, *rest = re.split(r"\n\s*\n|\n(?=\*\*(?:Why|How to apply))", re.sub(r"(?m)^#+ .*", "", text).strip())
        if fact.endswith(":") and rest:
            fact += f" {rest.pop(0)}"
        link = rf"[(/]{re.escape(name)}\)"
        pointer = next((line for line in text_if_any(parent, INDEX).split("\n") if re.search(link, line)), "")
        yield Memory(fact, pointer, kind[1] in ("user", "feedback"), folder, "\n".join(rest))
        return
    for heading, item in items(text):
        if not re.search(_POINTER, item):
            yield Memory(item, item, is_told(heading) or (index_is_told and name == INDEX), folder)
