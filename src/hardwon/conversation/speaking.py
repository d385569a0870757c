"""Saying each remark once per conversation and agent, at the first moment when it can be heard."""

import json

from hardwon.conversation import briefing
from hardwon.model import clock, limits
from hardwon.model.events import Event
from hardwon.model.ids import derived_id
from hardwon.model.lessons import Entry
from hardwon.model.records import Trace
from hardwon.model.remarks import Remark, Speech
from hardwon.store import gate, ledger, lessons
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
    for position, remark in enumerate(remarks):
        _queue(ctx, trace, event, remark, position)
    due = {remark: row for row, remark in _waiting(ctx, trace, event) if remark.to in event.listeners}
    said = briefing.fit([list(due)], ctx.settings.briefing_chars)
    for remark in said:
        ctx.db.execute(
            "UPDATE remarks SET waiting = '' WHERE trace = :trace AND agent = :agent AND id = :id",
            trace=trace.id,
            agent=event.agent,
            id=due[remark],
        )
        _note_shown(ctx, trace, event, remark, step)
    return Speech(briefing.layout(said, "agent"), briefing.layout(said, "person"), remarks=tuple(said))


def refusal(reason: Remark | None) -> Speech:
    return Speech(refusal=briefing.layout([reason], "agent"), remarks=(reason,)) if reason else Speech()


def lessons_told(ctx: Context, trace: Trace, agent: str) -> set[str]:
    sql = "SELECT lesson FROM remarks WHERE trace = :trace AND agent = :agent AND lesson IS NOT NULL"
    return set(ctx.db.column(sql, trace=trace.id, agent=agent))


def _queue(ctx: Context, trace: Trace, event: Event, remark: Remark, position: int) -> None:
    # A fix that the briefing warned of is still worth saying when its error comes.
    topic = derived_id(event.moment == "step", remark.to, remark.key or remark.lesson or remark.text)
    lesson = lessons.stored(ctx, remark.lesson) if remark.lesson else None
    row = {"trace": trace.id, "agent": event.agent, "id": topic, "lesson": lesson.id if lesson else None}
    waiting = gate.clean_json(remark._asdict(), limits.PROSE)
    ctx.db.insert("remarks", row | {"waiting": waiting, "time": event.time, "position": position})


def _waiting(ctx: Context, trace: Trace, event: Event) -> list[tuple[str, Remark]]:
    rows = ctx.db.all(
        "SELECT id, waiting FROM remarks WHERE trace = :trace AND agent = :agent AND waiting <> '' AND time > :since"
        " ORDER BY time, position",
        trace=trace.id,
        agent=event.agent,
        since=event.time - _KEEPS_FOR,
    )
    saved = [(row, Remark(**json.loads(waiting))) for row, waiting in rows]
    return [(row, remark._replace(fixes=tuple(remark.fixes))) for row, remark in saved]


def _note_shown(ctx: Context, trace: Trace, event: Event, remark: Remark, step: str) -> None:
    if remark.to == "agent" and remark.lesson and (lesson := lessons.stored(ctx, remark.lesson)):
        entry_id = derived_id("shown", trace.id, event.agent, event.moment, step)
        shown = Entry("shown", trace.project, trace=trace.id, step=step, note=event.moment, id=entry_id)
        ledger.append(ctx, lesson, shown)
