"""How Claude Code words the result of a tool, in hooks and transcripts alike."""

from hardwon.clients import calls, fields, prompts
from hardwon.model.events import Event
from hardwon.model.records import Json
from hardwon.model.remarks import LABEL

REJECTED = "The user doesn't want to proceed with this tool use"
_BEFORE_WORDS = ("the user said:", "reason for the rejection:")
_NEVER_RAN = (
    "[Request interrupted",
    "The user doesn't want to take this action",
    "Permission to use ",
    "Permission for this ",
    "Claude requested permissions",
    "Sibling tool call errored",
    "Cancelled: parallel tool call",
    "PreToolUse:",
    "This Bash command contains multiple operations",
    "This command requires approval",
    "Operation stopped by hook",
)
_FORBIDDEN = "was blocked. For security"
_IN_BACKGROUND = ("Command running in background", "Command was manually backgrounded")


def failed(call: Event, error: str) -> Event:
    error = prompts.inside("tool_use_error", error) or error
    # Declining to answer a question refuses no action.
    if error.startswith(REJECTED) and call.tool != "AskUserQuestion":
        words = next((error.partition(lead)[2] for lead in _BEFORE_WORDS if lead in error), "")
        return calls.ended(call, "rejected", prompts.typed(words))
    exit_code, output = calls.exit_code_after("Exit code ", error)
    if output.startswith((*_NEVER_RAN, REJECTED, LABEL)) or (exit_code is None and _FORBIDDEN in output):
        return calls.ended(call, "unknown")
    return calls.ended(call, "failed", prompts.without("system-reminder", output), exit_code)


def succeeded(call: Event, output: str, details: Json) -> Event:
    output = prompts.without("system-reminder", output)
    if call.kind != "command":
        return calls.ended(call, "passed", output)
    if details.get("interrupted") or details.get("backgroundTaskId") or output.startswith(_IN_BACKGROUND):
        return calls.ended(call, "unknown", output)
    # A search that found nothing counts as a success, though its exit code was not 0.
    return calls.ended(call, "passed", output, None if fields.text(details, "returnCodeInterpretation") else 0)
