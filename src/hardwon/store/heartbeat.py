"""When each client's hook last ran, kept as the times of empty files so that it is known when the store is not."""

import os

from hardwon.model import clock
from hardwon.model.files import make_private_folder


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
