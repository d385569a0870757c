"""What an edit tool is about to write, whichever client's it is. Only checks read it, and nothing keeps it."""

from hardwon.clients import fields
from hardwon.model.events import Event
from hardwon.model.records import Json
from hardwon.parsing.edits import Edit, in_patch

_PATCH = ("command", "input", "patch", "patchText")
_WHOLE = ("content", "contents", "file_text", "CodeContent")
_NEW = ("new_string", "newString", "new_str", "newText", "new_source", "insert_text", "ReplacementContent")
_OLD = ("old_string", "oldString", "old_str", "oldText", "TargetContent")
_SEVERAL = ("edits", "ReplacementChunks")


def of(event: Event) -> list[Edit]:
    """Return the changes of an edit tool's call. Without its input, as in a recording, they have only their paths."""
    given = event.tool_input or {}
    if patched := in_patch(fields.text(given, *_PATCH)):
        return patched
    removes = event.tool.lower() == "delete"
    return [edit for path in event.paths for edit in _in_file(path, given) or [Edit(path, removes=removes)]]


def _in_file(path: str, given: Json) -> list[Edit]:
    if whole := fields.text(given, *_WHOLE):
        return [Edit(path, whole, None)]
    parts = (given, *(part for name in _SEVERAL for part in fields.records(given.get(name))))
    return [Edit(path, new, fields.text(part, *_OLD)) for part in parts if (new := fields.text(part, *_NEW))]
