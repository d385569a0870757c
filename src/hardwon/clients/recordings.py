"""Past conversations as events, from any client's transcripts or from trajectory files."""

import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from hardwon import clients
from hardwon.clients import trajectories
from hardwon.clients.compression import zstd
from hardwon.clients.transcript import Transcript, TranscriptReader, reader_of, settled
from hardwon.model.errors import InvalidInput
from hardwon.model.events import Event
from hardwon.store import places

_SUFFIXES = (".jsonl", ".json", ".jsonl.gz", ".json.gz", ".jsonl.zst")
_WORKTREE = re.compile(r"[\\/]\.(?:claude[\\/])?worktrees[\\/][^\\/]+")


class Recording(Transcript):
    def events(self) -> Iterator[Event]:
        """Yield the events in order, each conversation opening with a start. Raises InvalidInput for other files."""
        try:
            yield from _completed(settled(self._parser()(self)), int(os.path.getmtime(self.path) * 1000))
        except (OSError, EOFError, zlib.error, zstd.ZstdError) as error:
            raise InvalidInput(f"{self.path} cannot be read: {getattr(error, 'strerror', '') or error}") from error

    def _parser(self) -> Callable[[Transcript], Iterator[Event]]:
        readers = _readers()
        for reader in readers.values():
            if reader.database and self.path.endswith(os.path.splitext(reader.database)[1]):
                return reader.events
        for record in self.head():
            if trajectories.recognises(record):
                return trajectories.events
            for reader in readers.values():
                if reader.recognises(record):
                    return reader.events
        raise InvalidInput(f"{self.path} is not a transcript of {', '.join(readers)}, nor trajectories.")


def _readers() -> dict[str, TranscriptReader]:
    return {client: reader_of(client) for client in clients.names("transcripts")}


def find(paths: Sequence[str], user_home: str) -> list[str]:
    """Return the recordings under `paths`, or with no paths, those of the installed clients."""
    return under(paths) if paths else installed(user_home, os.environ)


def installed(user_home: str, environ: Mapping[str, str]) -> list[str]:
    """Return the transcripts that this person's clients have kept."""
    import glob

    found = []
    for reader in _readers().values():
        folder, patterns = reader.locate(user_home, environ)
        for pattern in patterns:
            found += [os.path.join(folder, name) for name in glob.glob(pattern, root_dir=folder, recursive=True)]
    return sorted(found)


def under(paths: Iterable[str]) -> list[str]:
    """Return the files among `paths`, and those in the folders among them that may be recordings."""
    suffixes = (*_SUFFIXES, *(reader.database for reader in _readers().values() if reader.database))
    found = []
    for path in paths:
        if not os.path.isdir(path):
            found.append(path)
        for folder, _, names in sorted(os.walk(path)):
            found += [os.path.join(folder, name) for name in sorted(names) if name.endswith(suffixes)]
    return list(dict.fromkeys(map(os.path.abspath, found)))


def _completed(events: Iterable[Event], saved: int) -> Iterator[Event]:
    """Add start events and listeners, and keep times from falling. `saved` stands in for a missing time."""
    latest: dict[str, int] = {}
    for event in map(_outside_worktree, events):
        if not event.conversation:
            continue
        before = latest.get(event.conversation, 0)
        latest[event.conversation] = time = max(event.time, before) or saved
        listeners = ("person",) if event.moment == "stop" else ("agent", "person")
        if not before:
            yield Event("start", event.client, event.conversation, time, event.folder, event.place, listeners=listeners)
        yield event._replace(time=time, listeners=listeners)


def _outside_worktree(event: Event) -> Event:
    """Move an event from a worktree inside a project, known by its path alone, to the project itself."""
    if not (place := event.place) or not _WORKTREE.search(place.folder):
        return event
    root, folder, *paths = (_WORKTREE.sub("", path) for path in (place.folder, event.folder, *event.paths))
    place = places.recorded(root, place.remote, place.branch, place.commit)
    return event._replace(place=place, folder=folder, paths=tuple(paths))
