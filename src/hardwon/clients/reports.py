"""A subagent's report, out of the tool result or the notice that brings it to the main agent."""

from hardwon.clients import fields, prompts
from hardwon.model.events import Event

_LAUNCHED = ("Async agent launched", "Spawned successfully")
_HAND_BACK = "[Subagent hand-back]"
"""Opens the line of caution below which Claude Code gives a report, indented."""
_TRAILERS = ("\nagentId: ", "\n<usage>")


def from_result(output: str) -> str:
    """Return the report in the result of a tool that ran a subagent; "" if the subagent has only been started."""
    if output.startswith(_LAUNCHED):
        return ""
    if output.startswith("Subagent '") and "\nResult:\n" in output:
        output = output.partition("\nResult:\n")[2]
        return fields.text(fields.record(output), "response") or output
    for trailer in _TRAILERS:
        if (at := output.rfind(trailer, -400)) >= 0:
            output = output[:at]
    if framed := f"\n{output}".partition(f"\n{_HAND_BACK}")[2]:
        output = "\n".join(line.removeprefix("  ") for line in framed.split("\n")[1:])
    return (prompts.inside("task_result", output) or output).strip()


def with_notice(event: Event, prompt: str) -> Event:
    """Return `event` with the report of a background subagent or a teammate, which the client sends as a prompt."""
    if notice := prompts.inside("task-notification", prompt):
        task = prompts.inside("summary", notice).partition('"')[2].rpartition('"')[0]
        return event._replace(report=prompts.inside("result", notice), intent=task)
    opening, _, rest = prompt.partition("<teammate-message")[2].partition(">")
    message = rest.partition("</teammate-message>")[0].strip()
    if not message or message.startswith("{"):
        return event
    return event._replace(report=message, intent=opening.partition('summary="')[2].partition('"')[0])
