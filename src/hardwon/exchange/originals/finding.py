"""Where the originals keep their data, and whether it has changed since it was imported."""

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple
from zlib import crc32

from hardwon.model.errors import InvalidInput
from hardwon.model.files import read_text
from hardwon.model.ids import derived_id
from hardwon.model.settings import Settings
from hardwon.store import counters
from hardwon.store.context import Context


class Original(NamedTuple):
    product: str
    path: str


def find_originals(settings: Settings, environ: Mapping[str, str]) -> list[Original]:
    """The stores that are on this machine. None of them is opened."""
    home = settings.user_home
    usual = os.path.join(home, ".gemini", "antigravity", "self-learning-mcp", "memory.db")
    candidates = [
        Original("Self-Learning MCP", settings.original_database),
        Original("Self-Learning MCP", usual),
        Original("instinct", os.path.join(home, ".instinct", "instinct.db")),
        Original("Agent Loop", os.path.join(home, ".agent-loop-mcp")),
        Original("ContextEngine", os.path.join(_context_engine_root(home, environ), "sessions")),
    ]
    return [found for found in dict.fromkeys(candidates) if found.path != settings.database and stamp(found.path)]


def is_imported(ctx: Context, path: str) -> bool:
    """Whether this store has taken in the database or folder as it now is."""
    return counters.get(ctx, _counter(path)) == stamp(path)


def note_imported(ctx: Context, path: str, as_stamped: int) -> None:
    with ctx.db.write():
        counters.put(ctx, _counter(path), as_stamped)


def stamp(path: str) -> int:
    """A number that changes whenever the database or the folder of loops does; 0 where there is nothing."""
    real = os.path.realpath(path)
    files = [real, f"{real}-wal", f"{real}-journal"] if path else []
    with suppress(OSError):
        files = sorted(entry.path for entry in os.scandir(path) if entry.name.endswith(".md"))
    states = []
    for file in files:
        with suppress(OSError):
            status = os.stat(file)
            states += [(file, status.st_size, status.st_mtime_ns)] if status.st_size else []
    return 1 + crc32(ascii(states).encode()) if states else 0


def _counter(path: str) -> str:
    return f"imported:{derived_id(os.path.realpath(path))}"


def _context_engine_root(home: str, environ: Mapping[str, str]) -> str:
    root = environ.get("CONTEXT_ENGINE_ROOT", "")
    if not root:
        # Its own settings being unreadable is no reason for ours to stop.
        with suppress(OSError, InvalidInput, ValueError, KeyError, TypeError):
            root = str(json.loads(read_text(os.path.join(home, ".contextengine.json")).text)["root"] or "")
    return os.path.join(home, root.removeprefix("~/") or ".contextengine")
