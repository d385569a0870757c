"""Starting, ending, listing and removing loops."""

from collections.abc import Iterator
from contextlib import suppress

from hardwon.lessons import outcomes
from hardwon.loops import editing, importing, journal, storage
from hardwon.loops.document import Document
from hardwon.loops.markup import tidy
from hardwon.model import clock, limits
from hardwon.model.errors import InvalidInput, NotFound, Refused, StoreError
from hardwon.model.files import TextFile
from hardwon.model.records import Json, Step, Trace, TraceOutcome
from hardwon.model.text import one_line
from hardwon.store import forgetting, loops, projects, traces
from hardwon.store.context import Context, Scope
from hardwon.store.loops import Loop


def start(ctx: Context, session_id: str, objective: str, project_name: str) -> Trace | None:
    """Start a loop, or return None if the id is taken. A file that a crash leaves behind is adopted later."""
    storage.check_id(session_id)
    with storage.lock(ctx), ctx.db.write(project=projects.for_read(ctx, project_name)):
        importing.adopt_stray(ctx, session_id)
        if (known := loops.find(ctx, session_id)) and not storage.is_gone(ctx, known):
            return None
        trace = traces.start(ctx, "loop", projects.for_write(ctx, project_name), objective)
        loop = loops.save(ctx, Loop(session_id, trace.id, storage.new_file_name(ctx, session_id)))
        storage.write(ctx, loop, Document.new(session_id, objective, trace.started), TextFile())
    return trace


def end(ctx: Context, session_id: str, outcome: TraceOutcome, summary: str) -> tuple[Trace, bool]:
    """Close the notes and the trace. Returns what `outcomes.close` does."""
    summary = tidy(summary, limits.PROSE)
    with editing.editing(ctx, session_id) as editor:
        # A mirrored plan shares its conversation's trace, which has no outcome.
        is_plan = editor.trace.kind != "loop"
        trace, stored = (editor.trace, False) if is_plan else outcomes.close(ctx, editor.trace, outcome, summary)
        if stored or is_plan:
            editor.close(outcome, summary)
    return trace, stored


def end_task(ctx: Context, trace: Trace, outcome: TraceOutcome, summary: str) -> tuple[Trace, bool]:
    """End any trace. A loop's is ended in its notes as well, or it would follow them and open again."""
    loop = loops.of_trace(ctx, trace.id) if trace.kind == "loop" else None
    if loop and not storage.is_gone(ctx, loop):
        return end(ctx, loop.session_id, outcome, summary)
    return outcomes.close(ctx, trace, outcome, summary)


def existing(ctx: Context, scope: Scope) -> list[Loop]:
    """Return the loops, most recently active first, with any that a person has put into the folder."""
    _adopt_strays(ctx)
    return [loop for loop in storage.latest(ctx, scope) if not storage.is_gone(ctx, loop)]


def described(ctx: Context, listed: list[Loop]) -> Iterator[Json]:
    """Yield a record for each loop. One whose file cannot be parsed has a `problem`."""
    labels = projects.labels(ctx)
    for loop in listed:
        if trace := traces.get(ctx, loop.trace):
            yield {
                "session_id": loop.session_id,
                **_progress(ctx, loop, trace),
                "project": labels.get(trace.project, ""),
                "branch": trace.branch,
                "updated": clock.iso(trace.updated),
                "tid": trace.id,
            }


def delete(ctx: Context, session_id: str) -> None:
    """Erase a loop and its trace, also one whose file is out of shape. The lessons drawn from it stay."""
    _adopt_strays(ctx)
    loop = loops.find(ctx, session_id)
    trace = traces.get(ctx, loop.trace) if loop else None
    if not trace:
        raise editing.not_found(session_id)
    ctx.require_writable(trace.project)
    remove_files(ctx, trace_id=trace.id)
    with ctx.db.write():
        loops.delete(ctx, trace.id)
        # A mirrored plan shares its conversation's trace, which is not the loop's to take along.
        if trace.kind == "loop":
            forgetting.forget(ctx, trace)
    forgetting.scrub(ctx)


def erase_notes(ctx: Context, record: object) -> None:
    """Remove a trace or a step from the loops' files. Call it outside the write, just before forgetting it."""
    if isinstance(record, Trace):
        remove_files(ctx, trace_id=record.id)
    elif isinstance(record, Step):
        _remove_step(ctx, record)


def remove_files(ctx: Context, *, trace_id: str = "", project: str = "") -> None:
    """Delete the loop files of a trace or a project. A file left behind would be adopted again."""
    doomed = loops.with_files(ctx, trace_id=trace_id, project=project)
    if doomed and not storage.has_files(ctx):
        raise Refused("That has a loop file on the server's machine. Forget it there, with `hardwon forget`.")
    for loop in doomed:
        with storage.lock(ctx):
            storage.remove_file(ctx, loop)


def _adopt_strays(ctx: Context) -> None:
    for name in importing.strays(ctx):
        # Other Markdown may lie there, and a list must work on a store that cannot be written.
        with suppress(InvalidInput, StoreError), storage.lock(ctx), ctx.db.write():
            importing.adopt(ctx, name)


def _remove_step(ctx: Context, step: Step) -> None:
    if (loop := loops.of_trace(ctx, step.trace)) and (entry := journal.entry_of(ctx, step)):
        with suppress(NotFound), editing.editing(ctx, loop.session_id) as editor:
            editor.remove(entry)


def _progress(ctx: Context, loop: Loop, trace: Trace) -> Json:
    try:
        editor = editing.reading(ctx, loop.session_id)
    except InvalidInput as error:
        return {"status": "UNREADABLE", "step": 0, "objective": one_line(trace.description, 200), "problem": str(error)}
    status = editor.state.status
    progress = {
        "status": status,
        "step": editor.state.current_step,
        "objective": one_line(editor.document.objective, 200),
    }
    return progress | ({"blockers": editor.document.open_blockers()} if status == "BLOCKED" else {})
