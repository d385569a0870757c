"""Receiving a payload, and telling which client sent it."""

import json
from typing import BinaryIO

from hardwon.clients import fields
from hardwon.model.errors import InvalidInput
from hardwon.model.files import sniff_encoding
from hardwon.model.records import Json
from hardwon.store import gate

LARGEST_BYTES = 32 * 1024 * 1024
_LONGEST_TEXT = 500_000


def read(stdin: BinaryIO) -> Json:
    raw = stdin.read(LARGEST_BYTES + 1)
    if len(raw) > LARGEST_BYTES:
        # Read to the end, or the client's write would fail.
        while stdin.read(1024 * 1024):
            pass
        raise InvalidInput(f"A payload of more than {LARGEST_BYTES // 2**20} MB was skipped.")
    encoding, bom = sniff_encoding(raw[:4])
    try:
        text = raw[len(bom) :].decode(encoding, "replace")
        # The parser lets the deadline's thread run only while it calls a function in Python.
        payload = json.loads(text, strict=False, object_hook=_bounded, parse_int=lambda digits: int(digits))
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"The payload is not JSON: {error}") from error
    if not isinstance(payload, dict):
        raise InvalidInput("The payload is not a JSON object.")
    return payload


def sender(payload: Json, client: str, name: str) -> tuple[str, str]:
    """The client and its name for the event. Cursor and Copilot also run Claude Code's hooks, in their own words."""
    if "cursor_version" in payload:
        client = "cursor"
    elif client == "claude-code" and _is_copilots(payload):
        client = "copilot"
    return client, fields.text(payload, "hook_event_name", "hookEventName") or name


def _bounded(record: Json) -> Json:
    """Without the middle of a huge text, so that nothing after this takes time by the payload's size."""
    return {
        name: gate.clip(value, _LONGEST_TEXT) if isinstance(value, str) else value for name, value in record.items()
    }


def _is_copilots(payload: Json) -> bool:
    from_claude = "prompt_id" in payload or ".claude" in fields.text(payload, "transcript_path")
    return not from_claude and any(name in payload for name in ("timestamp", "sessionId", "tool_result"))
