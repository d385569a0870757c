"""What checks make of an event: the call or turn that is held back, what is said about it, and the record.

`judge` only reads the store, and comes before the event is written, so a busy store cannot switch a check off.
"""

from typing import NamedTuple

from hardwon import clients
from hardwon.delivery import budget, shown
from hardwon.model.checks import FINISH
from hardwon.model.events import Event
from hardwon.model.ids import derived_id
from hardwon.model.lessons import Entry, Lesson
from hardwon.model.records import Trace
from hardwon.model.remarks import LABEL, Remark, Speech
from hardwon.store import checks, ledger, lessons, traces
from hardwon.store.checks import Outcome
from hardwon.store.context import Context


class Occasion(NamedTuple):
    """One time that a check applied."""

    lesson: Lesson
    outcome: Outcome
    what: str = ""
    """What was wrong, in words that may be stored."""
    reason: str = ""
    """Why the call or the turn is held back, if it is."""
    remark: Remark | None = None
    is_final: bool = False
    """Insisting will not help."""


def judge(ctx: Context, event: Event, *, is_recorded: bool = True) -> list[Occasion]:
    """Return the occasions of a hook's event, which must still have the whole of its command and its tool's input."""
    is_deed = event.kind in ("command", "edit")
    if not event.live or event.outcome == "rejected":
        return []
    if event.moment == "before_step" and is_deed:
        found, guarded = checks.enforced(ctx), lessons.guarded(ctx) if event.kind == "command" else []
    elif event.moment == "stop" and not event.agent:
        found, guarded = checks.enforced(ctx, FINISH), []
    elif event.moment == "step" and is_deed and not _asks_first(event):
        found, guarded = checks.enforced(ctx), []
    elif event.moment == "step" and event.paths and event.outcome != "failed":
        found, guarded = [pair for pair in checks.enforced(ctx, "files") if pair[1].is_file_reminder], []
    else:
        return []
    if not found and not guarded:
        return []
    if not is_recorded:
        # A strict check that looks back on steps could never be satisfied.
        found = [(lesson, check._replace(strict=False) if check.before else check) for lesson, check in found]
    from hardwon.delivery.enforcement import Enforcement

    return Enforcement(ctx, event, asks_first=_asks_first(event)).occasions(found, guarded)


def refusal(event: Event, occasions: list[Occasion]) -> str:
    """Return why the call or the turn is held back, or "". All that object do so at once, so one retry is enough."""
    reasons = [occasion.reason for occasion in occasions if occasion.reason]
    if not reasons:
        return ""
    if event.moment == "stop":
        ending = "Do that before you finish, or tell the user why not."
    elif any(occasion.is_final for occasion in occasions):
        ending = "Sending it again will not help, and do not work around it. If it is needed, ask the user."
    elif any(occasion.outcome == "stopped" and not occasion.lesson.guard for occasion in occasions):
        ending = (
            "Follow the instruction, and do not work around it."
            " Only if the user wants an exception, send the same call again: it will go through and they will be told."
        )
    else:
        ending = (
            "To run it anyway, send it again."
            if occasions[-1].lesson.guard
            else "If the call follows it, send it again."
        )
    return f"{LABEL} " + "\n".join([*reasons, ending])


def unrecorded(event: Event, occasions: list[Occasion]) -> Speech:
    """Return what to say of a call whose occasions cannot be stored."""
    remarks = [occasion.remark for occasion in occasions if occasion.remark]
    return Speech(to_person=budget.layout(remarks, "person"), refusal=refusal(event, occasions))


def record(ctx: Context, trace: Trace, event: Event, occasions: list[Occasion]) -> list[Remark]:
    """Add the occasions to their lessons' records, and return what there is to say of them."""
    if not occasions:
        return []
    # A call that is held back never becomes a step, so it is filed under the step before it.
    last = "".join(step.id for step in traces.last_steps(ctx, trace.id, 1))
    runs = event.moment == "before_step" and event.call and not refusal(event, occasions)
    step = derived_id("step", trace.id, event.call, "") if runs and not event.paths[1:] else last
    alike: dict[tuple[Outcome, str], list[str]] = {}
    # A lesson may have been forgotten since it was read.
    for lesson, outcome, what, reason, *_ in _still_stored(ctx, occasions):
        alike.setdefault((outcome, what), []).append(lesson.id)
        if lesson.guard and reason:
            shown.as_refusal(ctx, trace, event.agent, lesson.id)
    for (outcome, what), ids in alike.items():
        entry_id = derived_id("checked", trace.id, event.agent, event.call) if event.call else ""
        content = {"what": what} if what else None
        entry = Entry("checked", trace.project, 0, trace.id, step, outcome, content, entry_id, time=event.time)
        ledger.add_passive(ctx, ids, entry)
    return [occasion.remark for occasion in occasions if occasion.remark]


def _still_stored(ctx: Context, occasions: list[Occasion]) -> list[Occasion]:
    stored = checks.existing(ctx, [occasion.lesson.id for occasion in occasions])
    return [occasion for occasion in occasions if occasion.lesson.id in stored]


def _asks_first(event: Event) -> bool:
    return clients.has(event.client, "hooks") and bool(clients.hook_adapter(event.client).pre_tool_event)
