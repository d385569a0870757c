"""Adding a step to a long loop file without decoding, searching or copying the text of its earlier steps.

Those steps are cut out as bytes, one line stands in for them while the rest is edited, and they are put back on saving.
"""

import os
from collections.abc import Iterator
from functools import lru_cache

from hardwon.loops import entries
from hardwon.loops.document import ACTIVE
from hardwon.loops.markup import count_words
from hardwon.model import files
from hardwon.model.errors import InvalidInput
from hardwon.model.files import TextFile

_STEP = b"\n**Step "
_PIECE_BYTES = 32 * 1024


class FoldedFile(TextFile):
    raw: bytes
    """The whole file."""
    span: slice
    stand_in: bytes
    hidden_words: int
    """How many more words the file has than `text`."""

    def encode(self, text: str) -> bytes:
        before, after = super().encode(text).split(self.stand_in)
        return b"".join((before, memoryview(self.raw)[self.span], after))


def fold(raw: bytes) -> FoldedFile | None:
    """Return the file without all but the last step of its active context, or None if that would gain nothing."""
    heading = raw.find(f"\n# {ACTIVE}".encode())
    start = raw.find(_STEP, heading) + 1
    section_end = raw.find(b"\n# ", heading + 1)
    end = raw.rfind(_STEP, start, section_end if section_end >= 0 else len(raw))
    if heading < 0 or not start or end - start < _PIECE_BYTES:
        return None
    end -= raw[end - 1 : end] == b"\r"
    try:
        words, numbers = zip(*map(_measured, _pieces(raw, start, end)), strict=True)
        stand_in = f"**Step {max(numbers)}** {os.urandom(8).hex()}"
        folded = FoldedFile(*files.decode(raw[:start] + stand_in.encode() + raw[end:], ""))
    except (UnicodeDecodeError, InvalidInput):  # reading it whole will name the line
        return None
    folded.raw, folded.span, folded.stand_in = raw, slice(start, end), stand_in.encode()
    folded.hidden_words = sum(words) - count_words(stand_in)
    return folded


def _pieces(raw: bytes, start: int, end: int) -> Iterator[bytes]:
    """Cut between lines. As the file grows, all pieces but the last stay as they were."""
    while start < end:
        cut = raw.find(b"\n", start + _PIECE_BYTES, end) + 1 or end
        yield raw[start:cut]
        start = cut


@lru_cache(maxsize=128)
def _measured(piece: bytes) -> tuple[int, int]:
    """Return its number of words and its highest step."""
    text = piece.decode()
    return count_words(text), entries.highest_number(text)
