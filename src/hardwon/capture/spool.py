"""Events that the store could not take, a file each, until it can."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress

from hardwon.model import limits
from hardwon.model.errors import StoreError
from hardwon.model.events import Event
from hardwon.model.files import make_private_folder, replace_file
from hardwon.model.records import Place
from hardwon.store import gate, log

LARGEST = 10_000
"""The most events that wait. It bounds what a store that stays broken can cost the disk."""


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


def take(home: str) -> Iterator[Event]:
    """Oldest first. An event leaves the spool only when the next is asked for, so a failure loses nothing."""
    for name in _names(home):
        path = os.path.join(_folder(home), name)
        try:
            event = _read(path)
        except FileNotFoundError:
            continue
        except (ValueError, TypeError, KeyError) as error:
            log.trouble(home, "spool", f"The spooled event {name} could not be read and was dropped: {error}")
        else:
            yield event
        # Another process may be draining too; recording an event twice changes nothing.
        with suppress(FileNotFoundError):
            os.unlink(path)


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
