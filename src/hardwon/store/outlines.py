"""The little of each step and text of a trace by which it is put in order and cut into pages."""

from hardwon.model.records import StepKind
from hardwon.store.context import Context
from hardwon.store.database import Row


def of_steps(ctx: Context, trace: str) -> list[Row]:
    """Return each step's time, number, id, kind and outcome."""
    return ctx.db.all("SELECT time, number, id, kind, outcome FROM steps WHERE trace = :trace", trace=trace)


def of_passages(ctx: Context, trace: str) -> list[Row]:
    """Return each passage's time, id, kind, step and length, in order."""
    sql = "SELECT time, id, kind, step, length(text) FROM passages WHERE trace = :trace ORDER BY time, number"
    return ctx.db.all(sql, trace=trace)


def first_words(ctx: Context, trace: str, kind: StepKind, limit: int) -> list[str]:
    """Return the first prompts, or the first answers."""
    sql = "SELECT action FROM steps WHERE trace = :trace AND kind = :kind ORDER BY number LIMIT :limit"
    return ctx.db.column(sql, trace=trace, kind=kind, limit=limit)
