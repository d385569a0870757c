"""`hardwon-hook CLIENT [EVENT]`: one payload in, at most one JSON object out, and always exit 0, within a second.

The payload goes to a running `hardwon serve`, which has everything loaded. If none answers, this process does the work.
`start.py` loads this file by itself, without `site`, so only a few built-in modules may be imported up here.
"""

import _socket
import marshal
import sys
import time

if sys.platform == "win32":
    import os
else:
    import posix as os  # the built-in half of `os`, whose other half would add a fifth to a call's cost

DEADLINE_SECONDS = 0.75
"""Leaves time to start Python before it, and to spool the event after."""
SOCKETS = "sockets"
"""The folder in hardwon's home where each server has one."""
ALIVE, DONE = b".", b"="
"""A server sends ALIVE as a greeting and before each commit, then DONE, the reply and DONE again."""
LARGEST_FORWARDED_BYTES = 1024 * 1024
"""A larger payload is this process's to read, so that it neither holds up a server nor swells it."""

Call = tuple[list[str], dict[str, str], str, int]
"""A hook's arguments, environment, working folder and time."""

_AS_IS = "surrogateescape"
_GREETING_SECONDS = 0.2
_OWN_SECONDS = 0.1
"""The part of the deadline that is kept for doing the work here after all."""
_USAGE = """\
Usage: hardwon-hook CLIENT [EVENT] < payload.json

A coding client runs this at each event of a conversation. `hardwon init` registers it; `hardwon doctor` checks it."""


def main() -> None:
    if sys.argv[1:] in (["--help"], ["-h"]):
        print(_USAGE)
        return
    deadline = time.monotonic() + DEADLINE_SECONDS
    try:
        if sys.getfilesystemencoding() != "utf-8" and not sys.flags.utf8_mode:
            # Payloads, settings and git name files in UTF-8, which under this locale Python could not open.
            os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
        # Both ways get the same time, and so give the event the same id: handling it twice stores it once.
        call = (sys.argv[1:], _environment(), _working_folder(), time.time_ns() // 1_000_000)
        payload = bytearray()
        if (reply := _forward(call, payload, deadline - _OWN_SECONDS)) is not None:
            sys.stdout.buffer.write(reply)
            sys.stdout.flush()
            return
        # Some installers compile nothing. With PYTHONDONTWRITEBYTECODE inherited, every call would then compile it all.
        sys.dont_write_bytecode = False
        import gc

        gc.disable()  # The process is too short-lived to need the collector.
        if sys.flags.no_site:
            import site

            site.main()
        from hardwon.hook import local

        local.run(call, bytes(payload), deadline)
    except Exception as error:
        print(f"hardwon-hook: {error!r}", file=sys.stderr, flush=True)
    finally:
        os._exit(0)


def installation() -> str:
    """Return how the sockets of this installation's servers are named. An upgrade changes it."""
    package = os.stat(__file__.rsplit("/", 2)[0] + "/__init__.py")
    return f"{package.st_ino:x}-{package.st_mtime_ns:x}-"


def _forward(call: Call, payload: bytearray, deadline: float) -> bytes | None:
    """Return a server's reply, or None if there was none. What was read of stdin is added to `payload`."""
    if sys.platform == "win32":
        return None
    server = None
    try:
        if (server := _connect(call[1], deadline)) and _read_stdin(payload, deadline):
            server.settimeout(_left(deadline))
            server.sendall(marshal.dumps((call, _left(deadline), bytes(payload))))
            server.shutdown(_socket.SHUT_WR)
            received = b""
            while more := server.recv(65536):
                received = (received + more).lstrip(ALIVE)
                if received[1:].endswith(DONE):
                    return received[1:-1]
                server.settimeout(_left(deadline))
    except OSError:
        pass
    finally:
        # From here on the server's ALIVE fails, so it commits nothing more for this event.
        if server:
            server.close()
        if os.access(call[2], os.X_OK):
            os.chdir(call[2])
    return None


def _connect(environ: dict[str, str], deadline: float) -> _socket.socket | None:
    """Return a connection to the first server that greets. Raises OSError if there is no folder of sockets."""
    home = environ.get("HARDWON_HOME") or "~/.hardwon"
    home = environ.get("HOME", "~") + home[1:] if home.startswith("~/") else home
    # From inside the folder, since the whole path may be too long for a socket's address.
    os.chdir(f"{home}/{SOCKETS}")
    folder, ours = os.stat("."), installation()
    if folder.st_uid != os.geteuid() or folder.st_mode & 0o077:
        return None  # Someone else could listen here, and would be sent our environment.
    for name in sorted(os.listdir()):
        if name.startswith(ours) and _left(deadline) > _GREETING_SECONDS:
            server = _socket.socket(_socket.AF_UNIX)
            try:
                server.settimeout(_GREETING_SECONDS)
                server.connect(name)
                if server.recv(1) == ALIVE:
                    return server
            except OSError:
                pass
            server.close()
            # It is dead or hung, and must not delay the next hook too. One that wakes up makes a new socket.
            os.unlink(name)
    return None


def _read_stdin(payload: bytearray, deadline: float) -> bool:
    """Read into `payload`, and return whether that is all of it."""
    import select

    while len(payload) <= LARGEST_FORWARDED_BYTES and select.select([0], [], [], _left(deadline))[0]:
        if not (more := os.read(0, 65536)):
            return True
        payload += more
    return False


def _environment() -> dict[str, str]:
    if sys.platform == "win32":
        return dict(os.environ)
    return {str(name, "utf-8", _AS_IS): str(value, "utf-8", _AS_IS) for name, value in os.environ.items()}


def _working_folder() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:  # it has been deleted
        return "/"


def _left(deadline: float) -> float:
    return max(deadline - time.monotonic(), 0.001)
