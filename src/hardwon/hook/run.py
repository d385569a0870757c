"""One call of the hook: whatever goes wrong, the client gets its answer and the event is kept."""

import _thread
import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress

from hardwon import clients
from hardwon.capture import health, spool, steps, switch
from hardwon.conversation import catching_up, flow
from hardwon.hook import payloads
from hardwon.model import clock
from hardwon.model.errors import HardwonError
from hardwon.model.events import Event
from hardwon.model.remarks import Speech
from hardwon.model.settings import home_folder
from hardwon.store import log, places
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

    def attempt(self) -> Exception | None:
        """Deal with the payload on stdin. Returns what went wrong, if anything."""
        try:
            self._handle()
        except Exception as error:
            return error
        return None

    def finish(self, trouble: Exception | str | None) -> None:
        """Called when the work is over or the time is. The second caller waits here until the process ends."""
        self._finishing.acquire()
        if self._client in clients.HOOKED:
            answer = clients.part(self._client, "hooks").reply(self._name, self._speech)
            with suppress(OSError), open(1, "wb", closefd=False) as stdout:
                stdout.write(json.dumps(answer).encode() + b"\n")
        if self._unsaved:
            try:
                spool.put(self._home, self._unsaved)
            except (HardwonError, OSError) as error:
                trouble = f"{trouble} The event could not be spooled either, and is lost: {error}"
        if trouble:
            log.trouble(self._home, f"hook {self._client}", trouble)

    def _handle(self) -> None:
        payload = payloads.receive(self._client)
        self._client, self._name = payloads.sender(payload, self._client, self._name)
        event = clients.part(self._client, "hooks").read(payload, self._name)
        # What stops this stops the store too, and is reported from there.
        with suppress(OSError):
            health.note_event(self._home, self._client)
        if not event:
            return
        payloads.require_conversation(event)
        settings = load_settings(self._environ)
        place = places.detect(event.folder, settings.user_home) if event.folder else None
        folder = os.path.realpath(event.folder) if event.folder else ""
        paths = tuple(path.replace(event.folder, folder, 1) if folder else path for path in event.paths)
        event = event._replace(time=event.time or clock.now(), place=place, folder=folder, paths=paths, live=True)
        if not switch.is_on(settings, event):
            return
        # A guard's verdict is of no use later.
        self._unsaved = None if event.moment == "before_step" else steps.without_contents(event)
        db = open_sqlite(settings.sqlite_file, upgrade=False, patience=_LOCK_PATIENCE_SECONDS)
        try:
            ctx = Context(db, settings)
            flow.drain(ctx, _CHORE_SECONDS)
            catching_up.read_unhooked(ctx, event)
            self._speech = flow.handle(ctx, event)
            self._unsaved = None
            if event.moment == "end":
                from hardwon.capture.expiry import expire

                expire(ctx, _CHORE_SECONDS)
        finally:
            db.close()
