"""Taking in Markdown that was written elsewhere: by Agent Loop, into an archive, or by a person in the folder."""

import os
import shutil
from collections.abc import Iterator
from typing import Literal, NamedTuple

from hardwon.loops import journal, storage
from hardwon.loops.document import Document
from hardwon.model import clock, files
from hardwon.model.errors import InvalidInput, Refused
from hardwon.model.files import TextFile
from hardwon.model.ids import derived_id, new_id
from hardwon.model.records import GLOBAL, Trace
from hardwon.store import gate, loops, tombstones, traces
from hardwon.store.context import Context
from hardwon.store.loops import Loop


class Imported(NamedTuple):
    name: str
    """The loop's id, or the name of a file that could not be read."""
    result: Literal["added", "updated", "unchanged", "forgotten", "skipped"]
    reason: str = ""


def import_path(ctx: Context, path: str, project: str = GLOBAL) -> list[Imported]:
    """Import one file of Agent Loop or ContextEngine, or a folder of them. The files are only read."""
    if ctx.remote:
        raise Refused("A remote caller cannot import files.")
    folder = os.path.join(path, "sessions") if os.path.isdir(os.path.join(path, "sessions")) else path
    paths = [path]
    if os.path.isdir(folder):
        paths = [os.path.join(folder, name) for name in sorted(os.listdir(folder)) if name.endswith(".md")]
    results = []
    for file in paths:
        try:
            results.append(import_text(ctx, files.read_text(file).text, file, project=project))
        except (OSError, InvalidInput) as error:
            results.append(Imported(os.path.basename(file), "skipped", str(error)))
    return results


def import_text(ctx: Context, text: str, source: str, *, project: str = GLOBAL, trace_id: str = "") -> Imported:
    """Import a loop's Markdown, under `trace_id` if given. Safe to repeat; call it outside a write."""
    if not text.strip():
        return Imported(os.path.basename(source), "skipped", "the file is empty")
    session_id = Document.parse(text, source).state().session_id
    storage.check_id(session_id)
    document = Document.parse(gate.clean(text, files.LARGEST_BYTES), source)
    trace_id = trace_id or derived_id("imported loop", session_id)
    with storage.lock(ctx), ctx.db.write(alone=True):
        adopt_stray(ctx, session_id)
        known = loops.find(ctx, session_id)
        if tombstones.forgotten_at(ctx, trace_id):
            return Imported(session_id, "forgotten")
        if known and (verdict := _reason_to_keep(ctx, known, trace_id, document)):
            return verdict
        file = known.file if known else storage.new_file_name(ctx, session_id)
        loop = _register(ctx, Loop(session_id, trace_id, file, imported=derived_id(document.text)), document, project)
        storage.write(ctx, loop, document, TextFile())
    return Imported(session_id, "updated" if known else "added")


def exported(ctx: Context) -> Iterator[tuple[Loop, str]]:
    """Yield every loop with its Markdown, redacted, since a person may have typed a secret into the file."""
    for loop in storage.latest(ctx, None):
        if (saved := storage.read(ctx, loop)) and saved.text.strip():
            yield loop, gate.clean(saved.text, files.LARGEST_BYTES)


def strays(ctx: Context) -> list[str]:
    """Return the names of the folder's files that belong to no loop."""
    if not storage.has_files(ctx):
        return []
    known = set(loops.file_names(ctx))
    return [name for name in storage.file_names(ctx) if name not in known]


def adopt_stray(ctx: Context, session_id: str) -> None:
    """If this loop has no file, look for one that a person copied into the folder or renamed."""
    known = loops.find(ctx, session_id)
    if known and not storage.is_gone(ctx, known):
        return
    for name in strays(ctx):
        try:
            if _read_stray(ctx, name).state().session_id == session_id:
                adopt(ctx, name)
                return
        except InvalidInput:
            if name == f"{storage.plain_name(session_id)}.md":
                raise


def adopt(ctx: Context, name: str) -> None:
    """Make a stray file a loop, as it is. A second copy of a loop's file is left alone."""
    document = _read_stray(ctx, name)
    session_id = document.state().session_id
    storage.check_id(session_id)
    known = loops.find(ctx, session_id)
    if not known or storage.is_gone(ctx, known):
        _register(ctx, Loop(session_id, known.trace if known else new_id(), name), document, GLOBAL)


def _read_stray(ctx: Context, name: str) -> Document:
    loop = Loop("", "", name)
    return storage.parse(ctx, loop, storage.read(ctx, loop) or TextFile())


def _reason_to_keep(ctx: Context, known: Loop, trace_id: str, document: Document) -> Imported | None:
    """Return why the existing loop stays as it is, or None if the import may replace it."""
    saved = storage.read(ctx, known)
    if not saved:
        return None
    here = storage.parse(ctx, known, saved)
    if here.text == document.text or known.imported == derived_id(document.text):
        return Imported(known.session_id, "unchanged")
    if known.trace != trace_id:
        return Imported(known.session_id, "skipped", "another loop here has this id")
    if (document.state().updated or 0) <= (here.state().updated or 0):
        return Imported(known.session_id, "unchanged")
    if known.imported != derived_id(here.text):
        return Imported(known.session_id, "skipped", "it has changed both there and here")
    return None


def _register(ctx: Context, loop: Loop, document: Document, project: str) -> Loop:
    state = document.state()
    trace = traces.get(ctx, loop.trace)
    if not trace:
        updated = state.updated or clock.now()
        started = min([updated, *(entry.time for entry in document.entries() if entry.time)])
        trace = traces.save(ctx, Trace(loop.trace, "loop", project, document.objective, started, updated=updated))
    journal.absorb(ctx, trace, document)
    journal.follow_file(ctx, trace.id, document, state)
    return loops.save(ctx, loop)


def unpack_backup(ctx: Context, old_files: set[str], aside: str) -> None:
    """Put each restored loop's Markdown where this store keeps it, and move the files that it replaces to `aside`."""
    restored = loops.latest(ctx, None)
    packed = [loop for loop in restored if loop.file and loop.markdown]
    if not storage.has_files(ctx):
        for loop in packed:
            loops.save(ctx, loop._replace(file=""))
        return
    unchanged = {loop.file for loop in restored if not loop.markdown}
    for name in (old_files - unchanged | {loop.file for loop in packed}) & set(storage.file_names(ctx)):
        files.make_private_folder(aside)
        shutil.move(os.path.join(storage.folder(ctx), name), os.path.join(aside, name))
    for loop in packed:
        # A name from a backup is not trusted to stay inside the folder.
        loop = loop._replace(file=os.path.basename(loop.file))
        files.make_private_folder(storage.folder(ctx))
        files.replace_file(storage.path(ctx, loop), loop.markdown.encode(), private=True)
        loops.save(ctx, loop._replace(markdown=""))
