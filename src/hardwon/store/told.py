"""What hooks told agents, word for word. It repeats other records, so it goes when one that it may quote does."""

from collections.abc import Sequence
from typing import NamedTuple

from hardwon.model import limits
from hardwon.model.ids import derived_id
from hardwon.store import gate
from hardwon.store.context import Context


class Told(NamedTuple):
    trace: str
    agent: str
    moment: str
    step: str
    """The step that it answered, if any."""
    time: int
    text: str
    lessons: str
    """The ids of the lessons that it stated, joined by spaces."""


def add(ctx: Context, told: Told) -> None:
    told = told._replace(agent=gate.clean(told.agent, limits.NAME), text=gate.clean(told.text, limits.PROSE))
    ctx.db.insert("told", told._asdict() | {"id": derived_id("told", *told)})


def of_trace(ctx: Context, trace: str) -> list[Told]:
    """Oldest first."""
    sql = "SELECT trace, agent, moment, step, time, text, lessons FROM told WHERE trace = :trace ORDER BY time, id"
    return [Told(*row) for row in ctx.db.all(sql, trace=trace)]


def drop_about(ctx: Context, lesson_ids: Sequence[str]) -> None:
    for lesson_id in lesson_ids:
        ctx.db.execute("DELETE FROM told WHERE lessons LIKE :id OR text LIKE :id", id=f"%{lesson_id}%")


def drop_since(ctx: Context, project: str, time: int) -> None:
    """Erase what was told in a project from a time on. A handoff, for one, may quote anything before it."""
    sql = "DELETE FROM told WHERE time >= :time AND trace IN (SELECT id FROM traces WHERE project = :project)"
    ctx.db.execute(sql, project=project, time=time)
