"""Following a client's own to-do list through the calls of its to-do tools.

The tools come in two shapes: one sends the whole list each time, the other creates and updates one item by id.
"""

import re

from hardwon.model import limits
from hardwon.model.records import Json, Step, Trace
from hardwon.store import gate
from hardwon.store import todos as store
from hardwon.store.context import Context
from hardwon.store.todos import Todo

_TEXT_KEYS = ("subject", "content", "step", "description")
_NEW_ID = r'^\w+ #(\w+)|"id": ?"?([\w-]+)'


def update(ctx: Context, trace: Trace, step: Step, arguments: Json) -> bool:
    """Apply a call of a to-do tool to the stored list, and return whether the list changed."""
    before = store.of_trace(ctx, trace.id)
    after = _changed(before, step, arguments)[: limits.ITEMS]
    if after != before:
        store.replace(ctx, trace.id, after)
    return after != before


def _changed(todos: list[Todo], step: Step, arguments: Json) -> list[Todo]:
    whole = arguments.get("todos", arguments.get("plan"))
    if isinstance(whole, list):
        # A subagent's list is its own, and would replace the conversation's.
        return todos if step.agent else [_todo("", item) for item in whole[: limits.ITEMS] if isinstance(item, dict)]
    if "taskId" in arguments:
        # An update's description is the item's detail, not its text.
        new = _todo(str(arguments["taskId"]), arguments | {"description": ""})
        return [
            Todo(todo.id, new.text or todo.text, new.status or todo.status) if todo.id == new.id else todo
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
