"""What a subject wants said in a conversation. Whether and how it is said is decided above the subjects."""

from typing import Literal, NamedTuple


class Remark(NamedTuple):
    text: str
    lesson: str = ""
    """The id of the lesson that it states, if any."""
    fixes: tuple[str, ...] = ()
    """The commands that it proposes, each a part of `text`."""
    heading: str = ""
    """The part of a briefing that it stands under."""
    to: Literal["agent", "person"] = "agent"
