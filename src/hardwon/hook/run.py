"""One call of the hook: whatever goes wrong, the client gets its answer and the event is kept."""

import _thread
import json
import os
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from typing import BinaryIO

from hardwon import clients
from hardwon.events import backlog, flow, spool, steps, switch
from hardwon.hook import payloads
from hardwon.model import clock
from hardwon.model.errors import HardwonError, InvalidInput
from hardwon.model.events import Event
from hardwon.model.remarks import Speech
from hardwon.model.settings import Settings, home_folder
from hardwon.model.text import well_formed
from hardwon.store import heartbeat, log, places
from hardwon.store.context import Context
from hardwon.store.opening import load_settings, open_sqlite

_LOCK_PATIENCE_SECONDS = 0.3
_CHORE_SECONDS = 0.1


class Run:
    def __init__(self, arguments: Sequence[str], environ: Mapping[str, str]) -> None:
        self._environ = environ
        self._home = home_folder(environ)
        self._client, self._name = (*arguments, "", "")[:2]
        self._unsaved: Event | None = None
        self._speech = Speech()
        self._finishing = _thread.allocate_lock()

    def attempt(self, stdin: BinaryIO) -> Exception | None:
        """Deal with the payload. Returns what went wrong, if anything."""
        try:
            if event := self._receive(stdin):
                settings = load_settings(self._environ)
                self._handle(settings, _here_and_now(event, settings))
        except Exception as error:
            return error
        return None

    def finish(self, stdout: BinaryIO, trouble: Exception | str | None) -> None:
        """Called when the work is over or the time is. The second caller waits here until the process ends."""
        self._finishing.acquire()
        if self._client in clients.HOOKED:
            answer = clients.part(self._client, "hooks").reply(self._name, self._speech)
            with suppress(OSError):
                stdout.write(json.dumps(answer).encode() + b"\n")
                stdout.flush()
        if self._unsaved:
            try:
                spool.put(self._home, self._unsaved)
            except (HardwonError, OSError) as error:
                trouble = f"{trouble} The event could not be spooled either, and is lost: {error}"
        if trouble:
            log.trouble(self._home, f"hook {self._client}", trouble)

    def _receive(self, stdin: BinaryIO) -> Event | None:
        """None for an event that is of no interest."""
        payload = payloads.read(stdin)
        if self._client not in clients.HOOKED:
            raise InvalidInput(
                f"Usage: hardwon-hook CLIENT [EVENT], where CLIENT is one of {', '.join(clients.HOOKED)}."
            )
        self._client, self._name = payloads.sender(payload, self._client, self._name)
        # What stops this stops the store too, and is reported from there.
        with suppress(OSError):
            heartbeat.note_event(self._home, self._client)
        event: Event | None = clients.part(self._client, "hooks").read(payload, self._name)
        if event and not event.conversation:
            raise InvalidInput(f"The {self._name} payload names no conversation.")
        return event

    def _handle(self, settings: Settings, event: Event) -> None:
        if not switch.is_on(settings, event):
            return
        # A guard's verdict is of no use later.
        self._unsaved = None if event.moment == "before_step" else steps.trimmed(event)
        with closing(open_sqlite(settings.sqlite_file, upgrade=False, patience=_LOCK_PATIENCE_SECONDS)) as db:
            ctx = Context(db, settings)
            backlog.drain(ctx, _CHORE_SECONDS, hurried=True)
            if event.moment in ("prompt", "compaction", "stop", "end"):
                from hardwon.events.unhooked import read_unhooked

                read_unhooked(ctx, event)
            self._speech = flow.handle(ctx, event)
            self._unsaved = None
            if event.moment == "end":
                from hardwon.store.expiry import expire

                expire(ctx, _CHORE_SECONDS)


def _here_and_now(event: Event, settings: Settings) -> Event:
    event = event._replace(time=clock.now(), live=True)
    if not event.folder:
        return event
    # A project's root is found with links resolved, so the paths that are set against it must be too.
    folder = os.path.realpath(well_formed(event.folder))
    paths = tuple(folder + p.removeprefix(event.folder) if p.startswith(event.folder) else p for p in event.paths)
    return event._replace(place=places.detect(folder, settings.user_home), folder=folder, paths=paths)
