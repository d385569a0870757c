"""What a person typed into a search box, as the words and quoted phrases that a text must hold."""

import re

_MOST = 8
_PIECE = r'["“]([^"“”]+)["”]|(\S+)'
_MARKS = r"`|(?<!/)\*\*(?!/)"
_AROUND_WORDS = "\"“”'‘’`,;:!?()[]"


def wanted(query: str) -> list[str]:
    """A word loses the punctuation around it, unless it is nothing else."""
    found = (
        " ".join(phrase.split()) or word.strip(_AROUND_WORDS).rstrip(".").rstrip(_AROUND_WORDS) or word
        for phrase, word in re.findall(_PIECE, query)
    )
    return list(filter(None, found))[:_MOST]


def quoted(query: str) -> list[str]:
    return [piece for piece in wanted(query) if " " in piece]


def holds(text: str, pieces: list[str]) -> bool:
    """Whether a text holds them all. The marks of Markdown that a page does not show make no difference."""
    text = plain(text).lower()
    return all(plain(piece).lower() in text for piece in pieces)


def plain(text: str) -> str:
    """Return Markdown on one line, without the marks of code and of bold type. A glob's `**` stays."""
    return " ".join(re.sub(_MARKS, "", text).split())
