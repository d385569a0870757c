"""Gemini CLI's memories: a folder for each project, and what it has added to the user's own `GEMINI.md`."""

import os
from collections.abc import Iterator
from contextlib import suppress

from hardwon.clients import memory
from hardwon.clients.gemini_cli import CLIENT
from hardwon.clients.memory import Memory, MemoryReader
from hardwon.model.records import Place
from hardwon.model.settings import Settings

_OWN, _PERSONAL = ".gemini", "GEMINI.md"


def folder(settings: Settings) -> str:
    return os.path.join(CLIENT.user_folder(settings), _OWN)


def read(path: str) -> Iterator[Memory]:
    if path.endswith(os.path.join(os.sep + _OWN, _PERSONAL)):
        found = (item for item in memory.items(memory.text_of(path)) if not item.headings or memory.is_told(item))
        yield from (Memory(item.text, item.quote, True, None) for item in found)
    elif os.path.basename(path) != _PERSONAL and (project := _project(os.path.dirname(os.path.dirname(path)))):
        # It keeps in the index what it is asked to remember.
        yield from memory.notes(path, project, index_is_told=True)


def loaded(settings: Settings, place: Place | None) -> str:
    projects = os.path.join(folder(settings), "tmp")
    with suppress(OSError):
        for kept in (os.path.join(projects, name) for name in os.listdir(projects)):
            if place and _project(kept) == place.folder:
                return memory.text_if_any(kept, "memory", memory.INDEX)
    return ""


def _project(kept: str) -> str:
    return memory.text_if_any(kept, ".project_root").strip()


READER = MemoryReader("Gemini CLI", folder, (_PERSONAL, "tmp/*/memory/*.md"), read, loaded)
