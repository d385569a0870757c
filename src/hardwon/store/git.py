"""Asking git something within a hook's time, in the caller's environment."""

import os
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

from hardwon.model import environment

_SIGKILL = 9
_EXIT_SECONDS = 0.0001
"""How long to sleep at a time between the end of git's output and its exit."""


def output(arguments: Sequence[str], seconds: float) -> bytes | None:
    """Return what git prints, or None if it is missing, fails or takes longer than `seconds`."""
    environ = environment.of_caller.get()
    try:
        return _run(["git", *arguments], os.environ if environ is None else environ, seconds)
    except (OSError, ValueError):
        return None


if sys.platform == "win32":

    def _run(command: list[str], environ: Mapping[str, str], seconds: float) -> bytes | None:
        import subprocess

        try:
            done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=seconds, env=environ)
        except subprocess.TimeoutExpired:
            return None
        return None if done.returncode else done.stdout

else:

    def _run(command: list[str], environ: Mapping[str, str], seconds: float) -> bytes | None:
        """Without `subprocess`, which takes longer to import than git takes to answer."""
        import select

        deadline = time.monotonic() + seconds
        reader, writer = os.pipe()
        with open(reader, "rb", buffering=0) as pipe:
            try:
                child = _start(command, environ, writer)
            finally:
                os.close(writer)
            readable, printed = select.poll(), bytearray()
            readable.register(reader)
            try:
                while readable.poll(max(deadline - time.monotonic(), 0) * 1000) and (more := pipe.read(65536)):
                    printed += more
                    if time.monotonic() > deadline:
                        break
            finally:
                has_passed = _passes(child, deadline)
        return bytes(printed) if has_passed else None

    def _start(command: list[str], environ: Mapping[str, str], stdout: int) -> int:
        # `posix_spawnp` would search this process's PATH, which in a server is not the caller's.
        streams = [
            (os.POSIX_SPAWN_DUP2, stdout, 1),
            (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
            (os.POSIX_SPAWN_OPEN, 2, os.devnull, os.O_WRONLY, 0),
        ]
        for path in (os.path.join(folder, command[0]) for folder in os.get_exec_path(environ)):
            if os.access(path, os.X_OK):
                with suppress(OSError):
                    return os.posix_spawn(path, command, environ, file_actions=streams)
        raise FileNotFoundError(command[0])

    def _passes(child: int, deadline: float) -> bool:
        """Whether a process exits with 0 in time. Otherwise it is ended."""
        while time.monotonic() < deadline:
            has_ended, status = os.waitpid(child, os.WNOHANG)
            if has_ended:
                return status == 0
            time.sleep(_EXIT_SECONDS)
        os.kill(child, _SIGKILL)
        os.waitpid(child, 0)
        return False
