"""What the loop tools say to the agent."""

from urllib.parse import quote

from hardwon.loops import retries
from hardwon.loops.entries import Entry
from hardwon.model.text import how_often, one_line

ANOTHER_ROUTE = (
    "Do not repeat the action as it was. Look over your other available tools and try another route: "
    "read the whole error, check what you assumed, look up the documentation, or take a smaller step. "
    "If only the user can help, call report_blocker."
)


def uri(session_id: str) -> str:
    return f"loop://{quote(session_id, safe='')}"


def logged(session_id: str, number: int, words: int, most_words: int) -> str:
    if words <= most_words:
        return f"Logged step {number}. (Context size: {words} words) State: {uri(session_id)}"
    return (
        f"Logged step {number}.\n\nWARNING: the active context has grown to {words} words. "
        "Call compact_memory next, with a dense summary of what is done, learned and left to do."
    )


def blocked(session_id: str, blockers: list[str]) -> str:
    asked = f" on: {one_line(' / '.join(blockers), 300)}" if blockers else ""
    return (
        f"The loop {session_id!r} is BLOCKED{asked}\n"
        "Nothing was saved. Ask the user, then pass their answer to resume_loop."
    )


def ended(session_id: str, status: str, *, has_file: bool) -> str:
    reopening = ", or have the user set `status: IN_PROGRESS` in its file to reopen this one" if has_file else ""
    return (
        f"The loop {session_id!r} is {status}, so it cannot be blocked. Nothing was saved: ask the user directly. "
        f"To resume the work, start a loop with init_loop{reopening}."
    )


def seen_before(step: Entry, earlier: list[Entry]) -> str:
    if retries.count_strategy(step, earlier):
        opening = (
            "REPEAT: this action has failed the same way again, with the same strategy. "
            "A third time will be refused: change the strategy, or call report_blocker."
        )
    else:
        opening = f"This action has failed the same way {how_often(len(earlier))} before."
    return "\n".join([f"{opening} Already tried:", *retries.tried(earlier)])


def refused_repeat(earlier: list[Entry]) -> str:
    opening = (
        "Refused: this repeats an action that keeps failing the same way with the same strategy, so it was not "
        "added to the notes. Give a different self_heal_strategy and follow it, or call report_blocker. Already tried:"
    )
    return "\n".join([opening, *retries.tried(earlier)])


def listed(heading: str, lines: list[str]) -> str:
    return "\n".join([heading, *lines]) if lines else ""


def paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))
