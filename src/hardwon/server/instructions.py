"""What the server tells a model about itself: which tool to call when, and what the hooks do without being asked."""

from collections.abc import Container, Sequence

from hardwon.model import clock
from hardwon.model.remarks import LABEL
from hardwon.store import heartbeat

_HOOKS_COUNT_FOR = 14 * clock.DAY
"""A client whose hook has not run for longer may have lost it."""
_RECORDING = ("mem_start_task", "mem_record_step", "mem_record_correction", "mem_end_task", "mem_commit_synthesis")

# Paragraphs of sentences. Each sentence follows the tools that it names, and is left out unless all are offered.
_PARAGRAPHS = (
    (
        ((), "hardwon is your memory across conversations."),
        (("remember",), "When the user states a lasting rule, call remember."),
        (("ask",), "Before exploring why, where or how, call ask."),
        (
            ("mem_get_briefing",),
            "Its hooks brief you and record your steps; only without them, call mem_get_briefing first.",
        ),
    ),
    (
        ((), "{hooks}"),
        ((), "With hooks on, your work is recorded and known fixes are sent to you, so most turns need no call."),
        (
            _RECORDING,
            "Without hooks, record a task yourself: mem_start_task, mem_record_step and mem_record_correction"
            " as you go, mem_end_task, then mem_commit_synthesis.",
        ),
    ),
    (
        (("mem_recall",), "For an error that you cannot solve, call mem_recall."),
        (
            ("init_loop", "log_step", "read_loop"),
            "For a task that may outlast your context, keep notes with init_loop and log_step,"
            " and after compaction call read_loop.",
        ),
        (("observe", "suggest"), "observe counts a habit that you noticed, and suggest lists the proven ones."),
        (("feedback",), "If a lesson or hint was wrong, call feedback with its id."),
    ),
    (
        (
            ("mem_recall",),
            "Short keys in the mem_ tools: tid task id, q query, d description, j project (optional),"
            " n number of results, r results, t type, x content, c confidence %, h hits.",
        ),
    ),
)


def for_tools(tools: Container[str], hooked: Sequence[str] = ()) -> str:
    """Return the instructions of a server with these tools. Codex shows 250 characters, so those stand alone."""
    if hooked:
        hooks = f"Hooks are on in {', '.join(hooked)}. Their notes start with {LABEL}, and they are often silent."
    else:
        hooks = f"Hooks are on if you have been sent a note that starts with {LABEL}."
    paragraphs = (
        " ".join(text for needed, text in sentences if all(name in tools for name in needed))
        for sentences in _PARAGRAPHS
    )
    return "\n\n".join(filter(None, paragraphs)).format(hooks=hooks)


def hooked_clients(home: str) -> list[str]:
    """Return the clients whose hooks have run lately. A model cannot tell silent hooks from none."""
    return [name for name, time in heartbeat.last_events(home).items() if clock.now() - time < _HOOKS_COUNT_FOR]
