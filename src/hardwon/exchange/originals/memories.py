"""Importing what coding clients remember by themselves, so that what one was told holds in all."""

import glob
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from hardwon import clients, kinds
from hardwon.clients.memory import Memory, MemoryReader, reader_of
from hardwon.exchange.report import Fate, Report
from hardwon.lessons import clashes, safety, statements
from hardwon.model import clock, limits
from hardwon.model.errors import InvalidInput
from hardwon.model.ids import derived_id
from hardwon.model.lessons import Entry
from hardwon.model.records import GLOBAL
from hardwon.model.settings import Settings
from hardwon.parsing import requests
from hardwon.store import counters, gate, ledger, lessons, places, projects
from hardwon.store.context import Context

_DEEPEST = 4
"""How far below its client's folder a file may lie."""


class MemoryFile(NamedTuple):
    client: str
    """As people call it."""
    path: str
    memories: list[Memory]
    error: str = ""

    @property
    def mark(self) -> str:
        """The name of the counter that says that these memories have been imported."""
        return f"imported:{derived_id(os.path.realpath(self.path), ascii(self.memories))}"


def installed(settings: Settings) -> dict[str, list[MemoryFile]]:
    """Return the memories of this machine's clients, by each client's folder."""
    readers = map(reader_of, clients.names("memories"))
    found = {reader.folder(settings): list(_files(reader, reader.folder(settings))) for reader in readers}
    return {folder: files for folder, files in found.items() if files}


def at(path: str) -> list[MemoryFile]:
    """Return the memories in a client's folder, or in a folder or file below it. A rule file stays a rule file."""
    wanted = Path(os.path.abspath(path))
    roots = wanted.parents[:_DEEPEST] if wanted.is_dir() else wanted.parents[1:_DEEPEST]
    readers = [reader_of(client) for client in clients.names("memories")]
    return [file for root in (wanted, *roots) for reader in readers for file in _files(reader, str(root), wanted)]


def are_imported(ctx: Context, files: list[MemoryFile]) -> bool:
    return all(counters.get(ctx, file.mark) for file in files)


def import_files(ctx: Context, files: list[MemoryFile], path: str) -> Report:
    """Import what the person asked for as their instructions, and the rest as patterns. The files are only read."""
    report = Report(f"the memory of {', '.join(dict.fromkeys(file.client for file in files))}", path)
    held = 0
    for file in files:
        if file.error:
            report.skip("files", file.path, file.error)
        with ctx.db.write():
            for memory in file.memories:
                held += _take(ctx, file, memory, report)
            counters.put(ctx, file.mark, 1)
    clashes.report(ctx)
    report.note_held(held)
    return report


def _files(reader: MemoryReader, root: str, within: Path | None = None) -> Iterator[MemoryFile]:
    for pattern in reader.patterns:
        for path in sorted(Path(root, name) for name in glob.glob(pattern, root_dir=root)):
            if (within and not path.is_relative_to(within)) or not path.is_file():
                continue
            try:
                if memories := [memory for memory in reader.read(str(path)) if memory.text.strip()]:
                    yield MemoryFile(reader.title, str(path), memories)
            except (OSError, InvalidInput) as error:
                yield MemoryFile(reader.title, str(path), [], str(error))


def _take(ctx: Context, file: MemoryFile, memory: Memory, report: Report) -> bool:
    """Import one memory. Returns whether it is new, and held for review."""
    kind, text = "instructions" if memory.is_told else "facts", " ".join(memory.text.split())
    project = _project(ctx, memory.folder)
    if project is None or len(text) > limits.PROSE:
        why = "it belongs to no project that can be found." if project is None else "it is too long."
        report.skip(kind, f'"{gate.clean(text, 80)}" in {file.path}', why)
        return False
    identity, content = statements.pattern(project, text)
    if memory.is_told:
        identity = kinds.PREFERENCE.identity(requests.key(gate.clean(text, limits.PROSE)))
    known = lessons.find(ctx, identity)
    fate: Fate = "updated"
    after = None
    if not known or all(entry.project != project for entry in ledger.entries(ctx, known.id)):
        content |= {"reason": memory.reason, "quote": memory.quote, "source": file.client, "audience": "me"}
        # Dated as its file is, so that an old memory does not outrank what the person has said since.
        written = min(int(os.path.getmtime(file.path) * clock.SECOND), clock.now())
        entry = Entry("imported", project, 1, content=None if known else content, time=written, origin="imported")
        after = safety.record(ctx, identity, entry._replace(id=derived_id("memory", identity.id, project)))
        fate = "imported" if after else "forgotten"
    report.count(kind, fate)
    return bool(after and not known and after.state == "held")


def _project(ctx: Context, folder: str | None) -> str | None:
    if folder is None:
        return GLOBAL
    is_here = os.path.isabs(folder) and os.path.isdir(folder)
    place = places.detect(folder, ctx.settings.user_home) if is_here else places.recorded(folder)
    return projects.register(ctx, place) if place else None
