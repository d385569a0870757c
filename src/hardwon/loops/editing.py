"""A loop that is open for change. An entry is committed to the store first and reaches the file after."""

from collections.abc import Iterator
from contextlib import contextmanager

from hardwon.loops import compaction, entries, front_matter, importing, journal, storage
from hardwon.loops.document import ACTIVE, OUTCOME, Document
from hardwon.loops.entries import Entry
from hardwon.loops.folding import FoldedFile, fold
from hardwon.loops.markup import count_words, escape
from hardwon.model.errors import NotFound
from hardwon.model.files import TextFile
from hardwon.model.records import Step, TraceOutcome
from hardwon.store import loops, traces
from hardwon.store.context import Context
from hardwon.store.loops import Loop

_STATUS_AFTER = {"blocker": "BLOCKED", "answer": "IN_PROGRESS"}


class LoopEditor:
    """A loop's document and state, with the changes that have yet to be saved."""

    def __init__(self, ctx: Context, loop: Loop, saved: TextFile) -> None:
        self.ctx = ctx
        self.loop = loop
        self.saved = saved
        self.trace = traces.require(ctx, loop.trace)
        # A power cut can leave a file empty. The journal then fills it again.
        blank = Document.new(loop.session_id, self.trace.description, self.trace.started)
        self.document = storage.parse(ctx, loop, saved) if saved.text.strip() else blank
        self.state = self.document.state()
        self.changed = self.document is blank
        self.ending: tuple[TraceOutcome, str] | None = None
        if self.state.session_id != loop.session_id:
            line = self.document.front[: self.document.front.index("session_id")].count("\n") + 1
            problem = f"session_id must stay {front_matter.scalar(loop.session_id)}, since this is that loop's file"
            raise front_matter.NotUnderstood(self.document.source, line, problem)

    def missing(self) -> list[Entry]:
        return journal.missing(self.ctx, self.trace, self.document, self.state)

    def catch_up(self) -> None:
        for entry in self.missing():
            self._show(entry)
        if self.changed and self.loop.file:
            storage.remove_leftovers(self.ctx, self.loop)
        self.trace = journal.follow_file(self.ctx, self.trace.id, self.document, self.state)

    def add(self, entry: Entry) -> tuple[Entry, Step | None]:
        """Number and record an entry. Returns it, and its step in the trace if that is new."""
        number = self.state.current_step + (entry.kind == "step")
        entry = entry._replace(number=number, time=self._next_time())
        step = journal.add(self.ctx, self.trace, entry, entries.render(entry))
        self._show(entry)
        return entry, step

    def close(self, outcome: TraceOutcome, summary: str) -> None:
        journal.absorb(self.ctx, self.trace, self.document)
        self.ending = outcome, summary
        self.document = self.document.with_added(OUTCOME, f"**Ended in {outcome}.**\n{escape(summary)}".rstrip())
        status = "FAILED" if outcome == "failure" else "COMPLETED"
        self.state = self.state._replace(status=status, strategy="", updated=self._next_time())
        self.changed = True

    def remove(self, entry: Entry) -> None:
        """Remove an entry from the document."""
        self.document = compaction.without(self.document, entry)
        if entry.strategy == self.state.strategy:
            self.state = self.state._replace(strategy="")
        self.changed = True

    def active_words(self) -> int:
        hidden = self.saved.hidden_words if isinstance(self.saved, FoldedFile) else 0
        return count_words(self.document.section(ACTIVE)) + hidden

    def finished_document(self) -> Document:
        return self.document.with_state(self.state) if self.changed else self.document

    def _next_time(self) -> int:
        return journal.next_time(self.ctx, self.trace, self.state.current_step)

    def _show(self, entry: Entry) -> None:
        if entry.kind == "summary":
            self.document = compaction.compact(self.ctx, self.trace, self.document, entry)
        else:
            self.document = self.document.with_added(ACTIVE, entries.render(entry))
        self.state = self.state._replace(
            status=_STATUS_AFTER.get(entry.kind, self.state.status),
            current_step=entry.number,
            strategy=entry.strategy if entry.kind == "step" else self.state.strategy,
            updated=entry.time,
        )
        self.changed = True


@contextmanager
def editing(ctx: Context, session_id: str, *, appending: bool = False) -> Iterator[LoopEditor]:
    """Open a loop for change, then commit to the store and replace the file. An error inside changes neither.

    A caller that is only `appending` a step may get a document that lacks the earlier ones.
    """
    with storage.lock(ctx):
        known = loops.find(ctx, session_id)
        with ctx.db.write(trace=known.trace if known else None):
            importing.adopt_stray(ctx, session_id)
            editor = (_folded(ctx, session_id) if appending else None) or _require(ctx, session_id)
            ctx.require_writable(editor.trace.project)
            editor.catch_up()
            yield editor
            document = editor.finished_document()
            journal.follow_file(ctx, editor.trace.id, document, editor.state)
            if editor.changed and not editor.loop.file:
                storage.write(ctx, editor.loop, document, editor.saved)
        if editor.changed and editor.loop.file:
            _replace_file(editor, document)


def reading(ctx: Context, session_id: str) -> LoopEditor:
    """The loop as saved. Nothing is locked or written unless its file is new here or has fallen behind."""
    with ctx.db.snapshot():
        editor = find(ctx, session_id)
        if editor and not (editor.changed or editor.missing()):
            return editor
    if storage.has_files(ctx):
        with editing(ctx, session_id):
            pass
    return _require(ctx, session_id)


def find(ctx: Context, session_id: str) -> LoopEditor | None:
    loop = loops.find(ctx, session_id)
    saved = storage.read(ctx, loop) if loop and traces.get(ctx, loop.trace) else None
    return LoopEditor(ctx, loop, saved) if loop and saved else None


def not_found(session_id: str) -> NotFound:
    return NotFound(f"Loop {session_id!r} not found. Start it with init_loop, or check the session_id.")


def _require(ctx: Context, session_id: str) -> LoopEditor:
    if editor := find(ctx, session_id):
        return editor
    raise not_found(session_id)


def _folded(ctx: Context, session_id: str) -> LoopEditor | None:
    """Open a long loop without its earlier steps. Returns None if it is short, or has to catch up with the store."""
    loop = loops.find(ctx, session_id)
    saved = fold(storage.read_bytes(ctx, loop)) if loop and traces.get(ctx, loop.trace) else None
    editor = LoopEditor(ctx, loop, saved) if loop and saved else None
    return editor if editor and not editor.missing() else None


def _replace_file(editor: LoopEditor, document: Document) -> None:
    """Save the file. If a person saved it since it was read, the new entries go into their version."""
    ctx, saved = editor.ctx, editor.saved
    is_as_read = isinstance(saved, FoldedFile) and storage.read_bytes(ctx, editor.loop) == saved.raw
    while not is_as_read and (current := storage.read(ctx, editor.loop)) and current != saved:
        again = LoopEditor(ctx, editor.loop, current)
        with ctx.db.write():
            again.catch_up()
            if editor.ending:
                again.close(*editor.ending)
        document, saved = again.finished_document(), current
    storage.write(ctx, editor.loop, document, saved)
