"""Writing events into their conversation's trace, once each however many times and ways they arrive."""

import re

from hardwon.clients import calls, fields
from hardwon.events import steps
from hardwon.model import clock, limits
from hardwon.model.events import Event
from hardwon.model.ids import derived_id
from hardwon.model.records import Step, Trace
from hardwon.model.text import one_line
from hardwon.store import bookmarks, gate, projects, tombstones, traces
from hardwon.store.context import Context

_DESCRIPTION_CHARS = 300
_HOOK_LAG = 5 * clock.SECOND
"""How long after a call's line in the transcript its hook may run."""


def trace_of(ctx: Context, event: Event) -> Trace | None:
    """The conversation's trace, begun if need be. None for an event from before it, or its project, was forgotten."""
    before = traces.get(ctx, event.trace)
    trace = before or _begun(ctx, event)
    if not trace or event.time <= tombstones.forgotten_at(ctx, trace.id, trace.project):
        return None
    if event.moment == "prompt" and not trace.description:
        # Cleaned before it is cut, since the gate might not know half a secret.
        trace = trace._replace(description=one_line(gate.clean(event.action, limits.ACTION), _DESCRIPTION_CHARS))
    if event.place and event.place.branch and not trace.branch:
        trace = trace._replace(branch=event.place.branch, commit_hash=event.place.commit)
    return trace if trace == before else traces.save(ctx, trace)


def add(ctx: Context, trace: Trace, event: Event, step: Step) -> Step | None:
    """Store one of the event's steps. None if it is there already."""
    if event.call:
        step = _named(trace, event, step)
        return None if traces.get_step(ctx, step.id) else traces.add_step(ctx, trace, step)
    likeness = derived_id(trace.id, step.kind, step.outcome == "rejected", step.path or step.action.strip())
    stamp = event.stamp or str(event.time)
    if _seen_before(ctx, likeness, stamp, event):
        return None
    if stored := traces.add_step(ctx, trace, step._replace(id=derived_id("step", likeness, stamp))):
        bookmarks.add_sighting(ctx, stored.id, likeness, stamp, live=event.live)
    return stored


def keep_passages(ctx: Context, trace: Trace, event: Event, new: list[Step]) -> None:
    """Keep what is worth finding of an event, of whose steps these were `new`."""
    has_words = event.said or event.plan or event.report or event.intent
    if not ctx.indexes_steps or not (has_words or any(map(_may_be_kept, new))):
        return
    from hardwon.knowledge import keeping

    first = next(iter(new or (_named(trace, event, step) for step in steps.of(event))), None)
    if first and not new and tombstones.forgotten_at(ctx, first.id):
        return
    keeping.keep_words(ctx, trace, event, first)
    for step in new:
        keeping.keep_step(ctx, trace, event, step)
    if first and first.id and first.kind == "command" and not new:
        keeping.describe_command(ctx, trace, event, first)


def _may_be_kept(step: Step) -> bool:
    is_done = step.kind in ("edit", "command") and step.outcome not in ("failed", "rejected")
    return is_done or step.kind in ("prompt", "answer")


def keep_words(ctx: Context, trace: Trace, event: Event) -> None:
    """Keep the passages of an event that was recorded before."""
    from hardwon.knowledge import keeping

    keeping.keep_stored_steps(ctx, trace)
    if event.time > tombstones.forgotten_at(ctx, trace.id, trace.project):
        keep_passages(ctx, trace, event, [])


def link_task(ctx: Context, event: Event) -> None:
    """Note that the task which this call to our own server began is a part of this conversation."""
    if calls.is_ours(event) and (task := re.search(r"\btid\W+([a-z2-7]{12})\b", event.output)):
        traces.set_conversation(ctx, task[1], event.conversation)


def _named(trace: Trace, event: Event, step: Step) -> Step:
    """Return the step with its id, where the call's id gives it."""
    path = step.path if event.paths[1:] else ""
    return step._replace(id=derived_id("step", trace.id, event.call, path)) if event.call else step


def _begun(ctx: Context, event: Event) -> Trace | None:
    if event.moment == "end" or event.time <= tombstones.forgotten_at(ctx, event.trace):
        return None
    project = projects.for_write(ctx)
    folder = event.place.folder if event.place else ""
    return Trace(event.trace, "conversation", project, "", event.time, event.conversation, event.client, folder)


def _seen_before(ctx: Context, likeness: str, stamp: str, event: Event) -> bool:
    """Whether this source gave the step before, or the other did. Like steps pair off in order, one with one."""
    seen = bookmarks.sightings(ctx, likeness)
    if any(stamp == (by_hook if event.live else in_transcript) for _, by_hook, in_transcript, _ in seen):
        return True
    for step, by_hook, in_transcript, time in seen:
        if not event.live and not in_transcript:
            bookmarks.stamp_sighting(ctx, step, stamp, live=False)
            return True
        # A step from before the hooks were set up must not swallow a later retry.
        if not by_hook and event.live and (stamp == in_transcript or abs(_sent(event) - time) <= _HOOK_LAG):
            bookmarks.stamp_sighting(ctx, step, stamp, live=True)
            return True
    return False


def _sent(event: Event) -> int:
    return fields.time(event.stamp) or event.time
