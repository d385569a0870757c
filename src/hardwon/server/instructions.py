"""What the server tells a model about itself."""

from collections.abc import Container

_OPENING = "hardwon is your memory across conversations."

# Each sentence follows the tools that it names, and is left out unless all of them are offered.
_SENTENCES = (
    (("remember",), "When the user states a lasting rule or correction, call remember."),
    (("ask",), "Before you explore, or wonder why, where or how, call ask."),
    (("mem_get_briefing",), "Before a task, call mem_get_briefing."),
    (("mem_recall",), "When stuck, call mem_recall."),
    (("init_loop", "log_step"), "\n\nFor long work use init_loop and log_step."),
    (("observe",), "When you notice a habit, call observe."),
    (
        ("mem_start_task", "mem_record_step", "mem_record_correction", "mem_end_task", "mem_commit_synthesis"),
        "\n\nTo record a task: mem_start_task, mem_record_step and mem_record_correction as you go, mem_end_task,"
        " then mem_commit_synthesis with what you learned.",
    ),
    (("read_loop",), "After compaction, call read_loop."),
    (("suggest",), "suggest lists this project's habits."),
    (("feedback",), "Rate a lesson with feedback."),
    (("mem_recall",), "Short keys: d description, j project, c confidence %, h hits, x content, t type, r results."),
)


def for_tools(tools: Container[str]) -> str:
    """Return the instructions of a server with these tools. Codex shows 250 characters, so those stand alone."""
    sentences = (text for needed, text in _SENTENCES if all(name in tools for name in needed))
    return " ".join((_OPENING, *sentences)).replace(" \n", "\n")
