"""A client's own to-do list, kept for its conversation and mirrored into that conversation's loop.

The tools come in two shapes: one sends the whole list each time, the other creates and updates one item by id.
"""

import re
from typing import NamedTuple

from hardwon.loops import summary
from hardwon.model import limits
from hardwon.model.errors import InvalidInput
from hardwon.model.records import Json, Step, Trace
from hardwon.store import gate, log
from hardwon.store.context import Context

_CLOSED = ("completed", "done", "cancelled", "canceled", "deleted")
_TEXT_KEYS = ("subject", "content", "step", "description")
_NEW_ID = r'^\w+ #(\w+)|"id": ?"?([\w-]+)'


class Todo(NamedTuple):
    id: str
    text: str
    status: str


def mirror(ctx: Context, trace: Trace, step: Step, arguments: Json) -> None:
    before = _stored(ctx, trace)
    after = _changed(before, step, arguments)[: limits.ITEMS]
    if after == before:
        return
    ctx.db.execute("DELETE FROM todos WHERE trace = :trace", trace=trace.id)
    for position, todo in enumerate(after):
        ctx.db.insert("todos", {"trace": trace.id, "position": position, **todo._asdict()})
    if not ctx.remote:
        from hardwon.loops import plan

        try:
            plan.set_plan(ctx, trace, trace.description, _open(after))
        except (InvalidInput, OSError) as error:  # a loop that cannot be written must not cost the step
            log.trouble(ctx.settings.home, "plan", error)


def open_items(ctx: Context, trace: Trace) -> list[str]:
    """As the loop has them, where there is one: the person may have ticked some off."""
    items = _open(_stored(ctx, trace))
    if not items or ctx.remote or summary.lists_just(ctx, trace.id, items):
        return items
    from hardwon.loops import plan

    in_loop = plan.open_items(ctx, trace)
    return items if in_loop is None else in_loop


def _open(todos: list[Todo]) -> list[str]:
    return [todo.text for todo in todos if todo.text and todo.status not in _CLOSED]


def _stored(ctx: Context, trace: Trace) -> list[Todo]:
    rows = ctx.db.all("SELECT id, text, status FROM todos WHERE trace = :trace ORDER BY position", trace=trace.id)
    return [Todo(*row) for row in rows]


def _changed(todos: list[Todo], step: Step, arguments: Json) -> list[Todo]:
    whole = arguments.get("todos", arguments.get("plan"))
    if isinstance(whole, list):
        # A subagent's list is its own, and would replace the conversation's.
        return todos if step.agent else [_todo("", item) for item in whole[: limits.ITEMS] if isinstance(item, dict)]
    if "taskId" in arguments:
        # An update's description is the item's detail, not its text.
        update = _todo(str(arguments["taskId"]), arguments | {"description": ""})
        return [
            Todo(todo.id, update.text or todo.text, update.status or todo.status) if todo.id == update.id else todo
            for todo in todos
        ]
    if "subject" in arguments:
        found = re.search(_NEW_ID, step.output)
        created = _todo(found[1] or found[2] if found else str(len(todos) + 1), arguments)
        return [*(todo for todo in todos if todo.id != created.id), created]
    return todos


def _todo(todo_id: str, item: Json) -> Todo:
    text = next((item[key] for key in _TEXT_KEYS if isinstance(item.get(key), str)), "")
    status = str(item.get("status") or "").lower()
    return Todo(*(gate.clean(field.strip(), limits.NAME) for field in (todo_id, text, status)))
