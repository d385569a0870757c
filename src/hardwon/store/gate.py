"""The one gate through which text enters the store, the loop files, the spool and the logs."""

from typing import Any

from redact_secret import scan_and_redact

CUT = "\n[...]\n"


def clean(text: str, limit: int) -> str:
    """`text` repaired, redacted and clipped to `limit` characters. Cleaning it again changes nothing."""
    text = text.encode("utf-8", "replace").decode().replace("\0", "")
    return clip(scan_and_redact(text).text if text else text, limit)


def clean_json(value: Any, limit: int) -> Any:
    """The same for every text inside lists and objects."""
    if isinstance(value, str):
        return clean(value, limit)
    if isinstance(value, dict):
        return {clean(str(key), limit): clean_json(item, limit) for key, item in value.items()}
    return [clean_json(item, limit) for item in value] if isinstance(value, list | tuple) else value


def clip(text: str, limit: int) -> str:
    """Keeps both ends."""
    if len(text) <= limit:
        return text
    half = (limit - len(CUT)) // 2
    return text[:half] + CUT + text[-half:] if half > 0 else text[:limit]
