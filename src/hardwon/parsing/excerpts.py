"""Shortening what a person or an agent wrote without cutting a sentence."""

import re

from hardwon.model.text import one_line

_READ_CHARS = 3_000
_SENTENCE_END = r"(?<=[^\W\d]{2}[.!?]) +|(?<=[`)\"\d][.!?]) +(?=[A-Z])|(?<=[。！？])"
_ENDINGS = ".!?:;,。！？：；，～"


def sentences(markdown: str, *, lead_ins: bool = True) -> list[str]:
    """Return a text's sentences as plain words, without code blocks, tables and subheadings.

    Without `lead_ins`, its title and the lines that only announce what follows are left out too.
    """
    blocks = [block for block in _blocks(markdown[:_READ_CHARS], lead_ins) if any(map(str.isalnum, block))]
    found = [one for block in blocks for one in re.split(_SENTENCE_END, one_line(block)) if one]
    if not lead_ins:
        found = [one for one in found if one[-1] not in ":："]
    # The last one may have been cut where the reading stopped.
    return found[:-1] if len(markdown) > _READ_CHARS and found[1:] else found


def _blocks(markdown: str, with_title: bool) -> list[str]:
    """Return the paragraphs and list items, each on one line."""
    blocks, in_code = [""], False
    for line in map(str.strip, markdown.splitlines()):
        in_code ^= line.startswith("```")
        is_heading = line.startswith(("# ", "##")) or (line.startswith("**") and line.find("**", 2) >= len(line) - 3)
        is_title = is_heading and with_title and (line.startswith(("# ", "**")) or not any(blocks))
        words = re.sub(r"^(?:#+|[-*>]|\d+[.)]) +", "", line)
        if in_code or line.startswith(("```", "|")) or "───" in line or not line or (is_heading and not is_title):
            blocks.append("")
        elif is_title:
            blocks += [words, ""]
        elif words != line or line.startswith("**"):
            blocks.append(words)
        else:
            blocks[-1] += " " + words.removesuffix("\\")
    return [block.replace("**", "").replace("\\.", ".") for block in blocks]


def opening(parts: list[str], limit: int) -> str:
    """Return as many of the first sentences as fit, or "" if not even one does."""
    text = whole = ""
    for part in parts:
        text = f"{text}{'' if text[-1] in _ENDINGS else '.'} {part}" if text else part
        if len(text) > limit:
            break
        if part[-1] not in ":：" or not whole:
            whole = text
    return whole


def shortened(text: str, limit: int) -> str:
    """Return a text on one line: whole if it fits, else its first sentences, else a sentence's first clauses."""
    if len(line := one_line(text)) <= limit:
        return line
    return opening(parts := sentences(text) or [line], limit) or first_clauses(parts[0], limit)


def first_clauses(sentence: str, limit: int) -> str:
    """Return the beginning of a sentence that is too long to give whole, marked as such."""
    start = sentence[: limit - 1]
    end = max(map(start.rfind, (", ", "; ", ": ", " - ", " — ", "，", "；")))
    return (start[:end] if end > limit // 2 else start.rpartition(" ")[0] or start) + "…"
