"""Answering hooks on a Unix socket that only this user can reach. `hook/main.py` is the other end."""

import io
import logging
import marshal
import os
import socket
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial

from hardwon.hook.main import ALIVE, DONE, SOCKETS, installation
from hardwon.model.files import file_identity
from hardwon.store import heartbeat, log
from hardwon.store.sqlite import SqliteDatabase

_CHECK_SECONDS = 1.0
"""How often an idle server looks whether its socket is still there."""
_REQUEST_SECONDS = 2.0
_TURN_SECONDS = 0.25
"""An event that has taken this long is no longer waited for by the others."""
_REPLY_SECONDS = 0.05
"""The part of a hook's time that is kept for spooling its event and replying."""
_LONGEST_ADDRESS = 100

logger = logging.getLogger("hardwon")


class _HookGone(Exception):
    """The hook has stopped waiting, and handles its event itself."""


@contextmanager
def answering(home: str) -> Iterator[None]:
    """Answer hooks in the background. Where no socket can be had, they do their own work."""
    # Under another encoding this process would not find the files that the hook finds.
    if os.name == "nt" or sys.getfilesystemencoding() != "utf-8":
        yield
        return
    with suppress(OSError):
        os.makedirs(home, 0o700, exist_ok=True)
    listener = _Listener(os.path.join(home, SOCKETS))
    threading.Thread(target=listener.serve, name="hooks", daemon=True).start()
    try:
        yield
    finally:
        listener.stop()


class _Listener:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._prefix = installation()
        self._path = ""
        self._bound: tuple[int, int] | None = None
        self._socket: socket.socket | None = None
        self._stopped = False
        self._binding = threading.Lock()
        self._turn = threading.Lock()
        self._turn_began = 0.0
        self._idle: list[SqliteDatabase] = []
        self._keep_bound()

    def serve(self) -> None:
        while not self._stopped:
            try:
                hook = self._socket.accept()[0] if self._socket else None
            except TimeoutError:
                hook = None
            except OSError:  # such as too many open files
                hook = None
                time.sleep(_CHECK_SECONDS)
            if hook:
                threading.Thread(target=self._answer, args=(hook,), name="hook", daemon=True).start()
            if not self._keep_bound():
                time.sleep(_CHECK_SECONDS)

    def stop(self) -> None:
        with self._binding, suppress(OSError):
            self._stopped = True
            os.unlink(self._path)
        with self._in_turn():
            while self._idle:
                self._idle.pop().close()

    def _keep_bound(self) -> bool:
        """Make a new socket if ours is gone: a hook removes one that is silent, and the home may be replaced."""
        with self._binding:
            if self._stopped or (self._socket and file_identity(self._path) == self._bound):
                return True
            if self._socket:
                self._socket.close()
            self._socket, self._path = None, os.path.join(self._folder, f"{self._prefix}{os.getpid()}")
            try:
                self._socket = _listen(self._path)
            except OSError as error:
                logger.debug("Hooks are not answered: %s", error)
            self._bound = file_identity(self._path)
            return self._socket is not None

    def _answer(self, hook: socket.socket) -> None:
        # A hook that has left, or that sent only a part, handles its event itself.
        with hook, hook.makefile("rb") as request, suppress(OSError, EOFError):
            hook.settimeout(_REQUEST_SECONDS)
            hook.sendall(ALIVE)
            from hardwon.hook.run import Run  # after the greeting, since the first import is slow

            (arguments, environ, folder, sent), seconds, payload = marshal.loads(request.read())
            run = Run(arguments, environ, folder, sent, time.monotonic() + seconds - _REPLY_SECONDS)
            with self._in_turn():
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
    def _in_turn(self) -> Iterator[None]:
        """Queue behind other events, which is quicker than competing for the store."""
        is_ours = self._turn.acquire(blocking=False)
        while not is_ours and (patience := self._turn_began + _TURN_SECONDS - time.monotonic()) > 0:
            is_ours = self._turn.acquire(timeout=patience)
        if is_ours:
            self._turn_began = time.monotonic()
        try:
            yield
        finally:
            if is_ours:
                self._turn.release()

    @contextmanager
    def _lend(self, hook: socket.socket, path: str) -> Iterator[SqliteDatabase]:
        """Lend a connection to the hook's store, which commits only while the hook still waits for its reply."""
        from hardwon.hook.run import open_store

        def require_hook() -> None:
            try:
                hook.sendall(ALIVE)
            except OSError as error:
                raise _HookGone from error

        db = None
        with suppress(IndexError):
            while (db := self._idle.pop()).path != path or not db.is_usable():
                db.close()
                db = None
        db = db or open_store(path)
        db.before_commit = require_hook
        try:
            yield db
        finally:
            # Each has a cache of its own, so a crowd of hooks must not leave a crowd of connections.
            if self._idle:
                db.close()
            else:
                self._idle.append(db)


def _listen(path: str) -> socket.socket:
    folder, name = os.path.split(path)
    with suppress(FileExistsError):
        os.mkdir(folder, 0o700)
    os.chmod(folder, 0o700)
    _remove_stale(folder)
    listener = socket.socket(socket.AF_UNIX)
    try:
        if len(os.fsencode(path)) <= _LONGEST_ADDRESS:
            listener.bind(path)
        else:
            # By way of a link. TMPDIR may be too long as well.
            with tempfile.TemporaryDirectory(dir="/tmp") as short:
                os.symlink(folder, os.path.join(short, "s"))
                listener.bind(os.path.join(short, "s", name))
        listener.listen()
        os.chmod(path, 0o600)
    except OSError:
        listener.close()
        raise
    listener.settimeout(_CHECK_SECONDS)
    return listener


def _remove_stale(folder: str) -> None:
    """Remove the sockets of processes that have ended, and any that bears this one's number."""
    for name in os.listdir(folder):
        with suppress(OSError, ValueError, OverflowError):
            pid = int(name.rpartition("-")[2])
            with suppress(ProcessLookupError):
                os.kill(pid, 0)
                if pid != os.getpid():
                    continue
            os.unlink(os.path.join(folder, name))
