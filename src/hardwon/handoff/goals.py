"""Which requests a piece of work was done for. It is judged by what each turn did, so it holds in any language."""

from itertools import pairwise

from hardwon.handoff.turns import Turn

_NOD = 12
"""Up to this length a prompt is a word to go ahead, such as "yes", unless it opens the conversation."""
_BRIEF = 40
"""Below this it may well lean on what was said before, as "Fix the top three" does."""
_SELF_CONTAINED = 200
_INQUIRY_STEPS = 3
_LONG_ANSWER = 300


def opening_requests(turns: list[Turn]) -> list[str]:
    """Return what led to a conversation's first edits: the prompt, after the one that it leans on, if it does."""
    at = next(n for n, turn in enumerate(turns) if turn.has_worked)
    return _requests(turns[:at], turns[at])


def latest_requests(turns: list[Turn]) -> list[str]:
    """Return the last request that led to edits and says what it wants."""
    editing = [n for n, turn in enumerate(turns) if turn.edits]
    for before, at in list(pairwise([-1, *editing]))[::-1]:
        found = _requests(turns[before + 1 : at], turns[at])
        if is_telling(found) or before < 0:
            return found
    return []


def is_telling(requests: list[str]) -> bool:
    """Whether requests are long enough to stand for a task by themselves."""
    return sum(map(_length, requests)) >= _BRIEF // 2


def is_nod(requests: list[str]) -> bool:
    return all(_length(one) <= _NOD and len(one.split()) < 2 for one in requests)


def _requests(lead_up: list[Turn], editing: Turn) -> list[str]:
    length = _length(editing.prompt)
    earlier = [turn for turn in lead_up if _length(turn.prompt) > _NOD and turn.prompt != editing.prompt]
    sources = [turn for turn in earlier if _concerns(turn, editing)] if length < _SELF_CONTAINED else []
    if not sources and length < _SELF_CONTAINED:
        sources = [turn for turn in earlier if _invites(turn) and (length < _BRIEF or _was_open(turn))]
    if not sources and is_nod([editing.prompt]):
        sources = earlier[-1:]
    if not sources:
        return [editing.prompt] if editing.prompt else []
    return [sources[0].prompt] if length <= _NOD else [sources[0].prompt, editing.prompt]


def _concerns(turn: Turn, editing: Turn) -> bool:
    """Whether a turn read or spoke of a file that was then edited."""
    said = f"{turn.prompt} {turn.answer}"
    return any(path in turn.reads or path.rpartition("/")[2] in said for path in editing.edits)


def _invites(turn: Turn) -> bool:
    """Whether a turn ended in a way that a few words could act on: with a question, a proposal, or interrupted."""
    return not turn.answer or len(turn.answer) > _LONG_ANSWER or turn.answer.rstrip().endswith(("?", "？"))


def _was_open(turn: Turn) -> bool:
    """Whether even a longer prompt is likely to lean on a turn: an inquiry, or one broken off on another branch."""
    return turn.size >= _INQUIRY_STEPS or not (turn.first or turn.answer)


def _length(prompt: str) -> int:
    """Return a prompt's length in UTF-8, by which a Chinese character counts as the three letters that it is worth."""
    return len(prompt.encode(errors="replace"))
