"""Shared lessons as JSON, for files and for the server alike. All that is read is checked and passes the gate."""

import json
import re
from collections.abc import Collection
from typing import Any, NamedTuple, TypeVar, get_args

from hardwon import kinds
from hardwon.exchange.sync.shared import TRAVELLING, Shared, name_of, portable
from hardwon.model import clock, limits
from hardwon.model.errors import InvalidInput
from hardwon.model.lessons import Entry, Origin
from hardwon.model.records import Json
from hardwon.store import gate

T = TypeVar("T")

FORMAT = 1
_LARGEST_NUMBER = 2**62
_LARGEST_COUNT = 1_000_000
_LAST_TIME = 32_503_680_000_000  # the year 3000
_WORDS = ("text", "reason", "trigger", "wrong", "quote", "category", "source", "command", "message")
_CONTENT: dict[str, type] = dict.fromkeys(_WORDS, str) | {"metadata": dict, "needs": list}
_TYPE_NAMES: dict[type, str] = {str: "text", int: "a whole number", bool: "true or false", list: "a list"}


class Request(NamedTuple):
    """A laptop sends what is new in its journal, and asks for what is new in the server's."""

    project: str
    """Its name; "" for the global lessons."""
    remote: str
    since: int
    lessons: list[Shared]


class Reply(NamedTuple):
    journal: int
    """Changes if another store answers at this address, or takes the request to mean another project."""
    position: int
    """Where to go on from. It is lower than what was asked for if the store went back to a backup."""
    more: bool
    may_write: bool
    lessons: list[Shared]


def dump(message: Request | Reply) -> Json:
    return {"format": FORMAT} | message._asdict() | {"lessons": [dump_lesson(item) for item in message.lessons]}


def dump_lesson(item: Shared) -> Json:
    if item.forgotten:
        return {"name": item.name, "forgotten": clock.iso(item.forgotten)}
    return {"kind": item.kind, "key": item.key, "evidence": [_dump_entry(entry) for entry in item.entries]}


def read_request(raw: bytes) -> Request:
    data = read_document(raw)
    lessons = [read_lesson(item) for item in _field(data, "lessons", list)]
    return Request(_text(data, "project"), _text(data, "remote"), _number(data, "since"), lessons)


def read_reply(raw: bytes) -> Reply:
    data = read_document(raw)
    lessons = [read_lesson(item) for item in _field(data, "lessons", list)]
    flags = _field(data, "more", bool), _field(data, "may_write", bool)
    return Reply(_number(data, "journal"), _number(data, "position"), *flags, lessons)


def read_document(raw: bytes | str) -> Json:
    try:
        data: Json = json.loads(raw, parse_constant=str)
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"not valid JSON: {error}") from None
    if (found := _number(data, "format")) != FORMAT:
        raise InvalidInput(f"format must be {FORMAT}, not {found}. Use the same version of hardwon on both sides.")
    return data


def read_lesson(data: Any) -> Shared:
    if _field(data, "forgotten", str):
        return Shared(_id(data, "name"), forgotten=_time(data, "forgotten"))
    kind = _choice(data, "kind", [kind for kind in kinds.names() if kind != "dead_end"])
    if not (key := _text(data, "key", limits.PROSE)).strip():
        raise InvalidInput("key must not be empty")
    entries = (_read_entry(entry) for entry in _field(data, "evidence", list) if _text(entry, "kind") in TRAVELLING)
    return Shared(name_of(kind, key), kind, key, tuple(entries))


def _dump_entry(entry: Entry) -> Json:
    fields = entry._asdict() | {"time": clock.iso(entry.time)}
    order = ("time", "kind", "content", "value", "note", "author", "origin", "trace", "id")
    return {name: fields[name] for name in order if fields[name]}


def _read_entry(data: Json) -> Entry:
    kind, content = _choice(data, "kind", TRAVELLING), _field(data, "content", dict)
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
        origin=_choice(data, "origin", get_args(Origin)),
    )
    return portable(entry)


def _field(data: Any, name: str, kind: type[T]) -> T:
    """One that is left out is empty."""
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


def _choice(data: Json, name: str, choices: Collection[str]) -> Any:
    if (value := _field(data, name, str)) not in choices:
        raise InvalidInput(f"{name} must be one of {', '.join(choices)}")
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
