"""The YAML at the top of a loop. A value is changed where it stands, so that all else stays as the person wrote it."""

import json
import re
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

from hardwon.model import clock
from hardwon.model.errors import InvalidInput

STATUSES = ("IN_PROGRESS", "BLOCKED", "COMPLETED", "FAILED")
OPEN = STATUSES[:2]

_KEYS = ("session_id", "status", "current_step", "self_heal_strategy", "last_updated")
_LARGEST = 100_000


class NotUnderstood(InvalidInput):
    """A loop's text that is not in the format."""

    def __init__(self, source: str, line: int, problem: str) -> None:
        super().__init__(f"{source}, line {line}: {problem}. It was left as it is: fix that line and try again.")


class State(NamedTuple):
    session_id: str
    status: str
    current_step: int
    strategy: str
    updated: int | None


class _Field(NamedTuple):
    value: str
    line: int
    key_start: int
    start: int
    end: int


def split(text: str, source: str) -> tuple[str, str]:
    """The front matter up to its closing `---`, and the rest."""
    opening = re.match(r"\s*---[ \t]*\n", text)
    if "\r" in text and "\n" not in text:
        raise NotUnderstood(source, 1, "the lines end in CR alone, and must end in LF or CRLF")
    if not opening:
        raise NotUnderstood(source, 1, "a loop starts with a line of `---`, then its front matter")
    closing = re.compile(r"(?m)^---[ \t]*$|^# Objective[ \t]*$").search(text, opening.end(), _LARGEST)
    if not closing or closing[0].startswith("#"):
        line = text.count("\n", 0, closing.start()) + 1 if closing else 1
        raise NotUnderstood(source, line, "the front matter is not closed by a line of `---`")
    return text[: closing.start()], text[closing.start() :]


def new(session_id: str, time: int) -> str:
    return (
        f"---\nsession_id: {scalar(session_id)}\nstatus: IN_PROGRESS\ncurrent_step: 0\nlast_updated: {_stamp(time)}\n"
    )


def scalar(text: str) -> str:
    """`text` as one line of YAML that every parser reads as a string."""
    reserved = text.lower() in ("true", "false", "null", "yes", "no", "on", "off", "y", "n")
    if re.fullmatch(r"[A-Za-z][A-Za-z0-9 _.,/()-]*(?<! )", text) and not reserved:
        return text
    unprintable = "[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]"
    return re.sub(unprintable, lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))


def quick_status(front: str) -> str:
    """Read the status without a YAML parser, which a hook cannot afford to load."""
    found = re.search(r"""(?m)^["']?status["']? *:\s*["']?([\w -]*)""", front)
    return _status(found[1] if found else "")


def read(front: str, source: str) -> State:
    fields = _fields(front, source)
    session_id, status, step, strategy, updated = (fields[key].value if key in fields else "" for key in _KEYS)
    if not session_id.strip():
        raise NotUnderstood(source, 1, "the front matter has no session_id")
    if _status(status) not in STATUSES:
        raise NotUnderstood(source, fields["status"].line, f"status must be one of {', '.join(STATUSES)}")
    if not re.fullmatch("[0-9]{0,8}", step):
        raise NotUnderstood(source, fields["current_step"].line, "current_step must be a whole number, such as 12")
    try:
        time = clock.parse(updated)
    except ValueError:
        time = None
    return State(session_id, _status(status), int(step or 0), strategy, time)


def changed(front: str, source: str, state: State) -> str:
    updated = state.updated or clock.now()
    values = {
        "status": state.status,
        "current_step": str(state.current_step),
        "self_heal_strategy": scalar(state.strategy) if state.strategy else None,
        "last_updated": _stamp(updated),
    }
    fields = _fields(front, source)
    for key in sorted(values.keys() & fields.keys(), key=lambda key: -fields[key].start):
        field, value = fields[key], values[key]
        if value is None:
            front = front[: field.key_start] + front[field.end :].lstrip(" ").removeprefix("\n")
        else:
            front = f"{front[: field.start]} {value}{front[field.end :]}"
    front += "".join(f"{key}: {value}\n" for key, value in values.items() if value and key not in fields)
    # YAML has forms, such as anchors and `{…}`, that a change in place would break.
    with suppress(NotUnderstood):
        if read(front, source) == state._replace(updated=updated):
            return front
    raise NotUnderstood(source, 2, "the front matter must be plain lines of `key: value` to be updated")


def _stamp(time: int) -> str:
    return f"'{clock.iso(time)}'"


def _status(text: str) -> str:
    return re.sub("[ -]", "_", text.strip().upper()) or "IN_PROGRESS"


@lru_cache(maxsize=8)
def _fields(front: str, source: str) -> dict[str, _Field]:
    """Our own keys, each as the text that was typed: `007` and a bare date are not converted."""
    fields = {}
    for key, node in _pairs(front, source):
        name, line = key.value, key.start_mark.line + 1
        if name not in _KEYS:
            continue
        if name in fields:
            raise NotUnderstood(source, line, f"{name} is given twice")
        if key.start_mark.column or not isinstance(node.value, str) or node.start_mark.index < key.end_mark.index:
            raise NotUnderstood(source, line, f"write `{name}: value` at the start of a line, with one plain value")
        start = front.index(":", key.end_mark.index) + 1
        end = len(front[: node.end_mark.index].rstrip()) if node.value or node.style else start
        fields[name] = _Field(node.value, line, key.start_mark.index, start, end)
    return fields


def _pairs(front: str, source: str) -> list[tuple[Any, Any]]:
    from ruamel.yaml import YAML, MappingNode
    from ruamel.yaml.error import MarkedYAMLError
    from ruamel.yaml.reader import ReaderError

    try:
        root = YAML(typ="base", pure=True).compose(front)
    except MarkedYAMLError as error:
        first, last = ((mark or error.problem_mark).line + 1 for mark in (error.context_mark, error.problem_mark))
        # An unclosed quote or bracket is noticed only further down; the mistake is where it opened.
        line = last if "block" in (error.context or "") else first
        raise NotUnderstood(source, line, f"the front matter is not valid YAML ({error.problem})") from None
    except ReaderError as error:
        line = front.count("\n", 0, error.position) + 1
        raise NotUnderstood(source, line, "the front matter holds a control character") from None
    except (RecursionError, ValueError, OverflowError):
        raise NotUnderstood(source, 1, "the front matter is not valid YAML") from None
    if not isinstance(root, MappingNode):
        raise NotUnderstood(source, 2, "the front matter must be lines of `key: value`, session_id among them")
    return list(root.value)
