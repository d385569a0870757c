"""Repeating someone's words so that they read as a quotation and fit their room."""

from hardwon.model.text import one_line


def quoted(text: str, limit: int) -> str:
    """On one line, and unable to close its own quotation marks or a client's tag."""
    return '"' + one_line(text, limit).replace('"', "'").replace("</", "<⁄") + '"'


def share(room: int, lengths: list[int]) -> int:
    """The greatest length to which texts can be cut and fit `room` together. Short ones leave theirs to the long."""
    for taken, length in enumerate(sorted(lengths)):
        if length > (fair := room // (len(lengths) - taken)):
            return fair
        room -= length
    return max(lengths, default=0)
