"""Shared lessons as JSON, for files and for the server alike. All that is read is checked and redacted.

What is malformed is refused. What is well formed but unknown comes from a newer version, and is skipped and counted.
"""

import json
import re
from typing import Any, NamedTuple, TypeVar

from hardwon import kinds
from hardwon.exchange.sync.shared import ORIGIN_FORMATS, TRAVELLING, Shared, name_of, newest_format, portable
from hardwon.model import clock, limits
from hardwon.model.errors import InvalidInput
from hardwon.model.lessons import Entry
from hardwon.model.records import Json
from hardwon.store import gate

T = TypeVar("T")

FORMAT = 1
"""Of every request and reply, since hardwon 0.1 refuses any other. Peers state what they know in `reads`."""
_MOST_FORMATS = 255
_LARGEST_NUMBER = 2**62
_LARGEST_COUNT = 1_000_000
_LAST_TIME = 32_503_680_000_000  # the year 3000
_WORDS = ("text", "reason", "trigger", "wrong", "quote", "category", "source", "command", "message")
_CONTENT: dict[str, type] = dict.fromkeys(_WORDS, str) | {"metadata": dict, "needs": list}
_LESSON_FIELDS = ("format", "kind", "key", "evidence")
_ENTRY_FIELDS = ("time", "kind", "content", "value", "note", "author", "origin", "trace", "id")
_TYPE_NAMES: dict[type, str] = {str: "text", int: "a whole number", bool: "true or false", list: "a list"}


class Request(NamedTuple):
    """A laptop sends what is new in its journal, and asks for what is new in the server's."""

    project: str
    """Its name; "" for the global lessons."""
    remote: str
    since: int
    lessons: list[Shared]
    reads: int
    """The newest format that the laptop knows."""


class Reply(NamedTuple):
    journal: int
    """Changes if another store answers at this address, or takes the request to mean another project."""
    position: int
    """Where to go on from. It is lower than what was asked for if the store went back to a backup."""
    more: bool
    may_write: bool
    lessons: list[Shared]
    reads: int
    """The newest format that the server knows."""
    left_out: int
    """How many entries of this page are too new for the laptop."""
    skipped: int
    """How many entries of the request were too new for the server."""


def dump(message: Request | Reply) -> Json:
    return {"format": FORMAT} | message._asdict() | {"lessons": [dump_lesson(item) for item in message.lessons]}


def dump_lesson(item: Shared) -> Json:
    if item.forgotten:
        return {"name": item.name, "forgotten": clock.iso(item.forgotten)}
    return {"kind": item.kind, "key": item.key, "evidence": [_dump_entry(entry) for entry in item.entries]}


def read_request(raw: bytes) -> Request:
    data = _read_message(raw)
    lessons = [read_lesson(item) for item in _field(data, "lessons", list)]
    return Request(_text(data, "project"), _text(data, "remote"), _number(data, "since"), lessons, _reads(data))


def read_reply(raw: bytes) -> Reply:
    data = _read_message(raw)
    lessons = [read_lesson(item) for item in _field(data, "lessons", list)]
    flags = _field(data, "more", bool), _field(data, "may_write", bool)
    counts = _number(data, "left_out", _LARGEST_COUNT), _number(data, "skipped", _LARGEST_COUNT)
    return Reply(_number(data, "journal"), _number(data, "position"), *flags, lessons, _reads(data), *counts)


def read_file(text: str) -> Shared:
    data = _read_json(text)
    if (found := _number(data, "format")) > newest_format():
        evidence = data.get("evidence")
        return Shared("", skipped=len(evidence) if isinstance(evidence, list) and evidence else 1)
    if not found:
        raise InvalidInput("format must be 1 or more")
    return read_lesson(data)


def read_lesson(data: Any) -> Shared:
    if _field(data, "forgotten", str):
        return Shared(_id(data, "name"), forgotten=_time(data, "forgotten"))
    if (kind := _name(data, "kind")) not in kinds.names(lambda kind: kind.can_be_shared):
        return Shared("", skipped=len(_field(data, "evidence", list)) or 1)
    if not (key := _text(data, "key", limits.PROSE)).strip():
        raise InvalidInput("key must not be empty")
    evidence = _field(data, "evidence", list)
    known = [one for one in evidence if _text(one, "kind") in TRAVELLING and _name(one, "origin") in ORIGIN_FORMATS]
    entries = tuple(map(_read_entry, known))
    unknown = data.keys() - set(_LESSON_FIELDS) | {name for one in known for name in one if name not in _ENTRY_FIELDS}
    unknown |= {name for entry in entries for name in entry.content or ()} - _content_keys()
    return Shared(name_of(kind, key), kind, key, entries, 0, len(evidence) - len(known), len(unknown))


def _read_json(raw: bytes | str) -> Any:
    try:
        return json.loads(raw, parse_constant=str)
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"not valid JSON: {error}") from None


def _read_message(raw: bytes) -> Json:
    data: Json = _read_json(raw)
    if (found := _number(data, "format")) != FORMAT:
        raise InvalidInput(f"format must be {FORMAT}, not {found}. Use the same version of hardwon on both sides.")
    return data


def _reads(data: Json) -> int:
    """Return the newest format that the sender knows. hardwon 0.1 does not say."""
    return _number(data, "reads", _MOST_FORMATS) or 1


def _content_keys() -> set[str]:
    details = (getattr(kind.blank, "_fields", ()) for kind in kinds.ALL)
    return set(_CONTENT).union(kinds.Annotations._fields, *details)


def _dump_entry(entry: Entry) -> Json:
    fields = entry._asdict() | {"time": clock.iso(entry.time)}
    return {name: fields[name] for name in _ENTRY_FIELDS if fields[name]}


def _read_entry(data: Json) -> Entry:
    kind, content = data["kind"], _field(data, "content", dict)
    for name, wanted in _CONTENT.items():
        _field(content, name, wanted)
    entry = Entry(
        kind,
        value=_number(data, "value", 100 if kind in ("rated", "outcome") else _LARGEST_COUNT),
        trace=_text(data, "trace"),
        note=_text(data, "note", limits.PROSE),
        content=gate.clean_json(content, limits.PROSE),
        id=_id(data, "id"),
        time=_time(data, "time"),
        author=_text(data, "author"),
        origin=data["origin"],
    )
    return portable(entry)


def _field(data: Any, name: str, kind: type[T]) -> T:
    """Return a field of the given type. One that is left out is empty."""
    if not isinstance(data, dict):
        raise InvalidInput(f"expected an object that holds {name}")
    value: T = data.get(name, kind())
    if type(value) is not kind:
        raise InvalidInput(f"{name} must be {_TYPE_NAMES.get(kind, 'an object')}")
    return value


def _text(data: Json, name: str, limit: int = limits.NAME) -> str:
    return gate.clean(_field(data, name, str), limit)


def _number(data: Json, name: str, most: int = _LARGEST_NUMBER) -> int:
    if not 0 <= (value := _field(data, name, int)) <= most:
        raise InvalidInput(f"{name} must be from 0 to {most:,}")
    return value


def _name(data: Json, name: str) -> str:
    if not (value := _field(data, name, str)):
        raise InvalidInput(f"{name} must not be empty")
    return value


def _id(data: Json, name: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9_-]{1,100}", value := _field(data, name, str)):
        raise InvalidInput(f"{name} must be an id of letters and digits")
    return value


def _time(data: Json, name: str) -> int:
    try:
        if 0 < (time := clock.parse(_field(data, name, str))) < _LAST_TIME:
            return time
    except (ValueError, OverflowError):
        pass
    raise InvalidInput(f"{name} must be a time such as 2026-03-02T09:15:00.000Z")
