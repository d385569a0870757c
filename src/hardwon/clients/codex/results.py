"""How Codex writes the result of a tool into its transcript, which has changed more than once."""

from hardwon.clients import calls, fields
from hardwon.model.events import Event
from hardwon.model.records import Json

_EXIT_LABELS = ("Exit code:", "Process exited with code")
_REJECTED = "rejected by user"


def of_item(base: Event, item: Json) -> Event | None:
    """Read a step from a completed item, or the older `exec_command_end`. Returns None if it is no tool call."""
    base = base._replace(call=fields.text(item, "call_id", "id"))
    kind, status = item.get("type"), item.get("status")
    if kind in ("CommandExecution", "exec_command_end"):
        call, output = calls.asked(base, "Bash", item), fields.text(item, "aggregated_output")
    elif kind == "FileChange":
        call = calls.asked(base, "apply_patch", {})._replace(paths=tuple(fields.record(item.get("changes"))))
        output = fields.text(item, "stderr")
    elif kind == "McpToolCall":
        call = calls.asked(base, f"mcp__{item.get('server')}__{item.get('tool')}", fields.record(item.get("arguments")))
        output = fields.content(fields.record(item.get("result")).get("content"))
    else:
        return None
    if status == "declined":
        return calls.ended(call, "rejected")
    if call.kind == "command":
        return calls.exited(call, fields.number(item, "exit_code"), output)
    return calls.ended(call, "passed" if status == "completed" else "failed", output)


def of_output(call: Event, text: str) -> Event:
    """Read a call's result from the text that the model was given."""
    if wrapped := fields.record(fields.record(text).get("metadata")):
        return calls.exited(call, fields.number(wrapped, "exit_code"), fields.text(fields.record(text), "output"))
    header, marked, output = text.partition("\nOutput:\n")
    for line in header.splitlines() if marked else ():
        for label in _EXIT_LABELS:
            if (exit_code := calls.exit_code_after(label, line)[0]) is not None:
                return calls.exited(call, exit_code, output)
    if _REJECTED in header.partition("\n")[0]:
        return calls.ended(call, "rejected")
    if text.startswith("apply_patch verification failed"):
        return calls.ended(call, "failed", text)
    return calls.ended(call, "passed" if call.arguments is not None else "unknown", output or text)
