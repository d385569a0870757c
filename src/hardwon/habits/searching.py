"""The query language of `search_instincts`: words are ANDed, and OR, NOT, "a phrase" and prefix* work."""

import re
from typing import NamedTuple

from hardwon.habits.records import pattern_of
from hardwon.model.lessons import Lesson
from hardwon.store import lessons
from hardwon.store.context import Context
from hardwon.store.database import to_json

_KEY, _EXPLANATION, _METADATA = 3, 2, 1
_OPERATORS = ("AND", "OR", "NOT")


class Clause(NamedTuple):
    """Terms in the form of `_spaced`, so that matching one is finding a substring."""

    wanted: list[str]
    unwanted: list[str]


def search(ctx: Context, query: str) -> list[Lesson]:
    """A match in the key counts more than one in the explanation or metadata; equal matches go by confidence."""
    known = [(lesson, _fields(lesson)) for lesson in lessons.select(ctx, None)]
    clauses = _parse(query)
    scored = [(_score(clauses, fields), lesson) for lesson, fields in known] if clauses else []
    # Half a word, or signs alone, can still be found as they were typed.
    if not any(score for score, _ in scored):
        typed = query.strip().casefold()
        scored = [
            (max((weight for weight, text in fields if typed in text), default=0), lesson) for lesson, fields in known
        ]
    return [lesson for score, lesson in sorted(scored, key=lambda pair: -pair[0]) if score]


def _fields(lesson: Lesson) -> list[tuple[int, str]]:
    explanation = f"{lesson.text} {lesson.reason} {lesson.detail.get('wrong', '')}"
    metadata = to_json(lesson.detail["metadata"]) if "metadata" in lesson.detail else ""
    return [
        (_KEY, pattern_of(lesson).casefold()),
        (_EXPLANATION, explanation.casefold()),
        (_METADATA, metadata.casefold()),
    ]


def _parse(query: str) -> list[Clause]:
    """The alternatives of a query; none if it is not well formed."""
    tokens = re.findall(r'"[^"]*"\*?|[^\s"]+', query)
    if not tokens or query.count('"') % 2 or tokens[0] in _OPERATORS or tokens[-1] in _OPERATORS:
        return []
    clauses = [Clause([], [])]
    for previous, token in zip(["", *tokens], tokens, strict=False):
        term = _spaced(token.casefold())
        if token == "OR":
            clauses.append(Clause([], []))
        elif token not in _OPERATORS and term.strip():
            side = clauses[-1].unwanted if previous == "NOT" else clauses[-1].wanted
            side.append(term.rstrip() if token.endswith("*") else term)
    return [clause for clause in clauses if clause.wanted]


def _score(clauses: list[Clause], fields: list[tuple[int, str]]) -> float:
    spaced = [(weight, _spaced(text)) for weight, text in fields]

    def weight_of(term: str) -> int:
        return max((weight for weight, text in spaced if term in text), default=0)

    best = 0.0
    for clause in clauses:
        weights = list(map(weight_of, clause.wanted))
        if all(weights) and not any(map(weight_of, clause.unwanted)):
            best = max(best, sum(weights) / len(weights))
    return best


def _spaced(text: str) -> str:
    """The words of `text`, each between spaces."""
    words = re.findall(r"[^\W_]+", text)
    return f" {' '.join(words)} "
