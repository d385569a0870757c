"""Steps that an agent reports itself, in its own words, read as the commands and edits that a hook would have seen."""

from hardwon.model.records import Step, Trace
from hardwon.parsing.commands import is_operand, name_parts
from hardwon.parsing.outcomes import judge

PROSE = "prose"
"""The tool of a step that is told in a sentence. It can fail and be tried again, but is no command to pass on."""

_RUNNING = frozenset(
    {"$", "execute", "executed", "executing", "run", "ran", "running", "rerun", "reran", "re-run", "re-ran"}
    | {"retry", "retried", "tried", "try"}
)
_EDITING = frozenset(
    {"edit", "edited", "editing", "write", "wrote", "writing", "patched", "modify", "modified", "changed", "change"}
    | {"updated", "update", "fix", "fixed", "added", "add", "create", "created", "refactor", "refactored", "replace"}
)
_READING = frozenset(
    {"read", "reading", "look", "looked", "view", "viewed", "search", "searched", "inspect", "inspected", "glob"}
    | {"review", "reviewed", "checked", "investigate", "investigated", "opened", "listed", "grep"}
)
_ENGLISH = frozenset({"the", "a", "an", "to", "with", "of", "for", "and", "in", "on", "using", "again", "it"})


def understood(trace: Trace, step: Step) -> Step:
    """Return a reported step as a command, an edit or a read. A conversation's steps are returned unchanged."""
    if trace.kind == "conversation" or step.kind not in ("other", "command"):
        return step
    words = step.action.split()
    quoted = step.action.split("`")[1:-1:2]
    first, tool = words[0].lower().rstrip(":") if words else "", set(name_parts(step.tool))
    if not words or first in _READING - {"grep"} or tool & _READING:
        return step._replace(kind="read")
    if first in _EDITING or tool & _EDITING:
        names = (word.strip("`'\",:;()").rstrip(".") for word in words)
        return step._replace(kind="edit", path=next(filter(is_operand, names), ""))
    if quoted and words[0].isalpha() and (first in _RUNNING or _is_english(words)):
        return _as_command(step, quoted[-1])
    action = step.action.strip().strip("`")
    action = action.removesuffix(" again")
    line = action[len(words[0]) :].strip() if first in _RUNNING and len(words) > 1 else action
    if _is_english(line.split()):
        return step._replace(kind="command", action=action, tool=PROSE)
    return _as_command(step, line)


def _as_command(step: Step, line: str) -> Step:
    """Return the step as a run of `line`, and as failed if a pipe hid a failure that its output shows."""
    hidden = step.outcome == "passed" and judge(line, step.output, 0) == "failed"
    return step._replace(kind="command", action=line, outcome="failed" if hidden else step.outcome)


def _is_english(words: list[str]) -> bool:
    return bool(words) and ((words[0].isalpha() and words[0].istitle()) or not _ENGLISH.isdisjoint(words))
