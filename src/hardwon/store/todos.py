"""The to-do list that a client keeps for a conversation."""

from typing import NamedTuple

from hardwon.store.context import Context

_CLOSED = ("completed", "done", "cancelled", "canceled", "deleted")


class Todo(NamedTuple):
    id: str
    text: str
    status: str


def of_trace(ctx: Context, trace: str) -> list[Todo]:
    rows = ctx.db.all("SELECT id, text, status FROM todos WHERE trace = :trace ORDER BY position", trace=trace)
    return [Todo(*row) for row in rows]


def open_items(ctx: Context, trace: str) -> list[str]:
    return [todo.text for todo in of_trace(ctx, trace) if todo.text and todo.status not in _CLOSED]


def replace(ctx: Context, trace: str, todos: list[Todo]) -> None:
    ctx.db.execute("DELETE FROM todos WHERE trace = :trace", trace=trace)
    for position, todo in enumerate(todos):
        ctx.db.insert("todos", {"trace": trace, "position": position, **todo._asdict()})
