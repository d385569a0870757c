"""Telling the person, once, that capture is failing. A file remembers that they were told, since the store may not."""

import os
from contextlib import suppress

from hardwon.events import spool
from hardwon.model import clock
from hardwon.model.errors import SettingsError, StoreBusy, StoreError, StoreOutdated
from hardwon.model.events import Event
from hardwon.model.remarks import LABEL
from hardwon.model.text import one_line
from hardwon.store import gate, notices

_GRACE = 10 * clock.MINUTE
"""How long events may wait for a store that is only locked or slow."""


def for_failure(home: str, event: Event, trouble: Exception | str) -> str:
    """Return what to tell the person at this event, if anything. It is said at a start or a prompt."""
    if "person" not in event.listeners or event.moment not in ("start", "resume", "prompt"):
        return ""
    waiting = spool.waiting(home)
    is_overdue = bool(waiting) and event.time - waiting[0].time > _GRACE
    if isinstance(trouble, StoreOutdated):
        # At a start, the client's new server may be about to upgrade the store.
        is_lasting = event.moment == "prompt"
    else:
        is_fault = isinstance(trouble, StoreError | SettingsError) and not isinstance(trouble, StoreBusy)
        # One failed prompt may be a passing fault.
        is_lasting = is_fault and bool(waiting or event.moment != "prompt")
    if not (is_overdue or is_lasting):
        return ""
    try:
        os.close(os.open(_told_file(home), os.O_CREAT | os.O_EXCL, 0o600))
    except OSError:
        # Where not even this file can be made, once a conversation is as near as we get.
        if event.moment != "start" or os.path.exists(_told_file(home)):
            return ""
    if isinstance(trouble, StoreOutdated):
        return f"{LABEL} {notices.UPGRADED}"
    cause = one_line(gate.clean(str(trouble), 1_000), 300).removesuffix(".")
    return f"{LABEL} Conversations are not being recorded. {cause}. `hardwon doctor` says more."


def note_success(home: str) -> None:
    """Note that capture works, so that the next failure is announced again."""
    with suppress(OSError):
        os.unlink(_told_file(home))


def _told_file(home: str) -> str:
    return os.path.join(home, "capture-failing")
