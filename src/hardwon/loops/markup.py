"""Text from a caller inside a loop's Markdown: kept from reading as structure, and measured."""

import re

from hardwon.store import gate

_LINE = r" {0,3}(?:#{1,6}\\*(?:\s|$)|[-=*_]+[ \t]*$|```|~~~)"
_LABEL = r"\*(?:Step \d|BLOCK|Summary up to|Ruled out)|(?:Action|Result|Outcome|Strategy):\*"
_HEADING = r" (?:Objective|System Instructions|Active Context|Compacted History)"
# Escaping adds one backslash at each of these places, to any that are there, so it can always be undone.
# Labels are broken wherever they stand, because other readers of the format search for them unanchored.
_PLACES = rf"(?m)(?:^(?=\\*{_LINE})|(?<=\*)(?=\\*(?:{_LABEL}))|(?<=#)(?=\\*{_HEADING}))"

_UNSPACED = "[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f]"
_LONGEST_WORD = 40
_USUAL_WORD = 6


def tidy(text: str, limit: int) -> str:
    """`text` as a loop holds it: through the gate, trimmed, and with one kind of line end."""
    return "\n".join(gate.clean(text, limit).splitlines()).strip()


def escape(text: str) -> str:
    return re.sub(_PLACES, r"\\", text)


def unescape(text: str) -> str:
    return re.sub(_PLACES + r"\\", "", text) if "\\" in text else text


def count_words(text: str) -> int:
    """Words between spaces. A CJK character counts as one, and a long unbroken run as the words that would fill it."""
    spaced, characters = (text, 0) if text.isascii() else re.subn(_UNSPACED, " ", text)
    return characters + sum(1 if len(word) <= _LONGEST_WORD else len(word) // _USUAL_WORD for word in spaced.split())
