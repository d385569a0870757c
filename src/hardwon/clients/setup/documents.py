"""A client's settings file as data that can be edited in place, whether it is JSON or TOML."""

import copy
import json
import tomllib
from contextlib import suppress
from functools import reduce
from typing import Any, Literal

import tomlkit
from tomlkit.exceptions import TOMLKitError

from hardwon.clients.setup import jsonc
from hardwon.clients.setup.jsonc import Keys
from hardwon.model.errors import InvalidInput
from hardwon.model.files import TextFile
from hardwon.model.records import Json

Form = Literal["comments", "byte order mark", "UTF-16"]
"""A way of saving a file for which some client skips it without a word."""


class Document:
    """A settings file being edited. Each edit is read back and checked, so a slip cannot reach the user's file."""

    def __init__(self, path: str, saved: TextFile) -> None:
        self.path = path
        self.saved = saved
        self.newline = saved.newline
        self.text = saved.text
        self.data = self._parse(self.text)

    def get(self, keys: Keys) -> Any:
        """Return the value at `keys`, or None if there is none."""
        return _at(self.data, keys)

    def require(self, keys: Keys, kind: type) -> Any:
        """Return the value at `keys`, which may be missing but not of another kind."""
        value = self.get(keys)
        if value is not None and not isinstance(value, kind):
            wanted = "a list" if kind is list else "an object"
            raise InvalidInput(f"{self.path}: `{'.'.join(map(str, keys))}` should be {wanted}.")
        return value

    def require_none_of(self, forms: tuple[Form, ...]) -> None:
        """Raise InvalidInput if the file is saved in one of these forms."""
        skips = "the client skips a file that"
        if "UTF-16" in forms and self.saved.encoding != "utf-8":
            raise InvalidInput(f"{self.path}: {skips} is in {self.saved.encoding[:6].upper()}. Save it as UTF-8.")
        if "byte order mark" in forms and self.saved.bom:
            raise InvalidInput(f"{self.path}: {skips} has a byte order mark. Save it as UTF-8 without one (no BOM).")
        if "comments" in forms and self.text.strip():
            try:
                json.loads(self.text)
            except json.JSONDecodeError as error:
                where = f"{self.path}, line {error.lineno}"
                raise InvalidInput(f"{where}: {skips} has a comment or a trailing comma.") from None

    def put(self, keys: Keys, value: object) -> None:
        """Set a value, adding the objects and lists that lead to it. The index after a list's end appends."""
        if self.get(keys) == value:
            return
        if self.require(keys[:-1], list if isinstance(keys[-1], int) else dict) is None:
            self.put(keys[:-1], [value] if isinstance(keys[-1], int) else {keys[-1]: value})
            return
        expected = copy.deepcopy(self.data)
        parent = _at(expected, keys[:-1])
        if keys[-1] == len(parent):
            parent.append(value)
        else:
            parent[keys[-1]] = value
        self._accept(self._with(keys, value), expected)

    def remove(self, keys: Keys) -> None:
        if self.get(keys) is not None:
            expected = copy.deepcopy(self.data)
            del _at(expected, keys[:-1])[keys[-1]]
            self._accept(self._without(keys), expected)

    def prune(self, keys: Keys, original: "Document") -> None:
        """Remove the containers on the way to `keys` that are now empty, unless `original` had them."""
        while keys and not self.get(keys) and original.get(keys) is None:
            self.remove(keys)
            keys = keys[:-1]

    def says_the_same(self, other: "Document") -> bool:
        """Whether values and comments are alike, white space aside."""
        return self.data == other.data and self._substance() == other._substance()

    def _substance(self) -> str:
        return "".join(self.text.split())

    def _accept(self, text: str, expected: Json) -> None:
        data = self._parse(text)
        # In TOML a table that was only implied goes with its last member.
        if any(data.get(key, {}) != expected.get(key, {}) for key in data | expected):
            raise InvalidInput(f"{self.path} is laid out in a way that hardwon cannot edit safely.")
        self.text, self.data = text, data

    def _parse(self, text: str) -> Json:
        return {}

    def _with(self, keys: Keys, value: object) -> str:
        raise NotImplementedError

    def _without(self, keys: Keys) -> str:
        raise NotImplementedError


class JsonDocument(Document):
    def _parse(self, text: str) -> Json:
        try:
            data = jsonc.parse(self._with_root(text)).value
        except json.JSONDecodeError as error:
            raise InvalidInput(f"{self.path}, line {error.lineno}: not valid JSON ({error.msg}).") from None
        if not isinstance(data, dict):
            raise InvalidInput(f"{self.path} should hold one JSON object.")
        return data

    def _with(self, keys: Keys, value: object) -> str:
        return jsonc.put(self._with_root(self.text), keys, value, self.newline)

    def _without(self, keys: Keys) -> str:
        return jsonc.remove(self.text, keys)

    def _substance(self) -> str:
        return "".join(self._with_root(self.text).split())

    def _with_root(self, text: str) -> str:
        if not jsonc.is_blank(text):
            return text
        return (text.rstrip() + self.newline).lstrip() + "{}" + self.newline


class TomlDocument(Document):
    """A TOML file. Keys and tables are edited as lines, since tomlkit would part a table from its comment."""

    def _parse(self, text: str) -> Json:
        try:
            return tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise InvalidInput(f"{self.path} is not valid TOML: {error}.") from None

    def _with(self, keys: Keys, value: object) -> str:
        if isinstance(value, dict) and self.get(keys) is None:
            table = tomlkit.dumps(reduce(lambda inner, key: {key: inner}, reversed(keys), value))
            gap = "\n" if self.text.endswith("\n") else "\n\n" if self.text else ""
            text = self.text + (gap + table).replace("\n", self.newline)
            with suppress(InvalidInput):  # an inline table cannot be extended in this way
                self._parse(text)
                return text
        elif len(keys) == 1 and self.get(keys) is None and not self.text.startswith("#:schema"):
            return tomlkit.dumps({str(keys[0]): value}).replace("\n", self.newline) + self.text
        return self._edited(keys, value)

    def _without(self, keys: Keys) -> str:
        name = ".".join(map(str, keys))
        kept: list[str] = []
        inside = False
        for line in self.text.splitlines(keepends=True):
            if line.lstrip().startswith("["):
                inside = line.lstrip().startswith((f"[{name}]", f"[{name}."))
                if inside and kept and not kept[-1].strip():
                    kept.pop()
            if not inside or line.lstrip()[:1] in ("", "#"):
                kept.append(line)
        text = "".join(kept)
        return text if text != self.text else self._edited(keys, None)

    def _edited(self, keys: Keys, value: object) -> str:
        # tomlkit ends the lines that it adds with LF, whatever the file has.
        all_crlf = 0 < self.text.count("\r\n") == self.text.count("\n")
        try:
            document = tomlkit.parse(self.text.replace("\r\n", "\n") if all_crlf else self.text)
            if value is None:
                del _at(document, keys[:-1])[keys[-1]]
            else:
                _at(document, keys[:-1])[keys[-1]] = value
            text = tomlkit.dumps(document)
        except (TOMLKitError, ValueError) as error:
            raise InvalidInput(f"{self.path} cannot be edited safely: {error}.") from None
        return text.replace("\n", "\r\n") if all_crlf else text


def document_for(path: str, saved: TextFile) -> Document:
    """Parse a file as JSON, TOML or plain text, by its name. Raises InvalidInput for a file that cannot be parsed."""
    if path.endswith((".json", ".jsonc")):
        return JsonDocument(path, saved)
    return TomlDocument(path, saved) if path.endswith(".toml") else Document(path, saved)


def _at(value: Any, keys: Keys) -> Any:
    for key in keys:
        if isinstance(value, list) and isinstance(key, int):
            value = value[key] if key < len(value) else None
        else:
            value = value.get(key) if isinstance(value, dict) else None
    return value
