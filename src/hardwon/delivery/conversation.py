"""What a hook says: each remark once per conversation and agent, at the first moment when it can be heard."""

from hardwon.clients import calls
from hardwon.delivery import budget, shown
from hardwon.model import clock
from hardwon.model.events import Event
from hardwon.model.ids import derived_id
from hardwon.model.records import Step, Trace
from hardwon.model.remarks import Remark, Speech
from hardwon.store import context_added, notices, remarks
from hardwon.store.context import Context

_WAITS_FOR = 12 * clock.HOUR
"""How long a remark waits for a listener."""


def after_event(ctx: Context, trace: Trace, event: Event, new_steps: list[Step], offered: list[Remark]) -> Speech:
    """Choose among what the learners `offered`, what this moment calls for, and what was waiting. The rest waits."""
    shown.to_person(
        ctx, trace.project, [remark.lesson for remark in offered if remark.to == "person" and remark.lesson]
    )
    offered = offered + _chosen(ctx, trace, event, new_steps)
    if "person" in event.listeners:
        told = notices.take(ctx, trace.project, trace.id)
        offered += [Remark(text, to="person", key=f"{event.time} {text}") for text in told]
    if event.moment in ("start", "compaction", "subagent_start"):
        # The agent knows nothing of what it was told before.
        remarks.clear(ctx, trace.id, event.agent)
    elif event.moment == "end":
        # It may quote what is later forgotten.
        remarks.drop_waiting(ctx, trace.id)
    waiting = remarks.waiting(ctx, trace.id, event.agent, since=event.time - _WAITS_FOR)
    new = _unheard(ctx, trace, event, offered)
    audible = [remark for remark in (waiting | new).values() if remark.to in event.listeners]
    said = budget.fit([audible], ctx.settings.briefing_chars)
    if changed := {topic: remark for topic, remark in waiting.items() if remark in said} | new:
        stored = remarks.save(ctx, trace.id, event.agent, event.time, changed, said)
        told = [remark.lesson for remark in said if remark.to == "agent" and remark.lesson in stored]
        shown.in_conversation(ctx, trace, event, new_steps[-1].id if new_steps else "", told)
    to_agent = budget.layout(said, "agent")
    if to_agent and event.live:
        context_added.add(ctx, trace.id, len(to_agent))
    if to_agent:
        shown.words(ctx, trace, event, new_steps[-1].id if new_steps else "", to_agent, said)
    return Speech(to_agent, budget.layout(said, "person"), remarks=tuple(said))


def _chosen(ctx: Context, trace: Trace, event: Event, new_steps: list[Step]) -> list[Remark]:
    """Return what is worth looking up only when someone may hear it."""
    if event.moment in ("start", "resume", "compaction", "subagent_start"):
        from hardwon.delivery import briefing

        return briefing.for_conversation(ctx, trace, event)
    if event.moment == "prompt" and new_steps:
        from hardwon.delivery import history, relevant

        return relevant.for_prompt(ctx, trace, event) + history.for_prompt(ctx, trace, event.action)
    if event.moment in ("before_step", "step") and calls.starts_subagent(event):
        from hardwon.delivery import history

        return history.for_subagent(ctx, trace, event)
    if not (paths := [step.path for step in new_steps if step.path and step.outcome != "rejected"]):
        return []
    from hardwon.delivery import relevant

    return [remark for path in paths for remark in relevant.for_file(ctx, trace, path)]


def _unheard(ctx: Context, trace: Trace, event: Event, offered: list[Remark]) -> dict[str, Remark]:
    """Return, by topic, the remarks that were neither said before nor are waiting."""
    known = remarks.topics(ctx, trace.id, event.agent) if offered else set()
    new: dict[str, Remark] = {}
    for remark in offered:
        # A fix that the briefing warned of is still worth saying when its error comes.
        is_at_error = event.moment == "step" and not calls.starts_subagent(event)
        if (topic := derived_id(is_at_error, *remark.topic)) not in known:
            new.setdefault(topic, remark)
    return new
