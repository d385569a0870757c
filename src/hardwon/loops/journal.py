"""Every entry that a loop ever had, kept in the store beside its trace. The file shows only part of them."""

from hardwon.loops import entries
from hardwon.loops.document import Document
from hardwon.loops.entries import Entry
from hardwon.loops.front_matter import OPEN, State
from hardwon.model import clock, limits
from hardwon.model.ids import derived_id
from hardwon.model.lessons import normalise
from hardwon.model.records import Step, Trace, TraceOutcome
from hardwon.store import gate, loops, traces
from hardwon.store.context import Context
from hardwon.store.loops import StoredEntry

_OUTCOMES: dict[str, tuple[TraceOutcome, ...]] = {"COMPLETED": ("success", "partial"), "FAILED": ("failure",)}
_EVENTS = {
    "blocker": ("report_blocker", "Asked the user"),
    "answer": ("resume_loop", "The user answered"),
    "summary": ("compact_memory", "Summary of the work so far"),
}


def add(ctx: Context, trace: Trace, entry: Entry, markdown: str) -> Step | None:
    """Keep an entry, and return its step in the trace unless that was there already."""
    # From what the file shows of it, so that reading the same file again adds nothing to the trace.
    step_id = derived_id(trace.id, entry.kind, *entry.identity)
    step = traces.add_step(ctx, trace, as_step(trace, entry)._replace(id=step_id))
    stored = StoredEntry(entry.number, entry.time, markdown)
    attempt = attempt_of(entry) if entry.kind == "step" else ""
    loops.add_entry(ctx, trace.id, step_id, entry.kind, stored, attempt=attempt, failed=entry.failed)
    return step


def as_step(trace: Trace, entry: Entry) -> Step:
    if entry.kind != "step":
        tool, action = _EVENTS[entry.kind]
        return Step(trace.id, action, tool=tool, output=entry.text, time=entry.time)
    return Step(
        trace.id, entry.text, output=entry.result, outcome="failed" if entry.failed else "passed", time=entry.time
    )


def absorb(ctx: Context, trace: Trace, document: Document) -> None:
    """Store the entries that a person or another program wrote."""
    for block in document.blocks():
        if block.entry and not as_written(ctx, trace, block.entry):
            markdown = gate.clean(block.markdown, limits.TEXT)
            add(ctx, trace, block.entry._replace(time=block.entry.time or trace.started), markdown)


def follow_file(ctx: Context, trace_id: str, document: Document, state: State) -> Trace:
    """Give the trace the objective and the status that the file has."""
    trace = traces.require(ctx, trace_id)
    followed = trace._replace(description=document.objective or trace.description)
    if state.status in OPEN:
        followed = followed._replace(outcome="", ended=0)
    elif trace.outcome not in _OUTCOMES[state.status]:
        followed = followed._replace(outcome=_OUTCOMES[state.status][0], ended=state.updated or clock.now())
    return traces.save(ctx, followed) if followed != trace and trace.kind == "loop" else trace


def as_written(ctx: Context, trace: Trace, entry: Entry) -> str:
    """Return the Markdown that this entry was first stored with, or "" if it is not stored."""
    if entry.is_exchange:
        markdown = entries.render(entry)
        return markdown if loops.has_entry(ctx, trace.id, entry.kind, markdown) else ""
    stored = loops.entry_at(ctx, trace.id, entry.kind, entry.number, near=entry.time)
    return stored.markdown if stored else ""


def missing(ctx: Context, trace: Trace, document: Document, state: State) -> list[Entry]:
    """Return the stored entries that the file lacks, as after a crash or a save from a stale editor."""
    unseen = []
    for row in reversed(loops.entries_since(ctx, trace.id, state.current_step)):
        entry = _entry(row)
        is_shown = state.updated is None or entry.time <= state.updated or row.markdown in document.body
        if entry.number == state.current_step and (entry.kind == "step" or is_shown):
            break
        unseen.append(entry)
    return unseen[::-1]


def next_time(ctx: Context, trace: Trace, step: int) -> int:
    """Return a time after the last entry's, whatever the clock says, so `last_updated` shows what a file has."""
    return max(clock.now(), trace.started + 1, *(row.time + 1 for row in loops.entries_since(ctx, trace.id, step)))


def attempt_of(step: Entry) -> str:
    return derived_id("attempt", normalise(step.text))


def steps_since(ctx: Context, trace: Trace, number: int) -> list[Entry]:
    """Return the steps from that number on, oldest first."""
    return [entry for entry in map(_entry, loops.entries_since(ctx, trace.id, number)) if entry.kind == "step"]


def failures(ctx: Context, trace: Trace, limit: int) -> list[Entry]:
    """The latest failed steps, oldest first."""
    return [_entry(row) for row in loops.failures(ctx, trace.id, limit)]


def failures_of(ctx: Context, trace: Trace, step: Entry, *, after: int, limit: int) -> list[Entry]:
    """The latest failures of this step's action, oldest first."""
    return [_entry(row) for row in loops.failures_of(ctx, trace.id, attempt_of(step), after=after, limit=limit)]


def last_pass(ctx: Context, trace: Trace, step: Entry) -> int:
    """The number at which this step's action last passed; 0 for never."""
    return loops.last_pass(ctx, trace.id, attempt_of(step))


def last_blocker(ctx: Context, trace: Trace) -> int:
    return loops.last_blocker(ctx, trace.id)


def step_at(ctx: Context, trace: Trace, number: int) -> Entry | None:
    row = loops.entry_at(ctx, trace.id, "step", number)
    return _entry(row) if row else None


def entry_of(ctx: Context, step: Step) -> Entry | None:
    row = loops.entry_of_step(ctx, step.trace, step.id)
    return _entry(row) if row else None


def _entry(row: StoredEntry) -> Entry:
    return entries.parse(row.markdown)[0]._replace(number=row.number, time=row.time)
