"""A lesson as one line of Markdown, in which its text can only be text."""

import re
import unicodedata
from typing import NamedTuple

from hardwon import kinds
from hardwon.exchange.rules.stated import id_mark
from hardwon.model.lessons import Lesson
from hardwon.model.text import one_line
from hardwon.store import gate

LONGEST = 600
"""A rule is a line that an agent reads on every turn; a longer lesson is cut."""

_CODE_SPAN = r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)"
_JOINERS = "\u200c\u200d"


class Bullet(NamedTuple):
    """One of our lines, read back."""

    words: str
    key: str
    lesson: str
    confidence: int


def bullet(lesson: Lesson, *, with_count: bool = False) -> str:
    """Return a list item that ends in a mark by which it is recognised: a habit's key, or else the lesson's id."""
    words = inert(one_line(gate.strict(kinds.instruction(lesson)), LONGEST))
    key = f"`{lesson.key}`"
    by_key = kinds.of(lesson).is_named_by_key and "`" not in lesson.key and inert(gate.strict(key)) == key
    notes = ", ".join(filter(None, (key if by_key else "", f"confidence {lesson.confidence}" if with_count else "")))
    return " ".join(filter(None, ("-", words, notes and f"({notes})", "" if by_key else id_mark(lesson.id))))


def read_bullet(line: str) -> Bullet | None:
    ending = re.search(
        r" \((?:`([^`]+)`)?(?:, )?(?:confidence (\d{1,6}))?\)(?: <!-- (\S+) -->)?$| <!-- (\S+) -->$", line
    )
    if not ending or not line.startswith("- "):
        return None
    key, count, lesson, lesson_alone = ending.groups("")
    return Bullet(line[2 : ending.start()], key, lesson or lesson_alone, int(count or 1))


def inert(text: str) -> str:
    """Return one visible line that opens or closes no comment or fence, and has no client include a file by `@path`."""
    visible = "".join(c for c in " ".join(text.split()) if c in _JOINERS or unicodedata.category(c) not in ("Cc", "Cf"))
    visible = visible.replace("<!--", "&lt;!--").replace("-->", "--&gt;")
    escaped = re.sub(rf"{_CODE_SPAN}|`|(?<![^\s(\[*_\"'])@[^\s`]+", _as_text, visible)
    return re.sub(r"^(?=[#>]|~~~)", r"\\", escaped)


def _as_text(found: re.Match[str]) -> str:
    if found[0] == "`":
        return "\\`"
    return f"`{found[0]}`" if found[0].startswith("@") else found[0]
