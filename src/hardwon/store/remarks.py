"""What each agent of a conversation has been told, and what waits for a moment when it can be."""

import json

from hardwon.model import limits
from hardwon.model.remarks import Remark
from hardwon.store import gate
from hardwon.store.context import Context


def topics(ctx: Context, trace: str, agent: str) -> set[str]:
    """Return the topics of the remarks that were said or are waiting."""
    return set(
        ctx.db.column("SELECT id FROM remarks WHERE trace = :trace AND agent = :agent", trace=trace, agent=agent)
    )


def lessons_told(ctx: Context, trace: str, agent: str) -> set[str]:
    sql = "SELECT lesson FROM remarks WHERE trace = :trace AND agent = :agent AND lesson IS NOT NULL"
    return set(ctx.db.column(sql, trace=trace, agent=agent))


def waiting(ctx: Context, trace: str, agent: str, since: int) -> dict[str, Remark]:
    """Return the remarks that have not been said yet, by topic and oldest first."""
    rows = ctx.db.all(
        "SELECT id, waiting FROM remarks WHERE trace = :trace AND agent = :agent AND waiting <> '' AND time > :since"
        " ORDER BY time, position",
        trace=trace,
        agent=agent,
        since=since,
    )
    saved = {topic: Remark(**json.loads(text)) for topic, text in rows}
    return {topic: one._replace(fixes=tuple(one.fixes), files=tuple(one.files)) for topic, one in saved.items()}


def save(ctx: Context, trace: str, agent: str, time: int, remarks: dict[str, Remark], said: list[Remark]) -> set[str]:
    """Keep remarks by topic, as `said` or as waiting. Returns their lessons, less any that has been forgotten."""
    stored = set(ctx.db.column("SELECT id FROM lessons WHERE id IN :ids", ids=[r.lesson for r in remarks.values()]))
    for position, (topic, remark) in enumerate(remarks.items()):
        row = {
            "trace": trace,
            "agent": agent,
            "id": topic,
            "lesson": remark.lesson if remark.lesson in stored else None,
            "waiting": "" if remark in said else gate.clean_json(remark._asdict(), limits.PROSE),
            "time": time,
            "position": position,
        }
        ctx.db.insert("remarks", row, replace_on="trace, agent, id")
    return stored


def clear(ctx: Context, trace: str, agent: str) -> None:
    ctx.db.execute("DELETE FROM remarks WHERE trace = :trace AND agent = :agent", trace=trace, agent=agent)


def drop_waiting(ctx: Context, trace: str) -> None:
    ctx.db.execute("DELETE FROM remarks WHERE trace = :trace AND waiting <> ''", trace=trace)
