"""One call of the hook: whatever goes wrong, the client gets its answer and the event is kept."""

import _thread
import json
import os
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from typing import BinaryIO

from hardwon import clients
from hardwon.clients import fields
from hardwon.events import backlog, flow, spool, steps, switch
from hardwon.model import clock
from hardwon.model.errors import HardwonError, InvalidInput
from hardwon.model.events import Event
from hardwon.model.files import sniff_encoding
from hardwon.model.records import Json
from hardwon.model.remarks import Speech
from hardwon.model.settings import Settings, home_folder
from hardwon.model.text import well_formed
from hardwon.store import gate, heartbeat, log, places
from hardwon.store.context import Context
from hardwon.store.opening import load_settings, open_sqlite

LARGEST_BYTES = 32 * 1024 * 1024
_LONGEST_TEXT = 500_000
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
                self._handle(settings, _with_time_and_place(event, settings))
        except Exception as error:
            return error
        return None

    def finish(self, stdout: BinaryIO, trouble: Exception | str | None) -> None:
        """Reply, spool an unsaved event and log any trouble. Of the work and the deadline, only the first does it."""
        self._finishing.acquire()
        if clients.has(self._client, "hooks"):
            answer = clients.hook_adapter(self._client).reply(self._name, self._speech)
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
        """Read the payload as an event. Returns None for one that is of no interest."""
        payload = read_payload(stdin)
        if not clients.has(self._client, "hooks"):
            known = ", ".join(clients.names("hooks"))
            raise InvalidInput(f"Usage: hardwon-hook CLIENT [EVENT], where CLIENT is one of {known}.")
        self._client = clients.sender(payload, self._client)
        self._name = fields.text(payload, "hook_event_name", "hookEventName") or self._name
        # What stops this stops the store too, and is reported from there.
        with suppress(OSError):
            heartbeat.note_event(self._home, self._client)
        event = clients.hook_adapter(self._client).read(payload, self._name)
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


def _with_time_and_place(event: Event, settings: Settings) -> Event:
    """Return the event with the current time, and the project that its folder is in."""
    event = event._replace(time=clock.now(), live=True)
    if not event.folder:
        return event
    # A project's root is found with links resolved, so the paths that are set against it must be too.
    folder = os.path.realpath(well_formed(event.folder))
    paths = tuple(folder + p.removeprefix(event.folder) if p.startswith(event.folder) else p for p in event.paths)
    return event._replace(place=places.detect(folder, settings.user_home), folder=folder, paths=paths)


def read_payload(stdin: BinaryIO) -> Json:
    """Read one JSON object. Raises InvalidInput for anything else, and for a payload that is too large."""
    raw = stdin.read(LARGEST_BYTES + 1)
    if len(raw) > LARGEST_BYTES:
        # Read to the end, or the client's write would fail.
        while stdin.read(1024 * 1024):
            pass
        raise InvalidInput(f"A payload of more than {LARGEST_BYTES // 2**20} MB was skipped.")
    encoding, bom = sniff_encoding(raw[:4])
    try:
        text = raw[len(bom) :].decode(encoding, "replace")
        # The parser lets the deadline's thread run only while it calls a function in Python.
        payload = json.loads(text, strict=False, object_hook=_bounded, parse_int=lambda digits: int(digits))
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"The payload is not JSON: {error}") from error
    if not isinstance(payload, dict):
        raise InvalidInput("The payload is not a JSON object.")
    return payload


def _bounded(record: Json) -> Json:
    """Cut the middle out of each huge text, so that no later work grows with the payload's size."""
    return {
        name: gate.clip(value, _LONGEST_TEXT) if isinstance(value, str) else value for name, value in record.items()
    }
