"""The one gate through which text enters the store, the loop files, the spool and the logs: repair, redact, clip."""

from collections.abc import Callable
from typing import Any

from hardwon.model.text import well_formed
from hardwon.parsing.secrets import MARK, is_secret_field
from hardwon.parsing.terminal import strip_escapes
from hardwon.store.redaction import redact, redact_strictly

CUT = "\n[...]\n"
DROPPED = "[dropped: could not be checked for secrets]"

_MARGIN = 16_000
"""Longer than any secret. Of a huge text, only this much beyond what is kept has to be read."""
_ROUNDS = 4
_DEEPEST = 100


def clean(text: str, limit: int, hidden: list[str] | None = None) -> str:
    """Return `text` repaired, redacted and clipped to `limit` characters. Cleaning it again changes nothing.

    The secrets that were found are added to `hidden`.
    """
    if not text:
        return ""
    try:
        text = _without_middle(repair(text), limit, hidden)
        # A cut or a mark can make what is left look like a secret, so go on until nothing changes.
        for _ in range(_ROUNDS):
            text, before = clip(redact(text, hidden), limit), text
            if text == before:
                return text
    except Exception:
        # Whatever went wrong, unchecked text must not pass and the caller's write must not fail.
        pass
    return DROPPED[:limit]


def clean_json(value: Any, limit: int) -> Any:
    """The same for every text inside lists and objects, and for what stands under a name such as `password`."""
    return _clean_json(value, limit, "", 0)


def strict(text: str, hidden: list[str] | None = None) -> str:
    """Return stored text fit to be repeated or to leave the machine: whatever could be a secret is replaced."""
    return redact_strictly(text, [] if hidden is None else hidden)


def each_text(value: Any, change: Callable[[str], str]) -> Any:
    """Return a JSON value with every text inside its lists and objects changed."""
    if isinstance(value, dict):
        return {key: each_text(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [each_text(item, change) for item in value]
    return change(value) if isinstance(value, str) else value


def repair(text: str) -> str:
    """Text that any database, file and terminal can take: no lone surrogates, escape sequences or control codes."""
    return strip_escapes(well_formed(text))


def clip(text: str, limit: int) -> str:
    """Keeps both ends."""
    if len(text) <= limit:
        return text
    half = (limit - len(CUT)) // 2
    return text[:half] + CUT + text[-half:] if half > 0 else text[:limit]


def _without_middle(text: str, limit: int, hidden: list[str] | None) -> str:
    """Each end is redacted with a margin that is then dropped, and with it any secret that the cut went through."""
    reach = limit + _MARGIN
    if len(text) <= 2 * reach:
        return text
    return redact(text[:reach], hidden)[:-_MARGIN] + CUT + redact(text[-reach:], hidden)[_MARGIN:]


def _clean_json(value: Any, limit: int, name: str, depth: int) -> Any:
    if depth > _DEEPEST:
        return DROPPED
    if isinstance(value, dict):
        return {clean(str(key), limit): _clean_json(item, limit, str(key), depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_clean_json(item, limit, name, depth + 1) for item in value]
    if isinstance(value, str | int) and is_secret_field(repair(name), repair(str(value))):
        return MARK
    return clean(value, limit) if isinstance(value, str) else value
