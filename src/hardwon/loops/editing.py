"""A loop that is open for change. An entry is committed to the store first and reaches the file after."""

from collections.abc import Iterator
from contextlib import contextmanager

from hardwon.loops import compaction, entries, front_matter, importing, journal, storage
from hardwon.loops.document import ACTIVE, OUTCOME, Brain
from hardwon.loops.entries import Entry
from hardwon.loops.markup import escape
from hardwon.loops.storage import Loop
from hardwon.model.errors import NotFound
from hardwon.model.files import TextFile
from hardwon.model.records import Step, TraceOutcome
from hardwon.store import traces
from hardwon.store.context import Context

_STATUS_AFTER = {"blocker": "BLOCKED", "answer": "IN_PROGRESS"}


class Notebook:
    def __init__(self, ctx: Context, loop: Loop, saved: TextFile) -> None:
        self.ctx = ctx
        self.loop = loop
        self.saved = saved
        self.trace = traces.require(ctx, loop.trace)
        # A power cut can leave a file empty. The journal then fills it again.
        blank = Brain.new(loop.session_id, self.trace.description, self.trace.started)
        self.brain = storage.parse(ctx, loop, saved) if saved.text.strip() else blank
        self.state = self.brain.state()
        self.changed = self.brain is blank
        self.ending: tuple[TraceOutcome, str] | None = None
        if self.state.session_id != loop.session_id:
            line = self.brain.front[: self.brain.front.index("session_id")].count("\n") + 1
            problem = f"session_id must stay {front_matter.scalar(loop.session_id)}, since this is that loop's file"
            raise front_matter.NotUnderstood(self.brain.source, line, problem)

    def missing(self) -> list[Entry]:
        return journal.missing(self.ctx, self.trace, self.brain, self.state)

    def catch_up(self) -> None:
        for entry in self.missing():
            self._show(entry)
        if self.changed and self.loop.file:
            storage.remove_leftovers(self.ctx, self.loop)
        self.trace = journal.follow_file(self.ctx, self.trace.id, self.brain, self.state)

    def add(self, entry: Entry) -> tuple[Entry, Step | None]:
        """Number and record an entry. Returns it, and its step in the trace if that is new."""
        number = self.state.current_step + (entry.kind == "step")
        entry = entry._replace(number=number, time=self._next_time())
        step = journal.add(self.ctx, self.trace, entry, entries.render(entry))
        self._show(entry)
        return entry, step

    def close(self, outcome: TraceOutcome, summary: str) -> None:
        journal.absorb(self.ctx, self.trace, self.brain)
        self.ending = outcome, summary
        self.brain = self.brain.with_added(OUTCOME, f"**Ended in {outcome}.**\n{escape(summary)}".rstrip())
        status = "FAILED" if outcome == "failure" else "COMPLETED"
        self.state = self.state._replace(status=status, strategy="", updated=self._next_time())
        self.changed = True

    def strike(self, entry: Entry) -> None:
        """Take an entry off the page."""
        self.brain = compaction.without(self.brain, entry)
        if entry.strategy == self.state.strategy:
            self.state = self.state._replace(strategy="")
        self.changed = True

    def finished_brain(self) -> Brain:
        return self.brain.with_state(self.state) if self.changed else self.brain

    def _next_time(self) -> int:
        return journal.next_time(self.ctx, self.trace, self.state.current_step)

    def _show(self, entry: Entry) -> None:
        if entry.kind == "summary":
            self.brain = compaction.compact(self.ctx, self.trace, self.brain, entry)
        else:
            self.brain = self.brain.with_added(ACTIVE, entries.render(entry))
        self.state = self.state._replace(
            status=_STATUS_AFTER.get(entry.kind, self.state.status),
            current_step=entry.number,
            strategy=entry.strategy if entry.kind == "step" else self.state.strategy,
            updated=entry.time,
        )
        self.changed = True


@contextmanager
def editing(ctx: Context, session_id: str) -> Iterator[Notebook]:
    """Under the lock: commit to the store, then replace the file. An error inside changes neither."""
    with storage.lock(ctx):
        with ctx.db.write():
            importing.adopt_stray(ctx, session_id)
            book = _require(ctx, session_id)
            ctx.require_writable(book.trace.project)
            book.catch_up()
            yield book
            brain = book.finished_brain()
            journal.follow_file(ctx, book.trace.id, brain, book.state)
            if book.changed and not book.loop.file:
                storage.write(ctx, book.loop, brain, book.saved)
        if book.changed and book.loop.file:
            _replace_file(book, brain)


def reading(ctx: Context, session_id: str) -> Notebook:
    """The loop as saved. Nothing is locked or written unless its file is new here or has fallen behind."""
    with ctx.db.snapshot():
        book = find(ctx, session_id)
        if book and not (book.changed or book.missing()):
            return book
    if storage.has_files(ctx):
        with editing(ctx, session_id):
            pass
    return _require(ctx, session_id)


def find(ctx: Context, session_id: str) -> Notebook | None:
    loop = storage.find(ctx, session_id)
    saved = storage.read(ctx, loop) if loop and traces.get(ctx, loop.trace) else None
    return Notebook(ctx, loop, saved) if loop and saved else None


def not_found(session_id: str) -> NotFound:
    return NotFound(f"Loop {session_id!r} not found. Start it with init_loop, or check the session_id.")


def _require(ctx: Context, session_id: str) -> Notebook:
    if book := find(ctx, session_id):
        return book
    raise not_found(session_id)


def _replace_file(book: Notebook, brain: Brain) -> None:
    """An editor takes no lock. If one saved since the file was read, the new entries go into what it saved."""
    ctx, saved = book.ctx, book.saved
    while (current := storage.read(ctx, book.loop)) and current != saved:
        again = Notebook(ctx, book.loop, current)
        with ctx.db.write():
            again.catch_up()
            if book.ending:
                again.close(*book.ending)
        brain, saved = again.finished_brain(), current
    storage.write(ctx, book.loop, brain, saved)
