"""Cutting prose and Markdown into sentences and parts, and finding the paths in it. Joined, the pieces are the text."""

import re
from collections.abc import Iterator

PART_CHARS = 600
_LONGEST_SENTENCE = 400
_SENTENCE_END = r"\n\s*|(?<=[^\d\s][.!?])[ \t]+(?=[^a-z\s])|(?<=[。！？；])(?!\n)"
_PATH = r"(?<![\w./@:-])[\w./@\[\]-]{0,200}[\w\]]\.[A-Za-z][A-Za-z0-9]{0,9}\b(?!\(|\.\w)"


def sentences(text: str) -> list[str]:
    """Return the sentences and lines, each with the white space that follows it."""
    ends = [found.end() for found in re.finditer(_SENTENCE_END, text)]
    pieces = (text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True))
    return [short for piece in pieces for short in _shortened(piece)]


def parts(text: str) -> list[tuple[str, str]]:
    """Return pieces of about `PART_CHARS`, cut between paragraphs where possible, each after its heading."""
    if len(text) <= PART_CHARS:
        return [("", text)]
    found = [("", "")]
    heading, left, in_code = "", len(text), False
    for sentence in sentences(text):
        in_code ^= sentence.startswith("```")
        opens_section = not in_code and sentence.startswith("#") and sentence.lstrip("#").startswith(" ")
        under, part = found[-1]
        fullness = 0.4 if opens_section else 0.7 if part.endswith("\n\n") else 1
        if len(part) >= fullness * PART_CHARS and left > PART_CHARS // 5:
            found.append(("" if opens_section else heading, sentence))
        else:
            found[-1] = under, part + sentence
        heading = sentence.strip("# \n") if opens_section else heading
        left -= len(sentence)
    return found


def paths_in(text: str) -> list[str]:
    """Return the words that look like a file's name or path, once each."""
    return list(dict.fromkeys(re.findall(_PATH, text, re.ASCII)))


def _shortened(sentence: str) -> Iterator[str]:
    while len(sentence) > _LONGEST_SENTENCE:
        cut = sentence.rfind(" ", _LONGEST_SENTENCE // 2, _LONGEST_SENTENCE) + 1 or _LONGEST_SENTENCE
        yield sentence[:cut]
        sentence = sentence[cut:]
    if sentence:
        yield sentence
