"""Handling hooks' events one after another, on one thread with one connection.

That is quicker than letting them compete for the store, and a crowd of threads would each keep memory of their own.
"""

import io
import marshal
import math
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from queue import SimpleQueue
from typing import NamedTuple

from hardwon.hook.main import ALIVE, DONE
from hardwon.store import heartbeat, log
from hardwon.store.sqlite import SqliteDatabase

_TURN_SECONDS = 0.25
"""An event that has taken this long is no longer waited for by the others."""
_WATCH_SECONDS = 0.025
_REPLY_SECONDS = 0.05
"""The part of a hook's time that is kept for spooling its event and replying."""


class Request(NamedTuple):
    hook: socket.socket
    content: bytes
    arrived: float
    """By `time.monotonic`."""


class _HookGone(Exception):
    """The hook has stopped waiting, and handles its event itself."""


class HookQueue:
    """Used by one thread, the one that listens."""

    def __init__(self) -> None:
        self._requests: SimpleQueue[Request | None] = SimpleQueue()
        self._worker: _Worker | None = None

    def put(self, request: Request) -> None:
        self._requests.put(request)

    def keep_moving(self) -> float:
        """See that a thread takes what waits. Returns in how many seconds to call this again."""
        if self._requests.empty():
            return math.inf
        if not self._worker or time.monotonic() > self._worker.turn_ends:
            if self._worker:
                self._worker.is_replaced = True
            self._worker = _Worker(self._requests)
            self._worker.start()
        return _WATCH_SECONDS

    def close(self) -> None:
        """Give the events that wait a moment to be stored. Any others are left to their hooks."""
        self._requests.put(None)
        if self._worker:
            self._worker.join(_TURN_SECONDS)


class _Worker(threading.Thread):
    def __init__(self, requests: SimpleQueue[Request | None]) -> None:
        super().__init__(name="hook", daemon=True)
        self.turn_ends = math.inf
        self.is_replaced = False
        self._requests = requests
        self._db: SqliteDatabase | None = None

    def run(self) -> None:
        while not self.is_replaced and (request := self._requests.get()):
            self.turn_ends = time.monotonic() + _TURN_SECONDS
            # A hook that has left, or that sent only a part, handles its event itself.
            with request.hook, suppress(OSError, EOFError):
                self._answer(request)
            self.turn_ends = math.inf
        if self._db:
            self._db.close()

    def _answer(self, request: Request) -> None:
        from hardwon.hook.run import Run  # A server that is sent no hooks is spared it.

        hook, others_wait = request.hook, not self._requests.empty()
        (arguments, environ, folder, sent), seconds, payload = marshal.loads(request.content)
        if time.monotonic() > request.arrived + seconds:
            return
        run = Run(arguments, environ, folder, sent, request.arrived + seconds - _REPLY_SECONDS, others_wait=others_wait)
        trouble = run.attempt(io.BytesIO(payload), lend=partial(self._lend, hook))
        hook.sendall(ALIVE)
        reply = io.BytesIO()
        try:
            run.finish(reply, trouble)
        except Exception as error:
            log.trouble(run.home, "server", error)
            return
        if reply.tell():
            heartbeat.note_event(run.home, run.client, served=True)
        hook.sendall(DONE + reply.getvalue() + DONE)

    @contextmanager
    def _lend(self, hook: socket.socket, path: str) -> Iterator[SqliteDatabase]:
        """Lend a connection to the hook's store, which commits only while the hook still waits for its reply."""
        from hardwon.hook.run import open_store

        def require_hook() -> None:
            try:
                hook.sendall(ALIVE)
            except OSError as error:
                raise _HookGone from error

        if self._db and (self._db.path != path or not self._db.is_usable()):
            self._db.close()
            self._db = None
        self._db = self._db or open_store(path)
        self._db.before_commit = require_hook
        yield self._db
