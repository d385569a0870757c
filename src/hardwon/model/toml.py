"""Reading TOML. Loading `tomllib` would add a sixth to each hook's cost, so plain lines are read without it."""

import json
from typing import Any


def loads(text: str) -> dict[str, Any]:
    """Raises ValueError as `tomllib` does."""
    try:
        return _plain_lines(text)
    except ValueError:
        import tomllib

        return tomllib.loads(text)


def _plain_lines(text: str) -> dict[str, Any]:
    """Only comments and `key = value` with a value that JSON and TOML read alike."""
    values: dict[str, Any] = {}
    for line in text.replace("\r\n", "\n").split("\n"):
        if not line.isprintable() or "\\" in line:
            raise ValueError(line)
        if line.strip()[:1] in ("", "#"):
            continue
        key, _, rest = map(str.strip, line.partition("="))
        value, end = json.JSONDecoder().raw_decode(rest)
        is_plain = all(isinstance(item, str | int) for item in (value if isinstance(value, list) else [value]))
        is_new_name = key.isascii() and key.isidentifier() and key not in values
        if not is_plain or not is_new_name or rest[end:].strip()[:1] not in ("", "#"):
            raise ValueError(line)
        values[key] = value
    return values
