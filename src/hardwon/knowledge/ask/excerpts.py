"""The stretch of a text that best answers a question, in whole sentences."""

import re
from collections.abc import Mapping

from hardwon.model.text import one_line
from hardwon.parsing import prose
from hardwon.parsing.tokenizer import terms

REPEATED = 0.15
"""What a term is worth in each further sentence that holds it."""
LEADING = 0.1
"""What a stretch gains, at most, by having its matches early: a reason follows what it explains."""
REASON = 0.15
_SHORTEST_REPEAT = 30
GIVES_A_REASON = re.compile(
    r"\b(because|since|root cause|reasons?|why|caus(e[sd]?|ing)|due to|so that|to avoid|otherwise|which means"
    r"|the (problem|issue|bug))\b|因[为為]|原因|根因|[导導]致|避免|理由",
    re.IGNORECASE,
)


def without(text: str, quoted: str) -> str:
    """Return the text without its lines that are quoted already."""
    lines = ("…" if len(line) > _SHORTEST_REPEAT and line.strip() in quoted else line for line in text.split("\n"))
    return re.sub(r"…(\s*\n…)+", "…", "\n".join(lines))


def best(text: str, weights: Mapping[str, float], width: int, *, wants_reason: bool = False) -> str:
    """Return at most about `width` characters, with `…` where the text goes on."""
    text = re.sub(r"([ \t─═])\1+", r"\1", text.strip())
    if len(text) <= width:
        return text
    sentences = prose.sentences(text)
    held = [weights.keys() & terms(sentence) for sentence in sentences]
    reasons = [wants_reason and bool(GIVES_A_REASON.search(sentence)) for sentence in sentences]
    spans = []
    for start in range(len(sentences)):
        end, length, worth = start, 0, 0.0
        seen: set[str] = set()
        while end < len(sentences) and (end == start or length + len(sentences[end].rstrip()) <= width):
            found = sum(weights[term] * (REPEATED if term in seen else 1) for term in held[end])
            worth += found * (1 + LEADING * (1 - length / width))
            seen |= held[end]
            length += len(sentences[end])
            end += 1
        spans.append((round(worth * (1 + REASON * any(reasons[start:end])), 6), -start, end))
    _, start, end = max(spans)
    start = -start
    while start and sum(map(len, sentences[start - 1 : end])) <= width:
        start -= 1
    chosen = "".join(sentences[start:end]).strip()
    if len(chosen) > width:
        return "… " * (start > 0) + one_line(chosen, width)
    return "… " * (start > 0) + chosen + " …" * (end < len(sentences))
