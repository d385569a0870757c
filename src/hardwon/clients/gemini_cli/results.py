"""How Gemini CLI words the result of a tool. A failed command is a success whose text ends with an exit code."""

from hardwon.clients import calls, prompts
from hardwon.model.events import Event

AFTER_SUMMARY = "Got it. Thanks for the additional context!"
"""What the client makes the model say after a compaction, which leaves no other mark."""

_TRAILERS = ("Error: ", "Exit Code: ", "Signal: ", "Background PIDs: ", "Process Group PGID: ")


def of(call: Event, text: str, error: str) -> Event:
    text = prompts.without("hook_context", text).strip()
    text = text.removeprefix("<untrusted_context>").removesuffix("</untrusted_context>").strip()
    if call.kind != "command":
        return calls.ended(call, "failed" if error else "passed", prompts.without("hook_context", error) or text)
    if text.startswith("Command: "):
        text = text[text.find("\nOutput: ") + 1 :]
    if not text.startswith("Output: "):
        # It was blocked, cancelled or sent to the background.
        return calls.ended(call, "unknown")
    lines, trailers = text.split("\n"), {}
    # They come in this order, so a line of the output is seldom taken for one.
    for label in reversed(_TRAILERS):
        if lines[-1].startswith(label) and (label != "Error: " or lines[-1] == "Error: (none)"):
            trailers[label] = lines.pop()
    output = "\n".join(lines).removeprefix("Output: ")
    killed = trailers.get("Signal: ", "Signal: 0") not in ("Signal: 0", "Signal: (none)")
    exit_code = calls.exit_code_after("Exit Code: ", trailers.get("Exit Code: ", "Exit Code: 0"))[0]
    if error and not exit_code:
        return calls.ended(call, "failed", output)
    return calls.exited(call, None if killed else exit_code, "" if output == "(empty)" else output)
