"""Asking about a project's past, and opening a record, with all that the replies are made of."""

from functools import partial
from typing import Annotated

from hardwon.delivery import commands
from hardwon.events import commits
from hardwon.knowledge import keeping
from hardwon.knowledge.ask import replies, showing
from hardwon.knowledge.ask.quotes import Quote
from hardwon.model import clock, limits
from hardwon.model.errors import StoreError
from hardwon.model.records import GLOBAL, Json
from hardwon.model.text import counted
from hardwon.operations.arguments import Arg
from hardwon.operations.declare import Id, LongText, Project, operation
from hardwon.store import log, projects
from hardwon.store.context import Context

LEAST_CHARS = 500
_CATCH_UP_SECONDS = 3.0


@operation
def answer(
    ctx: Context,
    question: LongText,
    project: Project = "",
    chars: Annotated[int, Arg(least=LEAST_CHARS, most=limits.TEXT)] = replies.CHARS,
) -> Json:
    """The reply's `text`, empty where nothing answers, its `passages` and `files`, and a `note` on its gaps."""
    note = _catch_up(ctx)
    scope = projects.nearby(ctx, project) if ctx.place else projects.anywhere(ctx, project)
    # Of several projects, no one's commands are the answer.
    own = projects.for_read(ctx, project) or GLOBAL
    reply = replies.to(ctx, question, scope, chars, partial(commands.as_quotes, ctx, own))
    note = f"{reply.note} {note}".strip()
    return {"text": reply.text, "passages": list(map(_as_json, reply.quotes)), "files": reply.files, "note": note}


@operation
def show(ctx: Context, id: Id) -> Json:
    """A `record` of any `kind` in full, the turns `before` and `after` it, and all of that as `text`."""
    shown = showing.show(ctx, id)
    around = {"before": list(map(_as_json, shown.before)), "after": list(map(_as_json, shown.after))}
    return {"id": shown.record.id, "kind": shown.kind, "record": _as_json(shown.record), **around, "text": shown.text}


def _catch_up(ctx: Context) -> str:
    """Read a slice of what is unread, and return a note if some is left. A read-only store still answers."""
    try:
        keeping.catch_up(ctx, _CATCH_UP_SECONDS)
        left = commits.catch_up(ctx, _CATCH_UP_SECONDS)
    except StoreError as error:
        log.trouble(ctx.settings.home, "ask", error)
        return f"The newest commits could not be read. {error}"
    return f"{counted(left, 'older commit')} of this repository are still to be read." if left else ""


def _as_json(quote: Quote) -> Json:
    return quote._asdict() | {"time": clock.iso(max(quote.time, 0)), "files": [*quote.files], "gone": [*quote.gone]}
