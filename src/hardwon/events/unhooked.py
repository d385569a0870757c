"""What no hook reports, a refused call or what the agent said between calls, found in the transcript's new lines."""

import os
import time
from contextlib import suppress

from hardwon import clients
from hardwon.clients import transcript
from hardwon.events import flow, switch
from hardwon.model.events import Event
from hardwon.model.files import native_path
from hardwon.model.ids import derived_id
from hardwon.store import bookmarks
from hardwon.store.context import Context

_SEARCHED_BYTES = 2 * 1024 * 1024
"""What lies further back is left to `hardwon learn`, so the file's size does not matter."""
_CALL_BYTES = 128 * 1024
"""How far before its result a call's own line is looked for."""
_UNMARKED_BYTES = 64 * 1024
"""Searching this much again costs less than a write to move the bookmark."""
_SEQUEL_COMMANDS = 4
_WORDS_SECONDS = 0.2


def read_unhooked(ctx: Context, event: Event) -> None:
    """Lines are parsed only if the bytes show that there is something to find."""
    unhooked = clients.hook_adapter(event.client).unhooked
    telltales = [telltale for marks in unhooked.values() for telltale in marks]
    if event.moment in ("stop", "end", "compaction"):
        _read_words(ctx, event)
    if not telltales or not event.transcript.endswith(".jsonl"):
        return
    bookmark = bookmarks.get(ctx, derived_id("hook", event.transcript))
    try:
        start, new = transcript.tail(event.transcript, _SEARCHED_BYTES, after=bookmark.position)
    except (OSError, ValueError):
        return
    if found := [position for telltale in telltales if (position := new.find(telltale)) >= 0]:
        lines = transcript.Transcript(event.transcript, max(start + min(found) - _CALL_BYTES, 0))
        sequel = 0
        for past in transcript.reader_of(event.client).events(lines):
            # The commands after a refusal show its substitute, should their own hooks not have run.
            follows = sequel > 0 and past.kind == "command"
            sequel = _SEQUEL_COMMANDS if past.outcome == "rejected" else sequel - follows
            if follows or past.outcome == "rejected" or (past.arguments is not None and "plan" in unhooked):
                here = past._replace(conversation=event.conversation, place=event.place, folder=event.folder)
                here = here._replace(time=past.time or event.time)
                if past.outcome == "rejected":
                    flow.overhear(ctx, here, event)
                elif not past.call or past.call != event.call:
                    flow.absorb(ctx, here)
            elif past.moment == "compaction" and "compaction" in unhooked and lines.offset >= start:
                flow.handle(ctx, event._replace(moment="compaction", action="", listeners=()))
    # A line that is still being written is looked at again.
    if (found or len(new) > _UNMARKED_BYTES or start != bookmark.position) and (whole_lines := new.rfind(b"\n") + 1):
        bookmarks.save(ctx, bookmark._replace(position=start + whole_lines))


def _read_words(ctx: Context, event: Event) -> None:
    """Keep what the agent said between calls since the last time. What there is no time for is read next time."""
    if not event.transcript.endswith(".jsonl") or not clients.has(event.client, "transcripts"):
        return
    bookmark, deadline = bookmarks.get(ctx, derived_id("words", event.transcript)), time.monotonic() + _WORDS_SECONDS
    with suppress(OSError, ValueError), ctx.db.write():
        size = os.path.getsize(native_path(event.transcript))
        if bookmark.version == str(size):
            return
        position = max(bookmark.position if bookmark.position <= size else 0, size - _SEARCHED_BYTES)
        lines = transcript.Transcript(event.transcript, position)
        for past in transcript.settled(transcript.reader_of(event.client).events(lines)):
            here = past._replace(conversation=event.conversation, place=event.place, time=past.time or event.time)
            if (past.said or past.report or past.plan) and switch.is_on(ctx.settings, here):
                flow.absorb_words(ctx, here)
            # Not from a stop: the words that look final may yet be followed by a call.
            position = lines.offset if past.moment in ("step", "prompt") else position
            if time.monotonic() > deadline:
                size = -1
                break
        bookmarks.save(ctx, bookmark._replace(position=position, version=str(size)))
