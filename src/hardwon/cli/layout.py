"""Fitting text and tables into a number of columns. Pure functions: `output` does the printing."""

import re
from collections.abc import Sequence

# A command in backticks is one word, so that it can be copied from one line.
_WORD = re.compile(r"\s*(?:`[^`]*`|\S)+")
_MARGIN = re.compile(r"\s*(?:> *)?(?:[-*] |\d+\. )?")
_GAP = "  "
_LEAST_TEXT = 36
_MOST_LINES = 4


def width_of(text: str) -> int:
    """Return the columns that a text takes: two for most Chinese characters, none for an accent."""
    if text.isascii():
        return len(text)
    from unicodedata import combining, east_asian_width

    return sum(0 if combining(char) else 2 if east_asian_width(char) in "WF" else 1 for char in text)


def wrapped(text: str, width: int, hang: int = 0) -> str:
    """Break long lines at spaces. A line goes on under its own indent, bullet or `>`, else `hang` columns in."""
    lines = []
    for line in text.split("\n"):
        opening = found[0] if (found := _MARGIN.match(line)) else ""
        margin = re.sub(r"[^>\s]", " ", opening) or " " * hang
        lines += hanging(opening, line[len(opening) :], width, margin) if width_of(line) > width else [line]
    return "\n".join(lines)


def hanging(opening: str, text: str, width: int, margin: str = "") -> list[str]:
    """Return the lines of a text that starts after `opening`, and goes on in the same column."""
    margin = margin or " " * width_of(opening)
    first, *rest = _filled(_words(text, width - len(margin)), width - len(margin))
    return [(opening + first).rstrip(), *(margin + line for line in rest)]


def table(rows: Sequence[Sequence[str]], width: int | None) -> list[list[str]]:
    """Return the lines of each row. Without a width, each row is one line.

    The last column is the text, and gives way: it is wrapped beside the others, or below them if they leave it no
    room, and is cut after a few lines. Ids and other short values stay whole.
    """
    widths = [max(map(width_of, column)) for column in zip(*rows, strict=True)][:-1]
    if width is None:
        return [[(_padded(row, widths) + row[-1]).rstrip()] for row in rows]
    while widths and sum(widths) + len(_GAP) * (len(widths) - 1) > width and max(widths) > 12:
        widths[widths.index(max(widths))] -= 1
    room = width - sum(widths) - len(_GAP) * len(widths)
    laid_out = []
    for row in rows:
        start = _padded([_cut(cell, size) for cell, size in zip(row, widths, strict=False)], widths)
        if room >= min(_LEAST_TEXT, max(width_of(other[-1]) for other in rows)):
            first, *rest = _cell(row[-1], room)
            laid_out.append([(start + first).rstrip(), *(" " * (width - room) + line for line in rest)])
        else:
            laid_out.append([start.rstrip(), *(f"    {line}" for line in _cell(row[-1], width - 4) if line)])
    return laid_out


def _padded(cells: Sequence[str], widths: Sequence[int]) -> str:
    return "".join(cell + " " * (size - width_of(cell)) + _GAP for cell, size in zip(cells, widths, strict=False))


def _cell(text: str, width: int) -> list[str]:
    words = []
    # More than this cannot be shown.
    for word in _words(text[: 2 * _MOST_LINES * width], width):
        while width_of(word.lstrip()) > width:
            words.append(start := _start(word, width) or word[0])
            word = word[len(start) :]
        words.append(word)
    lines = _filled(words, width)
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES - 1 :] = [_start(lines[_MOST_LINES - 1], width - 1) + "…"]
    return lines


def _words(text: str, width: int) -> list[str]:
    """Return the words, each with the space before it. A command that no line could hold is split after all."""
    whole = _WORD.findall(text)
    return [part for word in whole for part in (re.findall(r"\s*\S+", word) if width_of(word) > width else [word])]


def _filled(words: Sequence[str], width: int) -> list[str]:
    lines = [""]
    for word in words:
        if lines[-1] and width_of(lines[-1] + word) > width:
            lines.append("")
        lines[-1] += word if lines[-1] else word.lstrip()
    return lines


def _cut(text: str, width: int) -> str:
    return text if width_of(text) <= width else _start(text, width - 1) + "…"


def _start(text: str, width: int) -> str:
    text = text[: max(width, 0)]
    while text and width_of(text) > width:
        text = text[:-1]
    return text
