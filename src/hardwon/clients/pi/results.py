"""How pi words the result of a tool, for its extensions and in its sessions alike."""

from hardwon.clients import calls, fields, script_dialect
from hardwon.model.events import Event
from hardwon.model.records import Json
from hardwon.model.remarks import LABEL

_CUT_SHORT = ("Command aborted", "Operation aborted", "Tool execution was blocked")


def of(call: Event, result: Json) -> Event | None:
    """Return `call` with its result, or None if hardwon declined it."""
    output = script_dialect.without_context(fields.content(result.get("content"))).strip()
    if not result.get("isError"):
        return calls.ended(call, "passed", output, 0 if call.kind == "command" else None)
    if output.startswith(LABEL):
        return None
    return calls.ended(call, "unknown") if output.endswith(_CUT_SHORT) else calls.errored(call, output)
