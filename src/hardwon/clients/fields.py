"""Reading JSON that another program wrote, in which any field may be missing or of another type."""

import json
from typing import Any

from hardwon.model import clock
from hardwon.model.records import Json

_LATEST = 2**45


def text(record: Json, *names: str) -> str:
    """Return the first of these fields that holds some text."""
    return next((value for name in names if isinstance(value := record.get(name), str) and value), "")


def number(record: Json, *names: str) -> int | None:
    return next((value for name in names if type(value := record.get(name)) is int and abs(value) < 2**63), None)


def record(value: Any) -> Json:
    """Return an object, which clients also send as a JSON string; empty for anything else."""
    if isinstance(value, str) and value.startswith("{"):
        try:
            value = json.loads(value, strict=False)
        except (ValueError, RecursionError):
            return {}
    return value if isinstance(value, dict) else {}


def records(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def texts(value: Any) -> list[str]:
    return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []


def content(value: Any) -> str:
    """Return the text of a message: a string, or blocks that each have a `text`."""
    if isinstance(value, str):
        return value
    return "\n".join(filter(None, (text(block, "text") for block in records(value))))


def folder(path: str) -> str:
    """Return the folder that an editor names by a `file:` URI or by its path, which on Windows is `/c:/Users`."""
    if path.startswith("file:") or path[2:5].upper() == "%3A":
        from urllib.parse import unquote, urlsplit

        uri = urlsplit(path)
        path = unquote(uri.path if uri.netloc in ("", "localhost") else f"//{uri.netloc}{uri.path}")
    if path[:1] == "/" and path[1:2].isalpha() and path[2:4] in (":", ":/", ":\\"):
        return f"{path[1].upper()}:{path[3:] or '/'}".replace("/", "\\")
    return path


def time(value: Any) -> int:
    """Read a time from milliseconds or ISO 8601; 0 for anything else."""
    try:
        moment = clock.parse(value) if isinstance(value, str) else int(value)
    except (ValueError, TypeError, OverflowError):
        return 0
    return moment if 0 < moment < _LATEST else 0
