"""Every entry that a loop ever had, kept in the store beside its trace. The file shows only part of them."""

from typing import Final

from hardwon.loops import entries
from hardwon.loops.document import Brain
from hardwon.loops.entries import Entry
from hardwon.loops.front_matter import OPEN, State
from hardwon.model import clock, limits
from hardwon.model.ids import derived_id
from hardwon.model.lessons import normalise
from hardwon.model.records import Step, Trace, TraceOutcome
from hardwon.store import gate, traces
from hardwon.store.context import Context
from hardwon.store.database import Row

_SELECT: Final = "SELECT number, time, markdown FROM loop_entries WHERE trace = :trace"
_EVERY_KIND: Final = "kind IN ('step', 'blocker', 'answer', 'summary')"
"""Always true, but it lets the key's later columns be used."""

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
    row = {"trace": trace.id, "step": step_id, "kind": entry.kind, "number": entry.number, "time": entry.time}
    attempt = attempt_of(entry) if entry.kind == "step" else ""
    ctx.db.insert("loop_entries", row | {"attempt": attempt, "failed": int(entry.failed), "markdown": markdown})
    return step


def as_step(trace: Trace, entry: Entry) -> Step:
    if entry.kind != "step":
        tool, action = _EVENTS[entry.kind]
        return Step(trace.id, action, tool=tool, output=entry.text, time=entry.time)
    return Step(
        trace.id, entry.text, output=entry.result, outcome="failed" if entry.failed else "passed", time=entry.time
    )


def absorb(ctx: Context, trace: Trace, brain: Brain) -> None:
    """Take in the entries that a person or another program wrote."""
    for block in brain.blocks():
        if block.entry and not as_written(ctx, trace, block.entry):
            markdown = gate.clean(block.markdown, limits.TEXT)
            add(ctx, trace, block.entry._replace(time=block.entry.time or trace.started), markdown)


def follow_file(ctx: Context, trace_id: str, brain: Brain, state: State) -> Trace:
    """Give the trace the objective and the status that the file has."""
    trace = traces.require(ctx, trace_id)
    followed = trace._replace(description=brain.objective or trace.description)
    if state.status in OPEN:
        followed = followed._replace(outcome="", ended=0)
    elif trace.outcome not in _OUTCOMES[state.status]:
        followed = followed._replace(outcome=_OUTCOMES[state.status][0], ended=state.updated or clock.now())
    return traces.save(ctx, followed) if followed != trace and trace.kind == "loop" else trace


def as_written(ctx: Context, trace: Trace, entry: Entry) -> str:
    """The Markdown that this entry of the file had at first; "" if it is new here."""
    if entry.is_exchange:
        markdown = entries.render(entry)
        rows = ctx.db.all(
            f"{_SELECT} AND kind = :kind AND markdown = :markdown", trace=trace.id, kind=entry.kind, markdown=markdown
        )
    else:
        rows = ctx.db.all(
            f"{_SELECT} AND kind = :kind AND number = :number ORDER BY abs(time - :time)",
            trace=trace.id,
            kind=entry.kind,
            number=entry.number,
            time=entry.time,
        )
    return str(rows[0][2]) if rows else ""


def missing(ctx: Context, trace: Trace, brain: Brain, state: State) -> list[Entry]:
    """The latest entries, as far as the file has never seen them: after a crash, or a save from a stale editor."""
    unseen = []
    for row in reversed(_since(ctx, trace, state.current_step)):
        entry = _entry(row)
        if entry.number == state.current_step and (
            entry.kind == "step" or state.updated is None or entry.time <= state.updated or row[2] in brain.body
        ):
            break
        unseen.append(entry)
    return unseen[::-1]


def next_time(ctx: Context, trace: Trace, step: int) -> int:
    """Later than the last entry, whatever the clock does, so that `last_updated` tells what a file has seen."""
    return max(clock.now(), trace.started + 1, *(row[1] + 1 for row in _since(ctx, trace, step)))


def attempt_of(step: Entry) -> str:
    return derived_id("attempt", normalise(step.text))


def steps_since(ctx: Context, trace: Trace, number: int) -> list[Entry]:
    """From that step on, oldest first."""
    return [entry for entry in map(_entry, _since(ctx, trace, number)) if entry.kind == "step"]


def failures(ctx: Context, trace: Trace, limit: int) -> list[Entry]:
    """The latest failed steps, oldest first."""
    rows = ctx.db.all(f"{_SELECT} AND failed = 1 ORDER BY number DESC LIMIT :limit", trace=trace.id, limit=limit)
    return [_entry(row) for row in reversed(rows)]


def failures_of(ctx: Context, trace: Trace, step: Entry, *, after: int, limit: int) -> list[Entry]:
    """The latest failures of this step's action, oldest first."""
    rows = ctx.db.all(
        f"{_SELECT} AND attempt = :attempt AND failed = 1 AND number > :after ORDER BY number DESC LIMIT :limit",
        trace=trace.id,
        attempt=attempt_of(step),
        after=after,
        limit=limit,
    )
    return [_entry(row) for row in reversed(rows)]


def last_pass(ctx: Context, trace: Trace, step: Entry) -> int:
    """The number at which this step's action last passed; 0 for never."""
    sql = "SELECT max(number) FROM loop_entries WHERE trace = :trace AND attempt = :attempt AND failed = 0"
    return int(ctx.db.value(sql, trace=trace.id, attempt=attempt_of(step)) or 0)


def last_blocker(ctx: Context, trace: Trace) -> int:
    sql = "SELECT max(number) FROM loop_entries WHERE trace = :trace AND kind = 'blocker'"
    return int(ctx.db.value(sql, trace=trace.id) or 0)


def step_at(ctx: Context, trace: Trace, number: int) -> Entry | None:
    row = ctx.db.one(f"{_SELECT} AND kind = 'step' AND number = :number", trace=trace.id, number=number)
    return _entry(row) if row else None


def entry_of(ctx: Context, step: Step) -> Entry | None:
    row = ctx.db.one(f"{_SELECT} AND step = :step", trace=step.trace, step=step.id)
    return _entry(row) if row else None


def _since(ctx: Context, trace: Trace, number: int) -> list[Row]:
    return ctx.db.all(
        f"{_SELECT} AND {_EVERY_KIND} AND number >= :number ORDER BY number, time", trace=trace.id, number=number
    )


def _entry(row: Row) -> Entry:
    return entries.parse(row[2])[0]._replace(number=row[0], time=row[1])
