"""The record of which lessons and words were put before whom. Nothing else writes a `shown` entry.

An entry's id decides how often a lesson counts as shown, so each function derives it from its own occasion.
"""

from collections.abc import Sequence

from hardwon.lessons import evidence
from hardwon.model.events import Event
from hardwon.model.ids import derived_id
from hardwon.model.lessons import Entry
from hardwon.model.records import Step, Trace
from hardwon.model.remarks import Remark
from hardwon.store import ledger, told
from hardwon.store.context import Context


def in_conversation(ctx: Context, trace: Trace, event: Event, step: str, lessons: Sequence[str]) -> None:
    entry_id = derived_id("shown", trace.id, event.agent, event.moment, step)
    entry = Entry("shown", trace.project, trace=trace.id, step=step, note=event.moment, id=entry_id)
    ledger.add_passive(ctx, lessons, entry)


def words(ctx: Context, trace: Trace, event: Event, step: str, text: str, said: Sequence[Remark]) -> None:
    """Keep the `text` that an agent was told, which was made of the remarks `said`."""
    lessons = dict.fromkeys(remark.lesson for remark in said if remark.to == "agent" and remark.lesson)
    told.add(ctx, told.Told(trace.id, event.agent, event.moment, step, event.time, text, " ".join(lessons)))


def in_task(ctx: Context, trace: Trace, lessons: Sequence[str], step: Step | None = None) -> None:
    """In a task's briefing, or after a `step` of a loop."""
    entry = Entry("shown", trace.project, trace=trace.id, id=derived_id("shown", trace.id))
    ledger.add_passive(ctx, lessons, entry._replace(step=step.id, note="step") if step else entry)


def as_suggestions(ctx: Context, project: str, lessons: Sequence[str]) -> None:
    ledger.add_passive(ctx, lessons, Entry("shown", project, note="suggest"))


def to_person(ctx: Context, project: str, lessons: Sequence[str]) -> None:
    entry = Entry("shown", project, note=evidence.TO_PERSON, id=derived_id("shown", evidence.TO_PERSON))
    ledger.add_passive(ctx, lessons, entry)


def first_hint(ctx: Context, trace: Trace, step: Step, lesson: str) -> bool:
    """Record a hint after a step of a task or loop. Returns False if that trace has had it already."""
    return bool(ledger.add_passive(ctx, [lesson], evidence.entry("shown", trace, step, "step")))


def as_refusal(ctx: Context, trace: Trace, agent: str, lesson: str) -> None:
    """As the reason why a guard declined a call."""
    entry = evidence.entry("shown", trace, note="guard")._replace(id=derived_id("guard", trace.id, agent))
    ledger.add_passive(ctx, [lesson], entry)
