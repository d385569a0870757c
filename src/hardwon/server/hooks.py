"""Answering hooks on a Unix socket that only this user can reach. `hook/main.py` is the other end."""

import logging
import os
import selectors
import socket
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from hardwon.hook.main import ALIVE, SOCKETS, installation
from hardwon.model.files import file_identity
from hardwon.server.hook_queue import HookQueue, Request

_CHECK_SECONDS = 1.0
"""How often an idle server looks whether its socket is still there."""
_SEND_SECONDS = 2.0
_LONGEST_ADDRESS = 100

logger = logging.getLogger("hardwon")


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
        self._selector = selectors.DefaultSelector()
        self._queue = HookQueue()
        self._keep_bound()

    def serve(self) -> None:
        """Greet each hook and read its request at once, however long the queue is."""
        with self._selector:
            while not self._stopped:
                for ready, _ in self._selector.select(min(self._queue.keep_moving(), _CHECK_SECONDS)):
                    if ready.data:
                        self._receive(*ready.data)
                    elif self._socket:
                        self._greet(self._socket)
                self._keep_bound()
        if self._socket:
            self._socket.close()

    def stop(self) -> None:
        with self._binding, suppress(OSError):
            self._stopped = True
            os.unlink(self._path)
        self._queue.close()

    def _greet(self, listener: socket.socket) -> None:
        try:
            hook = listener.accept()[0]
        except (BlockingIOError, ConnectionError):  # it has left already
            return
        except OSError:  # such as too many open files
            time.sleep(_CHECK_SECONDS)
            return
        try:
            hook.settimeout(_SEND_SECONDS)
            hook.sendall(ALIVE)
            self._selector.register(hook, selectors.EVENT_READ, (hook, bytearray()))
        except OSError:
            hook.close()

    def _receive(self, hook: socket.socket, content: bytearray) -> None:
        with suppress(OSError):
            if more := hook.recv(65536):
                content += more
                return
        self._selector.unregister(hook)
        self._queue.put(Request(hook, bytes(content), time.monotonic()))

    def _keep_bound(self) -> None:
        """Make a new socket if ours is gone: a hook removes one that is silent, and the home may be replaced."""
        with self._binding:
            if self._stopped or (self._socket and file_identity(self._path) == self._bound):
                return
            if self._socket:
                self._selector.unregister(self._socket)
                self._socket.close()
            self._socket, self._path = None, os.path.join(self._folder, f"{self._prefix}{os.getpid()}")
            try:
                self._socket = _listen(self._path)
                self._selector.register(self._socket, selectors.EVENT_READ)
            except OSError as error:
                logger.debug("Hooks are not answered: %s", error)
            self._bound = file_identity(self._path)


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
    listener.setblocking(False)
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
