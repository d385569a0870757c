"""Events that the store could not take, a file each, until it can.

A file is named `TIME-RANDOM-AGENT.json`, with `.tried` before the suffix for each process that died handling it.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from hardwon.model import limits
from hardwon.model.errors import StoreError
from hardwon.model.events import Event
from hardwon.model.files import make_private_folder, replace_file
from hardwon.model.ids import derived_id
from hardwon.model.records import Place
from hardwon.store import gate, log

LARGEST = 10_000
"""The most events that wait. It bounds what a store that stays broken can cost the disk."""
_TRIED = ".tried"


class Waiting(NamedTuple):
    path: str
    time: int
    agent: str
    """Stands for a conversation and one of its agents. Empty where the name does not tell."""
    tries: int


def put(home: str, event: Event) -> None:
    """Add an event behind those of its agent. Raises OSError if the disk cannot take it either."""
    if size(home) >= LARGEST:
        raise StoreError(f"{LARGEST:,} events are waiting for the store, so newer ones are being dropped.")
    kept = event._replace(listeners=(), stamp=event.stamp or str(event.time))
    content = json.dumps(gate.clean_json(kept._asdict(), max(limits.ACTION, limits.OUTPUT)))
    make_private_folder(home)
    make_private_folder(_folder(home))
    # Later than the agent's last, within one millisecond too, and when the clock has stepped back.
    time = max([event.time, *(earlier.time + 1 for earlier in waiting(home, before=event))])
    name = f"{time:015d}-{os.urandom(4).hex()}-{_agent(event)}.json"
    replace_file(os.path.join(_folder(home), name), content.encode(), private=True)


def size(home: str) -> int:
    return len(_names(home))


def waiting(home: str, *, before: Event | None = None) -> list[Waiting]:
    """Return what waits, oldest first: all of it, or what must be stored `before` an event."""
    found, folder = [], _folder(home)
    wanted = _agent(before) if before else ""
    for name in sorted(_names(home)):
        time, _, agent = (*name.partition(".")[0].split("-"), "", "")[:3]
        if not wanted or agent in (wanted, ""):
            found.append(
                Waiting(folder + os.sep + name, int(time) if time.isdecimal() else 0, agent, name.count(_TRIED))
            )
    return found


@contextmanager
def trying(home: str, item: Waiting) -> Iterator[Event | None]:
    """Yield the event, or None if it is gone or unreadable. If the process dies meanwhile, that counts as a try."""
    marked = f"{item.path.removesuffix('.json')}{_TRIED}.json"
    event = None
    try:
        os.replace(item.path, marked)
        event = _read(marked)
    except FileNotFoundError:  # another process has just landed it
        pass
    except (ValueError, TypeError, KeyError) as error:
        log.trouble(home, "spool", f"The waiting event {item.path} could not be read and was dropped: {error}")
    try:
        yield event
    finally:
        with suppress(FileNotFoundError):
            os.replace(marked, item.path)


def remove(item: Waiting) -> None:
    with suppress(FileNotFoundError):
        os.unlink(item.path)


def _read(path: str) -> Event:
    with open(path, "rb") as file:
        saved = json.load(file)
    event = Event(**{name: saved[name] for name in Event._fields if name in saved})
    return event._replace(place=Place(*saved["place"]) if event.place else None, paths=tuple(event.paths))


def _agent(event: Event) -> str:
    return derived_id("agent", event.conversation, event.agent)


def _folder(home: str) -> str:
    return os.path.join(home, "spool")


def _names(home: str) -> list[str]:
    try:
        return [name for name in os.listdir(_folder(home)) if name.endswith(".json")]
    except (FileNotFoundError, NotADirectoryError):
        return []
