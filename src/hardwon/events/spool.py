"""Events that the store could not take, a file each, until it can."""

import json
import os
import time
from collections.abc import Callable
from contextlib import suppress

from hardwon.model import limits
from hardwon.model.errors import StoreError
from hardwon.model.events import Event
from hardwon.model.files import make_private_folder, replace_file
from hardwon.model.records import Place
from hardwon.store import gate, log

LARGEST = 10_000
"""The most events that wait. It bounds what a store that stays broken can cost the disk."""
_TRIED = ".tried.json"


def put(home: str, event: Event) -> None:
    """Raises OSError if the disk cannot take it either."""
    if size(home) >= LARGEST:
        raise StoreError(f"{LARGEST:,} events are waiting for the store, so newer ones are being dropped.")
    kept = event._replace(listeners=(), stamp=event.stamp or str(event.time))
    content = json.dumps(gate.clean_json(kept._asdict(), max(limits.ACTION, limits.OUTPUT)))
    make_private_folder(home)
    make_private_folder(_folder(home))
    name = f"{event.time:015d}-{os.urandom(4).hex()}.json"
    replace_file(os.path.join(_folder(home), name), content.encode(), private=True)


def size(home: str) -> int:
    return len(_names(home))


def drain(home: str, land: Callable[[Event], None], seconds: float, *, hurried: bool) -> int:
    """Hand events to `land`, oldest first, for about this long. One that it fails on stays.

    An event is marked while it is being tried. A hurried caller passes over those that are marked: either another
    process has them, or one ran out of time on them, and so would each hook after it.
    """
    deadline, landed = time.monotonic() + seconds, 0
    for name in _names(home):
        if time.monotonic() > deadline:
            break
        if not (hurried and name.endswith(_TRIED)):
            # Another process may take the file first. Landing an event twice changes nothing.
            with suppress(FileNotFoundError):
                landed += _try(home, name, land)
    return landed


def _try(home: str, name: str, land: Callable[[Event], None]) -> bool:
    path, marked = (os.path.join(_folder(home), file) for file in (name, name.partition(".")[0] + _TRIED))
    os.replace(path, marked)
    try:
        event = _read(marked)
    except (ValueError, TypeError, KeyError) as error:
        log.trouble(home, "spool", f"The spooled event {name} could not be read and was dropped: {error}")
        os.unlink(marked)
        return False
    try:
        land(event)
    except StoreError:
        os.replace(marked, path)
        raise
    os.unlink(marked)
    return True


def _read(path: str) -> Event:
    with open(path, "rb") as file:
        saved = json.load(file)
    event = Event(**{name: saved[name] for name in Event._fields if name in saved})
    return event._replace(place=Place(*saved["place"]) if event.place else None, paths=tuple(event.paths))


def _folder(home: str) -> str:
    return os.path.join(home, "spool")


def _names(home: str) -> list[str]:
    try:
        return sorted(name for name in os.listdir(_folder(home)) if name.endswith(".json"))
    except (FileNotFoundError, NotADirectoryError):
        return []
