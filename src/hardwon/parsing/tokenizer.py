"""The one tokeniser: stemmed words, identifiers whole and in parts, and pairs of characters where words have no spaces.

A term holds only letters, digits, marks and `+#-`, so no database needs it escaped. Terms are stored: a change
here needs a migration that rebuilds the index.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, groupby, pairwise

from hardwon.parsing.english import FUNCTION_WORDS, stem

LONGEST_TERM = 64

# Everything outside ASCII counts as a letter until `_foreign_terms` has looked at it.
_RUN = r"[^\x00-\x22$-*,;-@\[\]^`{-\x7f]+"
# A hash is one part, and so is each hump of a name: `getHTTPServer2`, `userIDs`.
_HASH = r"(?<![A-Za-z0-9])(?=[A-Za-z0-9]{0,12}[0-9][A-Za-z]{1,8}[0-9])[A-Za-z0-9]+"
_PART = _HASH + r"|[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])[0-9]*|[A-Z]?[a-z]+[0-9]*|[0-9]+[a-z]*"
# Thai and Lao, Myanmar, Hangul, Khmer, kana and Han.
_UNSPACED = ((0xE00, 0xEFF), (0x1000, 0x11FF), (0x1780, 0x17FF), (0x3005, 0xD7FF), (0x20000, 0x323AF))


def terms(text: str) -> list[str]:
    """Return the terms of `text` in order, with repeats, and without function words."""
    return list(chain.from_iterable(map(terms_of_word, text.split())))


def content_terms(text: str) -> set[str]:
    """The distinct terms of `text`, stemmed and without function words."""
    return set(terms(text))


def terms_of_word(word: str) -> tuple[str, ...]:
    """The terms of a piece of text that has no white space in it."""
    return _remembered(word) if len(word) <= 2 * LONGEST_TERM else _split(word)


def _split(word: str) -> tuple[str, ...]:
    if not word.isascii():
        return _foreign_terms(word)
    if word.isalpha() and (word.islower() or word.istitle()):
        return _plain(word.lower())
    return tuple(chain.from_iterable(map(_run_terms, re.findall(_RUN, word))))


_remembered = lru_cache(maxsize=4096)(_split)


def _plain(word: str) -> tuple[str, ...]:
    is_empty = word in FUNCTION_WORDS or (len(word) < 2 and not word.isdigit())
    return () if is_empty else (stem(word[:LONGEST_TERM]),)


def _run_terms(run: str) -> Iterator[str]:
    """Return the terms of each name in a path, or of a single name."""
    names = run.replace("\\", "/").split("/")
    return chain.from_iterable(
        _remembered_name(name) if len(name) <= LONGEST_TERM else _name_terms(name) for name in names
    )


def _name_terms(name: str) -> tuple[str, ...]:
    """Return the terms of a name such as `std::vec` or `app.parse_config`: its parts, and the whole."""
    pieces = [re.findall(_PART, piece) for piece in name.replace(":", ".").split(".")]
    parts = [part.lower() for piece in pieces for part in piece]
    found = [term for part in parts for term in _plain(part)]
    wholes = {"".join(piece).lower() for piece in (*pieces, parts) if len(piece) > 1}
    found += sorted(stem(whole) for whole in wholes if len(whole) <= LONGEST_TERM)
    if parts and (symbol := _symbolic(name.rstrip(".:").lower(), parts)):
        found.append(symbol[:LONGEST_TERM])
    return tuple(found)


_remembered_name = lru_cache(maxsize=4096)(_name_terms)


def _symbolic(name: str, parts: list[str]) -> str:
    """Return a term that keeps the signs of an option or of a name such as `c++`; "" for other names."""
    if name.startswith("-") and name.lstrip("-")[:1].isalpha():
        return "-" + "".join(parts)
    return name if name in ("c++", "g++", "c#", "f#") else ""


def _foreign_terms(word: str) -> tuple[str, ...]:
    import unicodedata

    # Accents go, so that `cafe` finds `café`. The marks of other scripts are letters in their own right.
    bare = "".join(char for char in unicodedata.normalize("NFKD", word) if not "\u0300" <= char <= "\u036f")
    letters = (
        char if char.isascii() or unicodedata.category(char)[0] in "LMN" else " "
        for char in unicodedata.normalize("NFC", bare)
    )
    found: list[str] = []
    for unspaced, chars in groupby(letters, is_unspaced):
        run = "".join(chars)
        if unspaced:
            found += [first + second for first, second in pairwise(run)] or [run]
            continue
        for piece in run.split():
            found += _split(piece) if piece.isascii() else _spaced_terms(piece.casefold())
    return tuple(found)


def _spaced_terms(piece: str) -> list[str]:
    return [term for word in re.findall(r"[^\x00-/:-`{-\x7f]+", piece) for term in _plain(word)]


def is_unspaced(char: str) -> bool:
    return char >= "\u0e00" and any(first <= ord(char) <= last for first, last in _UNSPACED)
