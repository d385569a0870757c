"""Editing JSON with comments by splicing its text, so that every byte outside an edit stays as it was."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple, NoReturn

Keys = tuple[str | int, ...]

_BLANK = re.compile(r"(?:\s++|//[^\r\n]*+|/\*.*?\*/)*+", re.DOTALL)
_REST_OF_LINE = re.compile(r"(?:[ \t]++|//[^\r\n]*+|/\*.*?\*/)*+", re.DOTALL)
_SCALAR = re.compile(r'"(?:[^"\\\n]++|\\.)*+"|[\w+.-]++')
_FIRST_INDENT = re.compile(r'^([ \t]++)"', re.MULTILINE)
_DEEPEST = 200


class Member(NamedTuple):
    key: str | int
    start: int
    """Where its key begins; in a list, its value."""
    node: "Node"
    comma: int | None
    """Where the comma after it stands."""


class Node(NamedTuple):
    value: Any
    start: int
    end: int
    members: Sequence[Member] = ()

    def member(self, key: str | int) -> Member | None:
        """Return the member for a key. Of a repeated key it is the last, which is the one that clients read."""
        return next((member for member in reversed(self.members) if member.key == key), None)


def parse(text: str) -> Node:
    """Parse JSON that may have comments and trailing commas. Raises json.JSONDecodeError."""
    root = _node(text, _skip(text, 0), 0)
    if (rest := _skip(text, root.end)) < len(text):
        _fail("Unexpected text after the end", text, rest)
    return root


def is_blank(text: str) -> bool:
    """Whether there is nothing but white space and comments."""
    return _skip(text, 0) == len(text)


def put(text: str, keys: Keys, value: object, newline: str = "\n") -> str:
    """Replace or add one value in an object or list that exists. An index past the end appends."""
    parent = _find(text, keys[:-1])
    old = parent.member(keys[-1])
    sibling = old or next(reversed(parent.members), None)
    unit = found[1] if (found := _FIRST_INDENT.search(text)) else "  "
    outer = _indent(text, parent.start)
    if sibling and not _starts_line(text, sibling.start):
        lead, rendered = " ", json.dumps(value, ensure_ascii=False)
    else:
        lead = newline + (_indent(text, sibling.start) if sibling else outer + unit)
        rendered = json.dumps(value, ensure_ascii=False, indent=unit).replace("\n", lead)
    if old:
        return text[: old.node.start] + rendered + text[old.node.end :]
    if isinstance(parent.value, dict):
        rendered = f"{json.dumps(keys[-1], ensure_ascii=False)}: {rendered}"
    if not sibling:
        at = _past_comments(text, parent.start + 1)
        closing = "" if "\n" in text[at : parent.end] else newline + outer
        return text[:at] + lead + rendered + closing + text[at:]
    after = sibling.node.end if sibling.comma is None else sibling.comma + 1
    # A comment at the end of the sibling's line is about the sibling, and stays with it.
    at = after if lead == " " else _past_comments(text, after)
    if sibling.comma is None:
        return text[:after] + "," + text[after:at] + lead + rendered + text[at:]
    return text[:at] + lead + rendered + "," + text[at:]


def remove(text: str, keys: Keys) -> str:
    """Remove one value. Comments around the value stay."""
    parent = _find(text, keys[:-1])
    member = parent.member(keys[-1])
    if not member:
        raise KeyError(keys)
    before = next((other for other in reversed(parent.members) if other.start < member.start), None)
    head, tail = text[: member.start].rstrip(" \t"), text[member.node.end :]
    if member.comma is not None:
        tail = text[member.node.end : member.comma] + text[member.comma + 1 :]
    elif before and before.comma is not None:
        head = head[: before.comma] + head[before.comma + 1 :]
    if head.endswith("\n"):
        if tail.lstrip(" \t").startswith(("\r", "\n")):
            tail = tail.partition("\n")[2]
        else:
            head, tail = head + _indent(text, member.start), tail.lstrip(" \t")
    return head + tail


def _node(text: str, start: int, depth: int) -> Node:
    if depth > _DEEPEST:
        _fail(f"Nested more than {_DEEPEST} deep", text, start)
    if text.startswith(("{", "["), start):
        return _container(text, start, depth)
    if not (scalar := _SCALAR.match(text, start)):
        _fail("Expecting a value", text, start)
    try:
        return Node(json.loads(scalar[0]), start, scalar.end())
    except ValueError:
        _fail("Expecting a value", text, start)


def _container(text: str, start: int, depth: int) -> Node:
    closer = "}" if text[start] == "{" else "]"
    members: list[Member] = []
    at = _skip(text, start + 1)
    while not text.startswith(closer, at):
        begins, key = at, len(members)
        if closer == "}":
            if not text.startswith('"', at):
                _fail("Expecting a name in double quotes", text, at)
            name = _node(text, at, depth)
            if not text.startswith(":", colon := _skip(text, name.end)):
                _fail("Expecting ':'", text, colon)
            key, at = name.value, _skip(text, colon + 1)
        node = _node(text, at, depth + 1)
        at = _skip(text, node.end)
        if not text.startswith((",", closer), at):
            _fail(f"Expecting ',' or '{closer}'", text, at)
        comma = at if text[at] == "," else None
        members.append(Member(key, begins, node, comma))
        if comma is not None:
            at = _skip(text, comma + 1)
    values = {member.key: member.node.value for member in members}
    return Node(values if closer == "}" else list(values.values()), start, at + 1, members)


def _find(text: str, keys: Keys) -> Node:
    node = parse(text)
    for key in keys:
        if not (member := node.member(key)):
            raise KeyError(keys)
        node = member.node
    return node


def _skip(text: str, at: int) -> int:
    return blank.end() if (blank := _BLANK.match(text, at)) else at


def _past_comments(text: str, at: int) -> int:
    return rest.end() if (rest := _REST_OF_LINE.match(text, at)) else at


def _line_before(text: str, at: int) -> str:
    return text[text.rfind("\n", 0, at) + 1 : at]


def _starts_line(text: str, at: int) -> bool:
    return not _line_before(text, at).strip()


def _indent(text: str, at: int) -> str:
    line = _line_before(text, at)
    return line[: len(line) - len(line.lstrip(" \t"))]


def _fail(message: str, text: str, at: int) -> NoReturn:
    raise json.JSONDecodeError(message, text, at)
