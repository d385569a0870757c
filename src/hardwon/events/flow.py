"""The one path that every event takes, from a live hook, the spool, a transcript or a replay."""

from collections.abc import Iterable, Iterator

from hardwon.delivery import checks, conversation
from hardwon.events import learners, recording, steps, switch
from hardwon.events.screening import screened
from hardwon.learn.instructions import presence
from hardwon.model import clock
from hardwon.model.errors import StoreError
from hardwon.model.events import Event
from hardwon.model.records import Step, Trace
from hardwon.model.remarks import Remark, Speech
from hardwon.store import log, traces
from hardwon.store.context import Context


def handle(ctx: Context, event: Event) -> Speech:
    """Record the event, learn from it, and return what to say. All of it is stored, or none.

    A call that a check declines is declined even if the store cannot be written.
    """
    ctx = _at(ctx if event.live else away_from_disk(ctx), event)
    whole, event = event, screened(ctx.settings.home, event)
    occasions = checks.judge(ctx, whole._replace(paths=event.paths))
    refusal = checks.refusal(event, occasions)
    try:
        with ctx.db.write():
            trace = recording.trace_of(ctx, event)
            if not trace:
                return Speech(refusal=refusal)
            offered = checks.record(ctx, trace, event, occasions)
            event = presence.attributed(ctx, event)
            new, remarks = ([], []) if event.moment == "before_step" else _record(ctx, trace, event)
            if event.live:
                presence.track(ctx, trace, event)
            return conversation.after_event(ctx, trace, event, new, offered + remarks)._replace(refusal=refusal)
    except StoreError:
        if event.moment != "before_step":
            raise
        return checks.unrecorded(event, occasions)


def only_check(ctx: Context, event: Event) -> Speech:
    """Answer a call that is about to run, and write nothing to the store."""
    return checks.unrecorded(event, checks.judge(_at(ctx, event), event))


def handle_uncaptured(ctx: Context, event: Event) -> Speech:
    """The same in a conversation that is not recorded, where nothing can show that a command has passed."""
    return checks.unrecorded(event, checks.judge(_at(ctx, event), event, is_recorded=False))


def handle_reported_step(ctx: Context, trace: Trace, step: Step) -> list[str]:
    """Learn from a stored step that an agent reported in a task or loop, and return the hints for it."""
    from hardwon.delivery import tasks

    with ctx.db.write(project=trace.project):
        return tasks.hints(ctx, trace, step, learners.after_command(ctx, trace, step))


def absorb(ctx: Context, event: Event) -> list[Step]:
    """Record and learn from an event that is over, so that nothing can be said. Returns the steps that were new."""
    ctx, event = _at(ctx, event), screened(ctx.settings.home, event)
    with ctx.db.write():
        trace = recording.trace_of(ctx, event)
        return _record(ctx, trace, event)[0] if trace else []


def overhear(ctx: Context, past: Event, now: Event) -> None:
    """Absorb an event that a hook found in its transcript. What is to be said of it waits for that hook's reply."""
    ctx, past = _at(ctx, past), screened(ctx.settings.home, past)
    with ctx.db.write():
        if (trace := recording.trace_of(ctx, past)) and (remarks := _record(ctx, trace, past)[1]):
            conversation.after_event(ctx, trace, now._replace(moment="pause", listeners=()), [], remarks)


def absorb_words(ctx: Context, event: Event) -> None:
    """Keep what was said in an event whose steps are stored already, or have expired or been forgotten."""
    ctx, event = _at(ctx, event), screened(ctx.settings.home, event)
    with ctx.db.write():
        if trace := traces.get(ctx, event.trace):
            recording.keep_words(ctx, trace, event)


def away_from_disk(ctx: Context) -> Context:
    """A recording may be of another machine or an older tree, so, like a remote caller, it leads us to no file."""
    return ctx._replace(remote=True)


def in_their_time(events: Iterable[Event]) -> Iterator[Event]:
    """Recorded events, with the process's clock held at each one's time while it is dealt with."""
    try:
        for event in events:
            clock.fix(event.time)
            yield event
    finally:
        clock.fix(None)


def land_late(ctx: Context, event: Event, *, learn: bool = True) -> None:
    """Handle a spooled event, or without `learn` only store its steps. Fails only if the store does."""
    if not switch.is_on(ctx.settings, event):
        return
    try:
        if learn:
            handle(ctx, event)
            return
    except StoreError:
        raise
    except Exception as error:
        # A fault in a subject would recur at every try, and must cost neither the step nor those behind it.
        log.trouble(ctx.settings.home, "spool", error)
    ctx = _at(ctx, event)
    with ctx.db.write():
        if trace := recording.trace_of(ctx, event):
            for step in steps.of(event):
                recording.add(ctx, trace, event, step)


def _at(ctx: Context, event: Event) -> Context:
    return ctx._replace(place=event.place, origin="mined", conversation=event.conversation)


def _record(ctx: Context, trace: Trace, event: Event) -> tuple[list[Step], list[Remark]]:
    recording.link_task(ctx, event)
    new, remarks = [], []
    for step in steps.of(event):
        if stored := recording.add(ctx, trace, event, learners.judged(step)):
            new.append(stored)
            remarks += learners.after_step(ctx, trace, event, stored)
    recording.keep_passages(ctx, trace, event, new)
    if event.moment in ("stop", "end", "compaction"):
        learners.at_stop(ctx, trace)
    elif event.moment in ("start", "resume"):
        learners.at_start(ctx, trace)
    return new, remarks
