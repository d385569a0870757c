"""Claude Code's auto memory: a folder for each repository, named for its path."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from hardwon.clients import fields, memory
from hardwon.clients.claude_code import CLIENT
from hardwon.clients.memory import Memory, MemoryReader
from hardwon.model.records import Place
from hardwon.model.settings import Settings

_LOADED_LINES = 200


def read(path: str) -> Iterator[Memory]:
    kept = os.path.dirname(os.path.dirname(path))
    if re.match(r"-|[A-Za-z]--", os.path.basename(kept)):
        yield from memory.notes(path, _project(kept))


def loaded(settings: Settings, place: Place | None) -> str:
    if not place:
        return ""
    own = CLIENT.user_folder(settings)
    # Worktrees share their repository's memory.
    root = os.path.dirname(place.git_dir) if os.path.basename(place.git_dir) == ".git" else place.folder
    index = memory.text_if_any(own, "projects", _slug(root), "memory", memory.INDEX)
    if index and re.search(r'"autoMemoryEnabled"\s*:\s*false', memory.text_if_any(own, "settings.json")):
        return ""
    return "\n".join(index.split("\n")[:_LOADED_LINES])


def _slug(folder: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", folder)


def _project(kept: str) -> str:
    """Return the folder that `kept` is named for: one that its transcripts name, else one that is on the disk."""
    from hardwon.clients.transcript import Transcript, root_among

    slug = os.path.basename(kept)
    transcripts = (os.path.join(kept, name) for name in os.listdir(kept) if name.endswith(".jsonl"))
    named = (fields.text(record, "cwd") for path in transcripts for record in Transcript(path).head())
    top = os.sep if slug.startswith("-") else f"{slug[0]}:{os.sep}"
    return root_among(named, lambda folder: _slug(folder) == slug) or next(_folders_like(slug, top), "")


def _folders_like(slug: str, parent: str) -> Iterator[str]:
    with suppress(OSError):
        for folder in (os.path.join(parent, name) for name in sorted(os.listdir(parent))):
            if _slug(folder) == slug and os.path.isdir(folder):
                yield folder
            elif slug.startswith(f"{_slug(folder)}-"):
                yield from _folders_like(slug, folder)


READER = MemoryReader("Claude Code", CLIENT.user_folder, ("projects/*/memory/*.md",), read, loaded)
