"""A command's output and exit code, which Antigravity gives in its transcript and not to its hooks."""

import re

from hardwon.clients import calls, fields, transcript
from hardwon.model.events import Event

_SEARCHED_BYTES = 1024 * 1024
_VERDICT = r"The command (?:completed successfully|(?:failed with exit|exited with) code:? (-?\d{1,10}))\.?"
_STREAM_HEADING = r"(?m)^\t*(?:(?:Output|Stdout|Stderr):[ \t]*\n?\t*|Terminal ID: .*)"


def from_transcript(call: Event, path: str, index: int | None) -> Event | None:
    """Return `call` with the result of the step at `index`, or None if the transcript does not have it."""
    try:
        raw = transcript.tail(path, _SEARCHED_BYTES)[1]
    except (OSError, ValueError):
        return None
    lines = (line for line in reversed(raw.split(b"\n")) if b"%d" % (index or 0) in line)
    records = (fields.record(line.decode(errors="replace")) for line in lines)
    step = next((record for record in records if record.get("step_index") == index), {})
    if step.get("status") == "RUNNING":
        return calls.ended(call, "unknown")
    content = fields.text(step, "content")
    if not (verdict := re.search(_VERDICT, content)):
        return None
    return calls.exited(call, int(verdict[1] or 0), re.sub(_STREAM_HEADING, "", content[verdict.end() :]).strip())
