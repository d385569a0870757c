"""Telling what a person typed from what their client, or a hook, put around it."""

from hardwon.model.remarks import LABEL

_INSERTED = (
    "hook_context",
    "session_context",
    "system-reminder",
    "ide_opened_file",
    "ide_selection",
    "ide_diagnostics",
    "environment_context",
    "user_instructions",
    "command-message",
    "local-command-stdout",
    "local-command-stderr",
    "local-command-caveat",
    "bash-input",
    "bash-stdout",
    "bash-stderr",
    "teammate-message",
    "user-prompt-submit-hook",
    "turn_aborted",
    "scratchpad",
    "state_snapshot",
)
_NOT_TYPED = (
    "[Request interrupted",
    "Caveat: The messages below",
    "This session is being continued from",
    "# AGENTS.md instructions",
    "Stop hook feedback:",
    "Operation stopped by hook",
    "Tool loaded.",
    "Base directory for this skill:",
    LABEL,
)
NOT_ANSWERS = ("No response requested.", "API Error", "You've hit your", "Prompt is too long")
"""The beginnings of what a client writes in the agent's place."""
# Where an editor sends its open tabs and selection first.
_REQUEST_HEADING = "## My request for Codex:"


def typed(prompt: str) -> str:
    """Return the person's own words; a slash command as they typed it, not as it was expanded."""
    if command := inside("command-name", prompt):
        return f"/{command.lstrip('/')} {inside('command-args', prompt)}".strip()
    prompt = inside("user_query", prompt) or prompt.rpartition(_REQUEST_HEADING)[2]
    for tag in _INSERTED:
        prompt = without(tag, prompt)
    prompt = prompt.strip()
    if prompt.startswith(_NOT_TYPED) or _is_notice(prompt):
        return ""
    return without("subagent_notification", without("task-notification", prompt)).strip()


def _is_notice(prompt: str) -> bool:
    """Whether a prompt is the client's word that something has finished. It adds lines of its own below the tag."""
    tag = prompt[1:60].partition(">")[0].partition(" ")[0] if prompt.startswith("<") else ""
    return tag.endswith(("-notification", "_notification"))


def inside(tag: str, text: str) -> str:
    body, closed, _ = text.partition(f"<{tag}>")[2].partition(f"</{tag}>")
    return body.strip() if closed else ""


def without(tag: str, text: str) -> str:
    """Return `text` without each `<tag …>…</tag>`."""
    kept, position = [], 0
    while (start := text.find(f"<{tag}", position)) >= 0 and (end := text.find(f"</{tag}>", start)) >= 0:
        kept.append(text[position:start])
        position = end + len(f"</{tag}>")
    return "".join(kept) + text[position:]
