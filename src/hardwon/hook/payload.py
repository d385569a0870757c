"""Reading a hook's payload in a time that hardly depends on its size."""

import json
import re
from typing import Any, BinaryIO

from hardwon.model.errors import InvalidInput
from hardwon.model.files import sniff_encoding
from hardwon.model.records import Json
from hardwon.store import gate

LARGEST_BYTES = 32 * 1024 * 1024
_LONGEST_TEXT = 500_000
_WINDOW = 64 * 1024
_MOST_MEMBERS = 1_000
_DECODER = json.JSONDecoder(strict=False)
_BRACKETS = bytes.maketrans(b"[]{}", b"()()")
_NO_STRUCTURE = bytes(byte for byte in range(256) if byte not in b'"[]{}')


def read_payload(stdin: BinaryIO, already_read: bytes = b"") -> Json:
    """Return the payload, with only the ends of a huge text and the start of a huge list or object."""
    raw = already_read + stdin.read(LARGEST_BYTES + 1)
    if len(raw) > LARGEST_BYTES:
        # Read to the end, or the client's write would fail.
        while stdin.read(1024 * 1024):
            pass
        raise InvalidInput(f"A payload of more than {LARGEST_BYTES // 2**20} MB was skipped.")
    encoding, bom = sniff_encoding(raw[:4])
    text = raw[len(bom) :].decode(encoding, "replace")
    try:
        payload = _DECODER.decode(text) if len(text) <= _LONGEST_TEXT else _abridged(text, 0, outermost=True)[0]
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"The payload is not JSON: {error}") from error
    if not isinstance(payload, dict):
        raise InvalidInput("The payload is not a JSON object.")
    return payload


def _abridged(text: str, start: int, *, outermost: bool = False) -> tuple[Any, int]:
    """Return the value that comes next, and where it ends."""
    start = _past_separators(text, start)
    if not text.startswith(("[", "{"), start):
        value, end = _DECODER.raw_decode(text, start)
        return gate.clip(value, _LONGEST_TEXT) if isinstance(value, str) else value, end
    try:
        value, length = _DECODER.raw_decode(text[start : start + _WINDOW])
        return value, start + length
    except ValueError:  # it does not fit in the window, so it is read member by member
        is_object = text[start] == "{"
    members: list[tuple[str, Any]] = []
    position = _past_separators(text, start + 1)
    while not text.startswith(("]", "}"), position):
        is_long_list = not is_object and position - start > _LONGEST_TEXT
        if is_long_list or (len(members) == _MOST_MEMBERS and not (outermost and is_object)):
            position = _closing_bracket(text, position)
            break
        name, position = _abridged(text, position) if is_object else ("", position)
        value, position = _abridged(text, position)
        members.append((str(name), value))
        position = _past_separators(text, position)
    return dict(members) if is_object else [value for _, value in members], position + 1


def _past_separators(text: str, position: int) -> int:
    found = re.compile(r"[^\s,:]").search(text, position)
    return found.start() if found else len(text)


def _closing_bracket(text: str, start: int) -> int:
    """Return where the list or object that is open at `start` closes. Counts brackets a window at a time."""
    depth, in_string = 1, False
    while window := text[start : start + _WINDOW].encode("ascii", "replace"):
        if b"\\" in window:
            # With escapes blanked out, each quote opens or closes a string.
            window = window.replace(b"\\\\", b"  ").replace(b'\\"', b"  ")
        offset, start = start, start + len(window) + window.endswith(b"\\")
        pieces = window.translate(_BRACKETS, _NO_STRUCTURE).replace(b'""', b"").split(b'"')
        unmatched = b"".join(pieces[in_string::2])
        while b"()" in unmatched:
            unmatched = unmatched.replace(b"()", b"")
        if unmatched.count(b")") < depth:
            depth += unmatched.count(b"(") - unmatched.count(b")")
            in_string ^= len(pieces) % 2 == 0
            continue
        for mark in re.finditer(rb'["\[\]{}]', window):
            in_string ^= mark[0] == b'"'
            depth += 0 if in_string else (mark[0] in b"[{") - (mark[0] in b"]}")
            if not depth:
                return offset + mark.start()
    raise ValueError("a list or an object is not closed")
