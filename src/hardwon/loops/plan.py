"""A client's to-do list, mirrored as a checklist in its conversation's loop.

This runs in a hook, so it takes no file lock. A step that it overwrites in a race is put back by the next call.
"""

import re
from collections.abc import Sequence

from hardwon.loops import storage
from hardwon.loops.document import PLAN, Document
from hardwon.loops.markup import escape, tidy, unescape
from hardwon.model import clock, limits
from hardwon.model.files import TextFile
from hardwon.model.records import Trace
from hardwon.model.text import one_line
from hardwon.store import loops
from hardwon.store.context import Context
from hardwon.store.loops import Loop

_MARK = " <!-- from the client -->"
_LINE = r"\s*(?:[-*] \[([ xX])\] )?(\S.*)"
_UNTICKED = r"(?m)^[ \t]*[-*] \[ \] (.+)$"


def set_plan(ctx: Context, conversation: Trace, objective: str, open_items: Sequence[str]) -> None:
    """Replace the mirrored items. What the person ticked or wrote stays, and a loop is started if there is none."""
    items = [escape(one_line(tidy(item, limits.ACTION), limits.NAME)) for item in open_items if item.strip()]
    with ctx.db.write():
        loop = _loop_of(ctx, conversation)
        if loop and not storage.can_reach(ctx, loop):
            return
        saved = storage.read(ctx, loop) if loop else None
        if loop and saved and saved.text.strip():
            document = storage.parse(ctx, loop, saved)
        elif items and not loop:
            name = f"plan-{conversation.id}"
            loop = loops.save(ctx, Loop(name, conversation.id, storage.new_file_name(ctx, name)))
            document = Document.new(name, tidy(objective, limits.ACTION), clock.now())
        else:
            return
        planned = document.with_section(PLAN, _checklist(document.section(PLAN), items))
        if loop.trace == conversation.id:
            planned = _open_while_work_remains(planned)
        if planned != document:
            storage.write(ctx, loop, planned, saved or TextFile())


def open_items(ctx: Context, conversation: Trace) -> list[str] | None:
    """The unticked items, as the file has them now; None if there is no file to ask."""
    loop = _loop_of(ctx, conversation)
    document = storage.read_quietly(ctx, loop) if loop else None
    if not document:
        return None
    if not document.is_open:
        return []
    return [unescape(item.removesuffix(_MARK).strip()) for item in re.findall(_UNTICKED, document.section(PLAN))]


def items_of(document: Document) -> list[tuple[str, bool | None]]:
    """Return each line of the plan, and whether it is ticked: None for a line that has no box."""
    lines = (re.fullmatch(_LINE, line.removesuffix(_MARK)) for line in document.section(PLAN).splitlines())
    return [(unescape(line[2]), line[1] != " " if line[1] else None) for line in lines if line]


def _loop_of(ctx: Context, conversation: Trace) -> Loop | None:
    """The loop that was made for the conversation, else an open one that the agent started in it."""
    return loops.of_trace(ctx, conversation.id) or loops.open_in_conversation(ctx, conversation.conversation)


def _checklist(section: str, items: list[str]) -> str:
    lines = section.splitlines()
    ticked = {line.lower() for line in lines}
    mirrored = [f"- [{'x' if f'- [x] {item}{_MARK}'.lower() in ticked else ' '}] {item}{_MARK}" for item in items]
    return "\n".join(mirrored + [line for line in lines if not line.endswith(_MARK)])


def _open_while_work_remains(document: Document) -> Document:
    status = "IN_PROGRESS" if re.search(_UNTICKED, document.section(PLAN)) else "COMPLETED"
    return document._replace(front=re.sub("(?m)^status: (IN_PROGRESS|COMPLETED)$", f"status: {status}", document.front))
