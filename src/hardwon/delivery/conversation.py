"""Saying each remark once per conversation and agent, at the first moment when it can be heard."""

import json

from hardwon.delivery import budget
from hardwon.model import clock, limits
from hardwon.model.events import Event
from hardwon.model.ids import derived_id
from hardwon.model.lessons import Entry
from hardwon.model.records import Trace
from hardwon.model.remarks import Remark, Speech
from hardwon.store import gate, ledger
from hardwon.store.context import Context

_KEEPS_FOR = 12 * clock.HOUR
"""How long a remark waits for a listener."""


def say(ctx: Context, trace: Trace, event: Event, remarks: list[Remark], step: str) -> Speech:
    """Of `remarks` and those that were waiting, what is new and can be heard now. The rest waits."""
    if event.moment in ("start", "compaction"):
        # The agent knows nothing of what it was told before.
        ctx.db.execute("DELETE FROM remarks WHERE trace = :trace AND agent = :agent", trace=trace.id, agent=event.agent)
    elif event.moment == "end":
        # It may quote what is later forgotten.
        ctx.db.execute("DELETE FROM remarks WHERE trace = :trace AND waiting <> ''", trace=trace.id)
    waiting, new = _waiting(ctx, trace, event), _new(ctx, trace, event, remarks)
    audible = [remark for remark in (waiting | new).values() if remark.to in event.listeners]
    said = budget.fit([audible], ctx.settings.briefing_chars)
    changed = {topic: remark for topic, remark in waiting.items() if remark in said} | new
    if changed:
        _remember(ctx, trace, event, changed, said, step)
    return Speech(budget.layout(said, "agent"), budget.layout(said, "person"), remarks=tuple(said))


def refusal(reason: Remark | None) -> Speech:
    return Speech(refusal=budget.layout([reason], "agent"), remarks=(reason,)) if reason else Speech()


def lessons_told(ctx: Context, trace: Trace, agent: str) -> set[str]:
    sql = "SELECT lesson FROM remarks WHERE trace = :trace AND agent = :agent AND lesson IS NOT NULL"
    return set(ctx.db.column(sql, trace=trace.id, agent=agent))


def _waiting(ctx: Context, trace: Trace, event: Event) -> dict[str, Remark]:
    rows = ctx.db.all(
        "SELECT id, waiting FROM remarks WHERE trace = :trace AND agent = :agent AND waiting <> '' AND time > :since"
        " ORDER BY time, position",
        trace=trace.id,
        agent=event.agent,
        since=event.time - _KEEPS_FOR,
    )
    saved = {topic: Remark(**json.loads(waiting)) for topic, waiting in rows}
    return {topic: remark._replace(fixes=tuple(remark.fixes)) for topic, remark in saved.items()}


def _new(ctx: Context, trace: Trace, event: Event, remarks: list[Remark]) -> dict[str, Remark]:
    """Those that were neither said before nor are waiting, by topic."""
    if not remarks:
        return {}
    sql = "SELECT id FROM remarks WHERE trace = :trace AND agent = :agent"
    known = set(ctx.db.column(sql, trace=trace.id, agent=event.agent))
    new: dict[str, Remark] = {}
    for remark in remarks:
        # A fix that the briefing warned of is still worth saying when its error comes.
        if (topic := derived_id(event.moment == "step", *remark.topic)) not in known:
            new.setdefault(topic, remark)
    return new


def _remember(
    ctx: Context, trace: Trace, event: Event, remarks: dict[str, Remark], said: list[Remark], step: str
) -> None:
    # One may have been forgotten since it was cited.
    stored = ctx.db.column("SELECT id FROM lessons WHERE id IN :ids", ids=[r.lesson for r in remarks.values()])
    for position, (topic, remark) in enumerate(remarks.items()):
        lesson = remark.lesson if remark.lesson in stored else None
        row = {"trace": trace.id, "agent": event.agent, "id": topic, "lesson": lesson}
        waiting = "" if remark in said else gate.clean_json(remark._asdict(), limits.PROSE)
        state = {"waiting": waiting, "time": event.time, "position": position}
        ctx.db.insert("remarks", row | state, replace_on="trace, agent, id")
    told = [remark.lesson for remark in said if remark.to == "agent" and remark.lesson in stored]
    entry_id = derived_id("shown", trace.id, event.agent, event.moment, step)
    ledger.note_shown(
        ctx, told, Entry("shown", trace.project, trace=trace.id, step=step, note=event.moment, id=entry_id)
    )
