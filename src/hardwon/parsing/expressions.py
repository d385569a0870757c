"""Regular expressions that other people wrote. They run under a time limit, which the standard `re` lacks."""

import math
import re
import time
from collections.abc import Iterable

import regex

from hardwon.model.errors import InvalidInput

_MOST_REPEATS = 20_000


def compiled(pattern: str) -> "regex.Pattern[str]":
    """Compile a pattern in which `^` and `$` match at each line. Raises InvalidInput with the cause."""
    # The compiler writes out each required repetition, and has no time limit.
    if math.prod(int(least) or 1 for least in re.findall(r"\{(\d+)", pattern)) > _MOST_REPEATS:
        raise InvalidInput("its counts in braces are too large")
    try:
        return regex.compile(pattern, regex.MULTILINE)
    except (regex.error, ValueError, KeyError, OverflowError, RecursionError) as error:
        raise InvalidInput(str(error)) from error


def count(pattern: str, texts: Iterable[str], seconds: float) -> int:
    """Count the matches in all the texts. Raises TimeoutError."""
    expression, deadline = compiled(pattern), time.monotonic() + seconds
    return sum(len(expression.findall(text, timeout=max(deadline - time.monotonic(), 0))) for text in texts)


def is_found(pattern: str, text: str, seconds: float) -> bool:
    """Whether the pattern matches somewhere. Raises TimeoutError. Other threads run meanwhile."""
    return compiled(pattern).search(text, timeout=max(seconds, 0), concurrent=True) is not None
