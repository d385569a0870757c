"""Removing what a program prints for the terminal rather than for the reader."""

import re

_ESCAPES = (
    r"(?:\x1b\[|\x9b)[0-?]*+[ -/]*+[@-~]"  # CSI: colours and cursor moves
    r"|\x1b[\]PX^_][^\x07\x1b\x9c\n]*+(?:\x07|\x1b\\|\x9c)"  # OSC, DCS and the like: titles and links
    r"|\x1b(?:[#%()*+][0-~]|[6-9=>D-HMNOc])"  # character sets, the saved cursor, the keypad, a reset
)
_CONTROLS = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]"


def strip_escapes(text: str) -> str:
    """Return the text without escape sequences and control codes. Tabs and line ends stay."""
    if text.replace("\n", "").replace("\t", "").isprintable():
        return text
    return re.sub(f"{_ESCAPES}|{_CONTROLS}", "", text)
