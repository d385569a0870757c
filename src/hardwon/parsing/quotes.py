"""Finding a quotation in what a person typed, as a whole clause, so that cutting it cannot turn its sense."""

import re

from hardwon.parsing import cues, signals

_SAME_MARKS = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "`": None, "*": None})
_AROUND = " \"'.,;:!?-。，、；：！？"
_BREAKS = (*".,;:!?()—–。，、；：！？", " -", "- ")
_LEAD_INS = ("please", "pls", "also", "ok", "okay", "so", "but", "oh", "and", "bitte", "aber", "mais", "pero", "mas")
_JOINTS = (
    "and",
    "but",
    "so",
    "because",
    "since",
    "then",
    "please",
    "pls",
    "thanks",
    "und",
    "aber",
    "et",
    "y",
    "porque",
)
_DANGLING = ("never", "not", "don't", "dont", "ever", "avoid", "niemals", "nicht", "jamais", "nunca", "никогда")


def sentences_with(quote: str, typed: str) -> str:
    """Return the whole sentences of `typed` that hold `quote`, or "" unless it is one or more whole clauses there.

    Case, spacing, backticks and the kind of quotation mark do not matter. Code blocks and `>` lines count as pasted.
    """
    wanted = _plain(quote).strip(_AROUND)
    if signals.size(wanted) < 2:
        return ""
    lines = (line for line in "\n".join(typed.split("```")[::2]).splitlines() if not line.lstrip().startswith(">"))
    sentences = signals.sentences("\n".join(lines))
    plain = [_plain(sentence) for sentence in sentences]
    whole = " ".join(plain)
    starts = [0]
    for sentence in plain:
        starts.append(starts[-1] + len(sentence) + 1)
    # A full stop in Chinese or Japanese has no space after it, but the sentences above were joined with one.
    for match in re.finditer(re.sub("(?<=[。！？])(?:\\\\ )?", " ?", re.escape(wanted)), whole):
        first = max(n for n, start in enumerate(starts) if start <= match.start())
        last = max(n for n, start in enumerate(starts) if start < match.end())
        if _opens(whole[starts[first] : match.start()]) and _closes(whole[match.end() : starts[last + 1] - 1]):
            return " ".join(sentences[first : last + 1])
    return ""


def _plain(text: str) -> str:
    return " ".join(text.casefold().translate(_SAME_MARKS).split())


def _opens(before: str) -> bool:
    """Whether a clause begins after these first words of a sentence."""
    head = before.rstrip(" \"'")
    words = head.strip(_AROUND).split()
    if not words:
        return True
    if words[-1].strip(_AROUND) in _DANGLING or (head == before and before[-1].isascii() and before[-1] != "("):
        return False
    if head.endswith(_BREAKS):
        return True
    if words[-1] not in _LEAD_INS:
        return False
    rest = head.removesuffix(words[-1])
    # In "don't commit and push" the negation reaches past the "and".
    return _opens(rest) or words[-1] == "but" or not cues.found(cues.NEGATIONS, cues.prepared(rest))


def _closes(after: str) -> bool:
    """Whether a clause ends before these last words of a sentence."""
    tail = after.lstrip("\"'")
    if not tail.strip(_AROUND):
        return True
    if tail[0] == " ":
        return tail.split()[0].strip(_AROUND) in _JOINTS or tail[1:].startswith(("(", "- ", "—", "–"))
    # The dot of "CHANGELOG.md" ends nothing.
    return tail.startswith(_BREAKS) and (tail[1] == " " or not tail[0].isascii())
