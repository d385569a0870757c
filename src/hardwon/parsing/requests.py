"""Instructions that can be read without judgement: those after `remember:`, and a plain "always" or "never"."""

import re
from typing import NamedTuple

from hardwon.model.lessons import normalise
from hardwon.parsing.english import key_stem

_LONGEST_PROMPT, _MOST_LINES = 700, 6
_FEWEST_WORDS, _MOST_WORDS = 2, 30

_NOT_TYPED_OPENINGS = ("/", "<", "[", "{", "you are ", "your task", "implement the following", "plan:")
_PASTED_LINE = (
    r"(?im)^(?:[ \t]{2}|\t|[#>|$\[<{]|```|\*\*|---|\d{4}-\d\d|\d\d:\d\d|at \S+ \("
    r"|(?:error|warning|warn|info|debug|note|hint|fatal|traceback|npm|assistant|agent|system)\b[^\n]{0,20}[:!])"
    r"|^[\w./\\-]+:\d+|(?:says|said|wrote|log|output|message|comment|review|plan|steps):\s"
)
# A wish is also tacked on to a request, or follows a reproach.
_BREAK = r"(?i)(?<=[.!?;])\s+|\n|, (?=(?:and|but) (?:please )?(?:always|never) )|(?:(?<=told you)|(?<=again))[:,] "
_LEAD_IN = ("please", "and", "also", "but", "no", "nope", "ok", "okay", "oh", "actually", "just", "-", "*")
_OPENINGS = ("always", "never", "we always", "we never", "you should always", "you should never")
_STATEMENTS = {"remember": False, "remember everywhere": True}
_NOT_A_WISH = ("mind", "know", "think", "see", "seen", "understand", "get", "have", "had", "been")
_POINTERS = ("it", "that", "them")
_OF_THE_MOMENT = (
    *("for now", "right now", "not now", "this time", "for this", "at the moment", "yet", "today", "wait", "hang on"),
    *("later", "anything", "until", "first"),
)
_OF_THIS_TASK = ("this", "these", "those", "above", "below", "option")
_OF_THE_PROJECT = r"\b(?:in|for|on) this (?:repo|repository|project|codebase)\b"
_FILLERS = ("always", "please", "ever", "a", "an", "the", "any", "we", "you", "i", "should", "must", "here", "thanks")


class Statement(NamedTuple):
    text: str
    everywhere: bool


def statement(prompt: str) -> Statement | None:
    """Return what a prompt states after `remember:` or `remember everywhere:`, up to a blank line."""
    opening, colon, rest = prompt.strip().partition(":")
    if not colon or opening.lower() not in _STATEMENTS:
        return None
    return Statement(
        " ".join(rest.strip().replace("\r", "").partition("\n\n")[0].split()), _STATEMENTS[opening.lower()]
    )


def standing(prompt: str) -> list[str]:
    """Return the sentences of a prompt that say what to do "always" or "never"."""
    return [text for text in _directives(prompt) if _is_general(text)]


def key(text: str) -> str:
    """Return a preference's stored key: the same for "Don't mock the database" and "never mock a database"."""
    plain = re.sub(rf"{_OF_THE_PROJECT}|from now on", "", normalise(text).replace("’", "'"))
    plain = re.sub(r"\b(?:don'?t|do not)\b", "never", plain).replace("instead of", "not").replace("rather than", "not")
    return " ".join(key_stem(word) for word in words_of(plain) if word not in _FILLERS) or plain


def is_of_the_moment(text: str) -> bool:
    """Whether the words mean "not now" or ask something, rather than "not at all"."""
    return "?" in text or mentions(text, _OF_THE_MOMENT)


def mentions(text: str, phrases: tuple[str, ...]) -> bool:
    spaced = f" {' '.join(words_of(text))} "
    return any(f" {phrase} " in spaced for phrase in phrases)


def words_of(text: str) -> list[str]:
    words = (word.strip("`\"'()*,;:!?").rstrip(".") for word in text.lower().replace("’", "'").split())
    return [word for word in words if word]


def _directives(prompt: str) -> list[str]:
    if not mentions(prompt[:_LONGEST_PROMPT], _OPENINGS) or not _is_typed(prompt):
        return []
    return [text for sentence in re.split(_BREAK, prompt) if (text := _directive(sentence))]


def _is_typed(prompt: str) -> bool:
    """Whether a prompt looks typed by a person. Plans, logs and other agents' text are longer or laid out."""
    if len(prompt) > _LONGEST_PROMPT or prompt.count("\n") > _MOST_LINES:
        return False
    return not prompt.lower().startswith(_NOT_TYPED_OPENINGS) and not re.search(_PASTED_LINE, prompt)


def _directive(sentence: str) -> str:
    """Return the sentence without its lead-in if it tells the agent how to work, else ""."""
    words = sentence.split()
    while words and words[0].lower().strip(",:") in _LEAD_IN:
        del words[0]
    text = " ".join(words).rstrip(";")
    plain = " ".join(words_of(text))
    opening = next((opening for opening in _OPENINGS if plain.startswith(f"{opening} ")), "")
    if not opening or "?" in text or not text[0].isalpha() or not _FEWEST_WORDS <= len(words) <= _MOST_WORDS:
        return ""
    verb = plain.removeprefix(opening).split()[0]
    # "Always fails on CI" and "never worked" are reports.
    reports = opening in ("always", "never") and verb.endswith(("s", "ed")) and not verb.endswith(("ss", "eed"))
    return "" if reports or verb in _NOT_A_WISH else text


def _is_general(text: str) -> bool:
    plain = re.sub(_OF_THE_PROJECT, "", text.lower())
    if plain.startswith(("always ", "never ")):
        plain = " ".join(word for word in words_of(plain) if word not in ("first", "until", "anything", "wait"))
    points = any(word in _POINTERS for word in words_of(plain)[:4])
    return not (points or is_of_the_moment(plain) or mentions(plain, _OF_THIS_TASK))
