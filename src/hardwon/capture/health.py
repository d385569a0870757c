"""How the hooks are doing, kept in plain files so that it can be told when the store cannot."""

import os
from contextlib import suppress

from hardwon.model import clock
from hardwon.model.files import make_private_folder
from hardwon.store import gate

RECENT = 7 * clock.DAY
_LOG_BYTES = 256 * 1024
_MESSAGE_CHARS = 600


def note_event(home: str, client: str) -> None:
    folder = os.path.join(home, "last-event")
    if not os.path.isdir(folder):
        make_private_folder(home)
        make_private_folder(folder)
    path, moment = os.path.join(folder, client), clock.now() * 1_000_000
    os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
    os.utime(path, ns=(moment, moment))


def last_events(home: str) -> dict[str, int]:
    """When each client's hook last ran."""
    try:
        with os.scandir(os.path.join(home, "last-event")) as marks:
            return dict(sorted((mark.name, mark.stat().st_mtime_ns // 1_000_000) for mark in marks))
    except OSError:
        return {}


def log_file(home: str) -> str:
    return os.path.join(home, "hook.log")


def note_trouble(home: str, client: str, message: str) -> None:
    """Never fails: it is the last resort."""
    path = log_file(home)
    words = " ".join(gate.clean(f"{client or '-'} {message}", _MESSAGE_CHARS).split())
    with suppress(OSError):
        make_private_folder(home)
        if os.path.exists(path) and os.path.getsize(path) > _LOG_BYTES:
            os.replace(path, f"{path}.1")
        with open(os.open(path, os.O_CREAT | os.O_WRONLY | os.O_APPEND, 0o600), "ab") as log:
            log.write(f"{clock.iso(clock.now())} {words}\n".encode())


def recent_trouble(home: str) -> list[tuple[int, str, str]]:
    """The time, client and message of what went wrong in the last week, newest first."""
    found = []
    with suppress(OSError), open(log_file(home), encoding="utf-8", errors="replace") as log:
        for line in log:
            # A full disk leaves half a line.
            with suppress(ValueError):
                time, client, message = line.rstrip().split(" ", 2)
                found.append((clock.parse(time), client.strip("-"), message))
    return [trouble for trouble in reversed(found) if trouble[0] > clock.now() - RECENT]
