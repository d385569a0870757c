"""The one gate through which text enters the store, the loop files, the spool and the logs: repair, redact, clip."""

from typing import Any

from hardwon.model.text import well_formed
from hardwon.parsing.terminal import strip_escapes
from hardwon.store.redaction import MARK, is_secret_field, redact

CUT = "\n[...]\n"
DROPPED = "[dropped: could not be checked for secrets]"

_MARGIN = 16_000
"""Longer than any secret. Of a huge text, only this much beyond what is kept has to be read."""
_ROUNDS = 4
_DEEPEST = 100


def clean(text: str, limit: int) -> str:
    """`text` repaired, redacted and clipped to `limit` characters. Cleaning it again changes nothing."""
    if not text:
        return ""
    try:
        text = _without_middle(repair(text), limit)
        # A cut or a mark can make what is left look like a secret, so go on until nothing changes.
        for _ in range(_ROUNDS):
            text, before = clip(redact(text), limit), text
            if text == before:
                return text
    except Exception:
        # Whatever went wrong, unchecked text must not pass and the caller's write must not fail.
        pass
    return DROPPED[:limit]


def clean_json(value: Any, limit: int) -> Any:
    """The same for every text inside lists and objects, and for what stands under a name such as `password`."""
    return _clean_json(value, limit, "", 0)


def repair(text: str) -> str:
    """Text that any database, file and terminal can take: no lone surrogates, escape sequences or control codes."""
    return strip_escapes(well_formed(text))


def clip(text: str, limit: int) -> str:
    """Keeps both ends."""
    if len(text) <= limit:
        return text
    half = (limit - len(CUT)) // 2
    return text[:half] + CUT + text[-half:] if half > 0 else text[:limit]


def _without_middle(text: str, limit: int) -> str:
    """Each end is redacted with a margin that is then dropped, and with it any secret that the cut went through."""
    reach = limit + _MARGIN
    if len(text) <= 2 * reach:
        return text
    return redact(text[:reach])[:-_MARGIN] + CUT + redact(text[-reach:])[_MARGIN:]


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
