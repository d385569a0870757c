"""A file of JSON records, read as a stream and from any offset. It knows no client's format."""

import io
import json
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice

from hardwon import clients
from hardwon.model.errors import InvalidInput
from hardwon.model.events import Event
from hardwon.model.files import native_path, sniff_encoding
from hardwon.model.records import Json

_LONGEST_LINE = 64 * 1024 * 1024
_LARGEST_WHOLE = 256 * 1024 * 1024
"""The limit, in bytes, of a file that cannot be read a line at a time."""
_HEAD_RECORDS = 200
_DECODER = json.JSONDecoder(strict=False)


class Transcript:
    """JSON Lines or one JSON document, perhaps packed by gzip or zstd. Raises OSError as `open` does."""

    def __init__(self, path: str, start: int = 0) -> None:
        self.path = path
        self.start = start
        self.offset = start
        """Where the record last given begins: a place to start from another time."""
        self.skipped = 0
        """Lines that held no record."""

    def head(self) -> Iterator[Json]:
        """Return the first records, wherever this reader starts: they say whose file it is, and of which project."""
        return islice(Transcript(self.path), _HEAD_RECORDS)

    def __iter__(self) -> Iterator[Json]:
        with self._open() as file:
            encoding, bom = sniff_encoding(file.read(4))
            file.seek(len(bom))
            if document := self._document(file, encoding):
                yield document
                return
            file.seek(max(self.start, len(bom)))
            for line in self._lines(file, encoding):
                if record := _parsed(line):
                    yield record
                elif line.strip():
                    self.skipped += 1

    def _open(self) -> io.BufferedIOBase:
        if self.path.endswith(".gz"):
            import gzip

            return gzip.open(self.path, "rb")
        if self.path.endswith(".zst"):
            from hardwon.clients.compression import zstd

            return zstd.ZstdFile(native_path(self.path))
        return open(native_path(self.path), "rb")

    def _lines(self, file: io.BufferedIOBase, encoding: str) -> Iterator[str]:
        if encoding != "utf-8":
            # Only a copy that a person saved is in another encoding, and it is read whole each time.
            yield from self._rest(file, encoding).split("\n")
            return
        position = file.tell()
        while line := file.readline(_LONGEST_LINE):
            self.offset, position = position, position + len(line)
            yield line.decode(errors="replace")

    def _document(self, file: io.BufferedIOBase, encoding: str) -> Json:
        """Return the whole file as one record, if it opens as an indented document does."""
        start = file.tell()
        if file.read(64).decode(encoding, "ignore").lstrip().partition("\n")[0].strip() != "{":
            return {}
        file.seek(start)
        return _parsed(self._rest(file, encoding))

    def _rest(self, file: io.BufferedIOBase, encoding: str) -> str:
        if len(raw := file.read(_LARGEST_WHOLE + 1)) > _LARGEST_WHOLE:
            raise InvalidInput(f"{self.path} is over {_LARGEST_WHOLE:,} bytes, which only JSON Lines in UTF-8 may be.")
        return raw.decode(encoding, "replace")


class TranscriptReader:
    """Finds and reads one client's transcripts."""

    def __init__(
        self,
        locate: Callable[[str, Mapping[str, str]], tuple[str, list[str]]],
        recognises: Callable[[Json], bool],
        events: Callable[[Transcript], Iterator[Event]],
        database: str = "",
    ) -> None:
        self.locate = locate
        """Given the home folder and the environment, returns the client's folder and patterns for its transcripts."""
        self.recognises = recognises
        """Whether one of a file's first records shows that this client wrote it."""
        self.events = events
        self.database = database
        """The name of the client's database, if it keeps conversations in one. Such a file is known by its ending."""


def reader_of(client: str) -> TranscriptReader:
    reader: TranscriptReader = clients.load(client, "transcripts").READER
    return reader


def settled(events: Iterable[Event]) -> Iterator[Event]:
    """Keep only each turn's last stop, with the final answer. Readers give one for each thing that the agent says.

    What it said earlier becomes the `said` of the next step or of that stop. A subagent's brief is not the person's
    prompt, and is dropped. Its last words are not the answer, but its report.
    """
    stop: Event | None = None
    reports: dict[str, Event] = {}
    asked = ""
    for event in events:
        if event.agent:
            reports.pop(event.agent, None)
            if event.moment == "stop" and event.action:
                reports[event.agent] = event._replace(moment="pause", action="", report=event.action)
            elif event.moment == "step":
                stop = stop and stop._replace(time=event.time)
                yield event
            continue
        if stop and (event.moment == "prompt" or event.conversation != stop.conversation):
            yield stop
            stop = None
        if event.moment == "stop":
            stop = event._replace(said=_joined(stop, event.said, but=event.action))
        elif event.moment == "step":
            yield event._replace(said=_joined(stop, event.said))
            stop = stop and stop._replace(action="", said="", time=event.time)
        # Some clients write a prompt in two forms.
        elif event.moment != "prompt" or event.action != asked:
            yield event
        asked = event.action if event.moment == "prompt" else ""
    if stop:
        yield stop
    yield from reports.values()


def _joined(stop: Event | None, later: str, but: str = "") -> str:
    """Return what was said up to `stop` and after it. Some clients write a message twice."""
    said = stop.said if stop else ""
    for text in (stop.action if stop else "", later):
        if text != but and not said.endswith(text):
            said = f"{said}\n\n{text}".lstrip()
    return said


def tail(path: str, size: int, after: int = 0) -> tuple[int, bytes]:
    """Return at most the last `size` bytes beyond offset `after`, and where they begin."""
    with open(native_path(path), "rb") as file:
        end = file.seek(0, os.SEEK_END)
        start = file.seek(max(end - size, after if after <= end else 0))
        return start, file.read(end - start)


def root_among(paths: Iterable[str], is_root: Callable[[str], bool]) -> str:
    """Return the folder at or above one of `paths` that `is_root` accepts, or "". Some clients keep only a hash."""
    for path in paths:
        while path and not is_root(path):
            path = path[: max(path.rfind("/"), path.rfind("\\"), 0)]
        if path:
            return path
    return ""


def _parsed(text: str) -> Json:
    try:
        record = _DECODER.decode(text)
    except (ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) else {}
