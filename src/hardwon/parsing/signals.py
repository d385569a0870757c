"""How likely it is that what a person typed holds a lasting instruction, or corrects the agent."""

import re

from hardwon.parsing import cues

LIKELY = 3
"""The strength from which the agent is asked."""

_IN_ANY_SENTENCE = ((cues.LASTING, 3), (cues.REPROACH, 3), (cues.RULE_FILES, 3))
_IN_A_DIRECTION = (
    (cues.PROHIBITION, 3),
    (cues.OBLIGATION, 2),
    (cues.CHOICE, 2),
    (cues.CONTRAST, 1),
    (cues.OCCASION, 1),
)
_LONGEST_DIRECTION = 35
"""In words. A longer sentence, like a question, is thinking aloud, and holds weak cues by chance."""
_SHORT_PROMPT = 1_200
_LAID_OUT = r"[ \t]{2}|\t|[#>|$\[<{]|\*\*|---|\d{4}-\d\d|\d\d:\d\d|at \S+ \(|[\w./\\-]+:\d+"
_SENTENCE_END = r"(?<=[.!?])\s+|(?<=[。！？])|\n"
_NO_CUE = (
    r"(?i)^not\b|not (?:sure|yet)|never ?mind|"
    r"(?:do not|don'?t) (?:worry|care|need|know|think|see|understand|have)|i (?:\S+ )?remember"
)


def own_words(prompt: str) -> str:
    """Return what looks typed in a prompt. Of a long one, which is mostly pasted, that is its first and last lines."""
    outside_code = "\n".join(prompt.split("```")[::2])
    lines = [line for line in outside_code.splitlines() if line.strip()]
    if sum(map(len, lines)) > _SHORT_PROMPT:
        is_document = any(line.startswith("#") for line in lines)
        lines = lines[:1] if is_document else lines[:1] + lines[1:][-1:]
    return "\n".join(line[:_SHORT_PROMPT] for line in lines if not re.match(_LAID_OUT, line))


def sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in re.split(_SENTENCE_END, text) if sentence.strip()]


def strongest(prompt: str) -> tuple[int, str]:
    """Return the strength of the sentence that is most like an instruction, and that sentence."""
    return max(((_strength(sentence), sentence) for sentence in sentences(own_words(prompt))), default=(0, ""))


def corrections(prompt: str) -> list[str]:
    """Return the parts of a prompt that should hold for the rest of its conversation: all of one that objects."""
    words = own_words(prompt)
    if size(words) > 2 and cues.found(cues.OBJECTION, cues.prepared(" ".join(words.split()[:2])[:20])):
        return [words]
    return [one for one in sentences(words) if _strength(one) >= LIKELY or cues.found(cues.CHOICE, cues.prepared(one))]


def size(text: str) -> int:
    """Return about how many words a text has, also in a script without spaces."""
    return len(text.split()) + sum(char >= "\u3040" for char in text) // 2


def is_statement(text: str, words: int) -> bool:
    """Whether some sentence of at least that many words asks no question."""
    return any(size(sentence) >= words and sentence[-1] not in "?？" for sentence in sentences(text))


def _strength(sentence: str) -> int:
    if size(sentence) < 2:
        return 0
    text = cues.prepared(re.sub(_NO_CUE, "", sentence))
    directs = size(sentence) <= _LONGEST_DIRECTION and sentence[-1] not in "?？"
    return sum(weight for found, weight in _IN_ANY_SENTENCE + _IN_A_DIRECTION * directs if cues.found(found, text))
