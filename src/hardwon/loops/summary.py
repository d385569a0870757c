"""What the start of a conversation needs of loops. They are parsed only where that cannot be avoided."""

from contextlib import suppress
from typing import TYPE_CHECKING

from hardwon.model import clock
from hardwon.model.errors import InvalidInput
from hardwon.model.records import Trace
from hardwon.model.remarks import Remark
from hardwon.parsing.excerpts import shortened
from hardwon.store import loops, todos
from hardwon.store.context import Context
from hardwon.store.loops import Loop

if TYPE_CHECKING:
    from hardwon.loops.document import Document

_LOOKED_AT = 5


def reminders(ctx: Context, project: str, branch: str) -> list[Remark]:
    """Describe where the branch's latest open loop stands, the most needed first."""
    since = clock.now() - ctx.settings.handoff_days * clock.DAY
    recent = loops.open_on_branch(ctx, project, branch, since=since, limit=_LOOKED_AT)
    if not recent:
        return []
    # Usually no loop is open, and the hook is spared this import.
    from hardwon.loops import storage

    for loop in recent:
        if (document := storage.read_quietly(ctx, loop)) and document.is_open:
            return [Remark(line, heading="Open loop") for line in _describe(loop, document)]
    return []


def open_todos(ctx: Context, trace: Trace) -> list[str]:
    """Return a conversation's open to-dos. Its loop has the last word, since the person may have ticked some off."""
    items = todos.open_items(ctx, trace.id)
    if not items or ctx.remote or _lists_just(ctx, trace.id, items):
        return items
    from hardwon.loops import plan

    in_loop = plan.open_items(ctx, trace)
    return items if in_loop is None else in_loop


def _lists_just(ctx: Context, trace: str, items: list[str]) -> bool:
    """Whether the trace's loop is plainly open with these items unticked, as a mirrored plan is until it is edited."""
    from hardwon.loops import storage

    loop, lines = loops.of_trace(ctx, trace), []
    with suppress(InvalidInput):
        if loop and storage.can_reach(ctx, loop) and (saved := storage.read(ctx, loop)):
            lines = saved.text.splitlines()
    unticked = [line.partition("[ ] ")[2].partition(" <!--")[0] for line in lines if "[ ] " in line]
    return "status: IN_PROGRESS" in lines and unticked == items


def _describe(loop: Loop, document: "Document") -> list[str]:
    newest = {entry.kind: entry for entry in document.entries()}
    lines = [f'"{loop.session_id}" (read_loop shows all of it): {shortened(document.objective, 180)}']
    if document.status == "BLOCKED":
        asked = shortened(" ".join(document.open_blockers()), 160)
        lines.append(f"BLOCKED until the user answers (then resume_loop): {asked}")
    elif answer := newest.get("answer"):
        lines.append(f"The user's last answer: {shortened(answer.text, 160)}")
    if step := newest.get("step"):
        lines.append(f"Last step ({step.number}{', failed' if step.failed else ''}): {shortened(step.text, 120)}")
    elif summary := newest.get("summary"):
        lines.append(f"Summary up to step {summary.number}: {shortened(summary.text, 180)}")
    return lines
