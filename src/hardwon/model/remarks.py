"""What a subject wants said in a conversation. Whether and how it is said is decided above the subjects."""

from typing import Literal, NamedTuple

LABEL = "[hardwon]"
"""Opens all that we say, so that a reader knows whose words they are."""


class Remark(NamedTuple):
    text: str
    lesson: str = ""
    """The id of the lesson that it states, if any."""
    fixes: tuple[str, ...] = ()
    """The commands that it proposes, each a part of `text`."""
    heading: str = ""
    """The part of a briefing that it stands under."""
    to: Literal["agent", "person"] = "agent"
    key: str = ""
    """Stands for the lesson or the text in `topic`."""
    files: tuple[str, ...] = ()
    """The files that it says to look at."""

    @property
    def topic(self) -> tuple[str, str]:
        """Of two remarks with one topic, one is said."""
        return self.to, self.key or self.lesson or self.text


class Speech(NamedTuple):
    """What is said at one moment."""

    to_agent: str = ""
    to_person: str = ""
    refusal: str = ""
    """Why the tool call that is about to run is declined; at a stop, why the agent must go on."""
    remarks: tuple[Remark, ...] = ()
    """What the texts were made of."""
