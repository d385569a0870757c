"""When each client's hook last ran, kept as the times of empty files so that it is known when the store is not."""

import os
from contextlib import suppress

from hardwon.model import clock
from hardwon.model.files import make_private_folder


def note_event(home: str, client: str, *, served: bool = False) -> None:
    """Note that a hook ran or, with `served`, that a server answered it. Never fails."""
    folder = _folder(home, served)
    # What stops this stops the store too, and is reported from there.
    with suppress(OSError):
        if not os.path.isdir(folder):
            make_private_folder(home)
            make_private_folder(folder)
        path, moment = os.path.join(folder, client), clock.now() * 1_000_000
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
        os.utime(path, ns=(moment, moment))


def last_events(home: str, *, served: bool = False) -> dict[str, int]:
    """Return when each client's hook last ran or, with `served`, was last answered by a server."""
    try:
        with os.scandir(_folder(home, served)) as marks:
            return dict(sorted((mark.name, mark.stat().st_mtime_ns // 1_000_000) for mark in marks))
    except OSError:
        return {}


def _folder(home: str, served: bool) -> str:
    return os.path.join(home, "last-served" if served else "last-event")
