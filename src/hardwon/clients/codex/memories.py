"""Codex's memories: a summary that holds everywhere, and a handbook with a block for each group of tasks."""

import os
import re
from collections.abc import Iterator

from hardwon.clients import memory
from hardwon.clients.codex import CLIENT
from hardwon.clients.memory import Memory, MemoryReader
from hardwon.model.records import Place
from hardwon.model.settings import Settings

_SUMMARY = "memory_summary.md"
_KNOWLEDGE = r"(?i)reusable knowledge|failures|general tips|learnings"
"""The other sections only list what there is."""
_FOLDER = r"(?m)^applies_to:.*?cwd=`?(?:\\\\\?\\)?(.+?)`?(?:;|, | and | plus |$)"


def read(path: str) -> Iterator[Memory]:
    text = memory.text_of(path)
    if os.path.basename(path) == _SUMMARY:
        yield from _of_block(text, None)
        return
    for block in re.split(r"(?m)^(?=#\sTask\sGroup:)", text)[1:]:
        named = re.search(_FOLDER, block)
        yield from _of_block(block, named[1].strip() if named else "")


def loaded(settings: Settings, place: Place | None) -> str:
    own = CLIENT.user_folder(settings)
    summary = memory.text_if_any(own, "memories", _SUMMARY)
    is_on = summary and re.search(r"(?m)^\s*(?:features\.)?memories\s*=\s*true", memory.text_if_any(own, "config.toml"))
    return summary if is_on else ""


def _of_block(markdown: str, folder: str | None) -> Iterator[Memory]:
    for item in memory.items(markdown):
        is_told = any(heading.lower().startswith("user pref") for heading in item.headings)
        if is_told or any(re.match(_KNOWLEDGE, heading) for heading in item.headings):
            yield Memory(re.sub(r"(?: ?\[Task \d+\])+", "", item.text), item.quote, is_told, folder)


READER = MemoryReader("Codex", CLIENT.user_folder, (f"memories/{_SUMMARY}", f"memories/{memory.INDEX}"), read, loaded)
