"""One call of the hook: whatever goes wrong, the client gets its answer and the event is kept.

It runs in the hook's process or in a server's thread, so it takes the environment, the folder and the time as given.
"""

import _thread
import json
import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from typing import BinaryIO

from hardwon import clients
from hardwon.clients import fields
from hardwon.events import flow, screening, spool, switch
from hardwon.events.unhooked import read_unhooked
from hardwon.hook import notice
from hardwon.hook.payload import read_payload
from hardwon.model import clock, environment
from hardwon.model.errors import HardwonError, InvalidInput, StoreBusy, StoreError, StoreOutdated
from hardwon.model.events import Event
from hardwon.model.remarks import Speech
from hardwon.model.settings import Settings, home_folder
from hardwon.model.text import well_formed
from hardwon.store import heartbeat, log, places
from hardwon.store.context import Context
from hardwon.store.opening import load_settings, open_sqlite
from hardwon.store.sqlite import SqliteDatabase

Lend = Callable[[str], AbstractContextManager[SqliteDatabase]]
"""Lends a connection to the store at a path."""

_LOCK_PATIENCE_SECONDS = 0.3
_CHORE_SECONDS = 0.1
_EVENT_SECONDS = 0.15
"""What waiting for the lock and catching up with the spool leave of the deadline for the event itself."""


def open_store(path: str) -> SqliteDatabase:
    return open_sqlite(path, upgrade=False, patience=_LOCK_PATIENCE_SECONDS)


@contextmanager
def _lend_once(path: str) -> Iterator[SqliteDatabase]:
    with closing(open_store(path)) as db:
        db.cache_little()
        yield db


class Run:
    def __init__(
        self,
        arguments: Sequence[str],
        environ: Mapping[str, str],
        folder: str = "",
        sent: int = 0,
        deadline: float = float("inf"),
        *,
        others_wait: bool = False,
    ) -> None:
        """`folder` is the hook's working folder, `sent` the time of its start, and `deadline` in `time.monotonic`.

        If `others_wait` behind this event, the last of them lands what other agents have spooled.
        """
        self._others_wait = others_wait
        self._environ, self._folder, self._deadline = environ, folder, deadline
        self._sent = sent or clock.now()
        self.home = home_folder(environ, folder)
        self.client, self._name = (*arguments, "", "")[:2]
        self._registered_for, self._is_plugin = self.client, "--plugin" in arguments
        self._event: Event | None = None
        self._unsaved: Event | None = None
        self._speech = Speech()
        self._finishing = _thread.allocate_lock()

    def attempt(self, stdin: BinaryIO, already_read: bytes = b"", lend: Lend = _lend_once) -> Exception | None:
        """Deal with the payload. Returns what went wrong, if anything."""
        before = environment.of_caller.set(self._environ)
        try:
            self._event = self._receive(stdin, already_read)
            if self._event:
                settings = load_settings(self._environ, self._folder)
                event = self._located(self._event, settings)
                return None if self._is_duplicate(settings, event) else self._handle(settings, event, lend)
        except Exception as error:
            return error
        finally:
            environment.of_caller.reset(before)
        return None

    def finish(self, stdout: BinaryIO, trouble: Exception | str | None) -> None:
        """Called when the work is over or the time is. The second caller waits here until the process ends."""
        self._finishing.acquire()
        if trouble and self._event and (warning := notice.for_failure(self.home, self._event, trouble)):
            self._speech = self._speech._replace(to_person=f"{warning}\n{self._speech.to_person}".strip())
        if clients.has(self.client, "hooks"):
            answer = clients.hook_adapter(self.client).reply(self._name, self._speech)
            with suppress(OSError):
                stdout.write(json.dumps(answer).encode() + b"\n")
                stdout.flush()
        if self._unsaved:
            try:
                spool.put(self.home, screening.screened(self.home, self._unsaved))
            except (HardwonError, OSError) as error:
                trouble = f"{trouble} The event could not be kept for later either, and is lost: {error}"
        # An event that waits for an upgrade is no fault, and `status` would list it as one for a week.
        if trouble and not isinstance(trouble, StoreOutdated):
            log.trouble(self.home, f"hook {self.client}", trouble)

    def _receive(self, stdin: BinaryIO, already_read: bytes) -> Event | None:
        """Return the payload's event, or None if it is of no interest."""
        payload = read_payload(stdin, already_read)
        if not clients.has(self.client, "hooks"):
            known = ", ".join(clients.names("hooks"))
            raise InvalidInput(f"Usage: hardwon-hook CLIENT [EVENT], where CLIENT is one of {known}.")
        self.client = clients.sender(payload, self.client)
        self._name = fields.text(payload, "hook_event_name", "hookEventName") or self._name
        heartbeat.note_event(self.home, self.client)
        event = clients.hook_adapter(self.client).read(payload, self._name)
        if event and not event.conversation:
            raise InvalidInput(f"The {self._name} payload names no conversation.")
        return event._replace(time=self._sent, live=True) if event else None

    def _located(self, event: Event, settings: Settings) -> Event:
        """Return the event with its project, and with paths that mean the same in any process."""
        if event.transcript:
            event = event._replace(transcript=os.path.join(self._folder, event.transcript))
        if not event.folder:
            return event
        # A project's root is found with links resolved, so the paths that are set against it must be too.
        folder = os.path.realpath(os.path.join(self._folder, well_formed(event.folder)))
        paths = tuple(folder + p.removeprefix(event.folder) if p.startswith(event.folder) else p for p in event.paths)
        return event._replace(place=places.detect(folder, settings.user_home), folder=folder, paths=paths)

    def _is_duplicate(self, settings: Settings, event: Event) -> bool:
        """Whether this is a plugin's or another client's hook, and the sender's own gets the event too."""
        is_borrowed = self.client != self._registered_for
        if not (is_borrowed or self._is_plugin):
            return False
        from hardwon.clients.registration import has_hooks

        return has_hooks(settings, event.place, self.client, "" if is_borrowed else self._name)

    def _handle(self, settings: Settings, event: Event, lend: Lend) -> StoreError | None:
        """Store the event and work out the reply. Returns why other agents' events cannot be stored, if so."""
        if not switch.is_on(settings, event):
            if switch.is_checked(settings, event):
                with lend(settings.sqlite_file) as db:
                    self._speech = flow.handle_uncaptured(Context(db, settings, deadline=self._deadline), event)
            return None
        # A verdict on a call is of no use later.
        self._unsaved = None if event.moment == "before_step" else event
        with lend(settings.sqlite_file) as db:
            db.patience = min(_LOCK_PATIENCE_SECONDS, self._spare_seconds())
            ctx = Context(db, settings, deadline=self._deadline)
            trouble = self._catch_up(ctx, event) if spool.size(self.home) else None
            # After a step too, since a call that is refused with words lets the turn go on.
            may_follow_refusal = event.moment == "step" and not event.agent and event.transcript
            if may_follow_refusal or event.moment in ("prompt", "compaction", "stop", "end"):
                read_unhooked(ctx, event)
            # There is no time to wait for the lock twice.
            is_locked_out = event.moment == "before_step" and isinstance(trouble, StoreBusy)
            speech = flow.only_check(ctx, event) if is_locked_out else flow.handle(ctx, event)
            self._speech, self._unsaved = speech, None
            if event.moment == "step" and not trouble:
                notice.note_success(self.home)
            elif event.moment == "end":
                from hardwon.store.expiry import expire

                expire(ctx, _CHORE_SECONDS)
        return trouble

    def _catch_up(self, ctx: Context, event: Event) -> StoreError | None:
        """Land spooled events. Raises if some of this agent's remain, so that this one is spooled behind them."""
        from hardwon.events import backlog

        trouble = None
        try:
            if not self._others_wait:
                # After a turn's last event, no hook may come for a long time.
                is_last = event.moment in ("stop", "end")
                backlog.drain(ctx, self._spare_seconds() if is_last else min(self._spare_seconds(), _CHORE_SECONDS))
            backlog.drain(ctx, self._spare_seconds(), before=event)
        except StoreError as error:
            trouble = error
        if self._unsaved and (isinstance(trouble, StoreBusy) or spool.waiting(self.home, before=event)):
            raise trouble or StoreBusy("Earlier events of this agent were still waiting for the store.")
        return trouble

    def _spare_seconds(self) -> float:
        return max(self._deadline - time.monotonic() - _EVENT_SECONDS, 0.01)
