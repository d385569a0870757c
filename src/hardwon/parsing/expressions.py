"""Regular expressions that other people wrote. They run under a time limit, which the standard `re` lacks.

Loading the `regex` package adds a third to a hook's time, so it is loaded only for a text that `may_match`.
"""

import math
import re
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING

from hardwon.model.errors import InvalidInput

if TYPE_CHECKING:
    import regex

_MOST_REPEATS = 20_000
_PIECE = r"(?s)(\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\((?:\?:|\?<?[=!])?|.)(?:([*+?]|\{\d*,?\d*\})[+?]?)?"
_UNUSUAL = r"\(\?(?![:=!]|<[=!])|\(\*|\[:|\\[^\WbBdDsSwWnt]|(?<!\\)\{(?!\d+,?\d*\})"


def may_match(pattern: str, text: str) -> bool:
    """Whether the text has the plain words that every match holds. For unusual syntax the answer is always yes."""
    if re.search(_UNUSUAL, pattern):
        return True
    outer: list[tuple[bool, bool, str]] = []
    earlier_fits, fits, word = False, True, ""
    for piece, repeat in re.findall(_PIECE, pattern):
        is_plain = not piece[1].isalnum() if piece[0] == "\\" and piece[1:] else piece[0] not in ".^$[()|"
        if is_plain and not repeat:
            word += piece[-1]
            continue
        fits, word = fits and word in text, ""
        if piece == "|":
            earlier_fits, fits = earlier_fits or fits, True
        elif piece[0] == "(":
            outer.append((earlier_fits, fits, piece))
            earlier_fits, fits = False, True
        elif piece == ")" and outer:
            group_fits = earlier_fits or fits or repeat not in ("", "+")
            earlier_fits, fits, opening = outer.pop()
            fits = fits and (group_fits or opening.endswith("!"))
    return earlier_fits or (fits and word in text)


def is_found(pattern: str, text: str, seconds: float) -> bool:
    """Whether the pattern matches somewhere. Raises InvalidInput and TimeoutError. Other threads run meanwhile."""
    return _compiled(pattern).search(text, timeout=seconds, concurrent=True) is not None


def count(pattern: str, texts: Iterable[str], seconds: float) -> int:
    """Count the matches in all the texts, and raise as `is_found` does."""
    expression, deadline = _compiled(pattern), time.monotonic() + seconds
    return sum(len(expression.findall(text, timeout=max(deadline - time.monotonic(), 0))) for text in texts)


def _compiled(pattern: str) -> "regex.Pattern[str]":
    """Compile a pattern in which `^` and `$` match at each line."""
    import regex

    # The compiler writes out each required repetition, and has no time limit.
    if math.prod(int(least) or 1 for least in re.findall(r"\{(\d+)", pattern)) > _MOST_REPEATS:
        raise InvalidInput("its counts in braces are too large")
    try:
        return regex.compile(pattern, regex.MULTILINE)
    except (regex.error, ValueError, KeyError, OverflowError, RecursionError) as error:
        raise InvalidInput(str(error)) from error
