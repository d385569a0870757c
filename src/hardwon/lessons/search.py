"""The query language of `search_instincts`: words are ANDed, and OR, NOT, brackets, "a phrase" and prefix* work."""

import re
from collections.abc import Iterator

from hardwon import kinds
from hardwon.model.lessons import Lesson
from hardwon.store import lessons
from hardwon.store.context import Context
from hardwon.store.database import to_json

_KEY, _EXPLANATION, _METADATA = 3, 2, 1
_OPERATORS = ("AND", "OR", "NOT")
_MOST_BRACKETS = 20


def search(ctx: Context, query: str) -> list[Lesson]:
    """A match in the key counts more than one in the explanation or metadata; equal matches go by confidence."""
    known = [(lesson, _fields(lesson)) for lesson in lessons.select(ctx, None)]
    tokens = _tokens(query)
    scored = [
        (_score(iter(tokens), [(weight, _spaced(text)) for weight, text in fields]), lesson) for lesson, fields in known
    ]
    # Half a word, or signs alone, can still be found as they were typed.
    if not any(score for score, _ in scored):
        typed = query.strip().casefold()
        scored = [
            (max((weight for weight, text in fields if typed in text), default=0), lesson) for lesson, fields in known
        ]
    return [lesson for score, lesson in sorted(scored, key=lambda pair: -pair[0]) if score]


def _fields(lesson: Lesson) -> list[tuple[int, str]]:
    explanation = f"{lesson.text} {lesson.reason} {kinds.CORRECTION.detail(lesson).wrong}"
    metadata = to_json(attached) if (attached := kinds.annotations(lesson).metadata) else ""
    return [
        (_KEY, kinds.title(lesson).casefold()),
        (_EXPLANATION, explanation.casefold()),
        (_METADATA, metadata.casefold()),
    ]


def _tokens(query: str) -> list[str]:
    """Operators, brackets, and terms in the form of `_spaced`; none if the query is not well formed."""
    typed = re.findall(r'"[^"]*"\*?|[()]|[^\s"()]+', query)
    unbalanced = query.count('"') % 2 or not typed.count("(") == typed.count(")") <= _MOST_BRACKETS
    if not typed or unbalanced or typed[0] in _OPERATORS or typed[-1] in _OPERATORS:
        return []
    tokens = (token if token in (*_OPERATORS, "(", ")") else _term(token) for token in typed)
    return [token for token in tokens if token.strip() and token != "AND"]


def _term(token: str) -> str:
    spaced = _spaced(token.casefold())
    return spaced.rstrip() if token.endswith("*") else spaced


def _score(tokens: Iterator[str], fields: list[tuple[int, str]]) -> float:
    """The mean weight of the best alternative, reading up to a closing bracket. `fields` are `_spaced`."""
    alternatives: list[list[float]] = [[]]
    previous = ""
    while (token := next(tokens, ")")) != ")":
        if token == "OR":
            alternatives.append([])
        elif token != "NOT":
            holders = (weight for weight, text in fields if token in text)
            weight = _score(tokens, fields) if token == "(" else max(holders, default=0)
            if previous != "NOT":
                alternatives[-1].append(weight)
            elif weight:
                alternatives[-1].append(0)
        previous = token
    return max((sum(weights) / len(weights) for weights in alternatives if weights and all(weights)), default=0)


def _spaced(text: str) -> str:
    """The words of `text`, each between spaces."""
    words = re.findall(r"[^\W_]+", text)
    return f" {' '.join(words)} "
