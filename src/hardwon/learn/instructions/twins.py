"""Instructions that say nearly the same, or the opposite. The agent judges all but the plain cases."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from hardwon import kinds
from hardwon.kinds import contradictions
from hardwon.model.lessons import Lesson
from hardwon.model.records import GLOBAL
from hardwon.parsing import tokenizer
from hardwon.parsing.english import EVERYDAY_WORDS, stem
from hardwon.store import lessons
from hardwon.store.context import Context

_CLAUSE = r"[,;]|\.\s|\bbut\b|(?=\b(?:instead of|rather than)\b)|(?<!do)(?<!must)(?<!should) (?=not\b|and never\b)"
_AGAINST = r"\b(?:not|no|never|don't|dont|avoid|stop|instead of|rather than|nicht|nie|kein\w*|statt|pas|nunca|не)\b"
_CHOICE = r"\b(?:use|using|prefer|with|via|nutze|benutze|verwende|utilise|usa|используй) +(?:only |the |an? )?(\S+)"
_LEAST_SHARE = 0.2
_FILLERS = "always never use prefer please avoid stop instead rather now future ever anymore must remember"


class _Sides(NamedTuple):
    favoured: set[str]
    rejected: set[str]
    chosen: set[str]
    """What it says to use."""


def standing(ctx: Context, project: str) -> list[Lesson]:
    """Return the instructions that apply in a project or wait to."""
    return lessons.select(ctx, (project, GLOBAL), kinds=[kinds.PREFERENCE.name], states=("active", "held"))


def nearest(words: str, candidates: list[Lesson]) -> Lesson | None:
    """Return the instruction that is most likely about the same thing as these words, if any is."""
    mine = _terms(words)
    scored = [(_likeness(mine, lesson), lesson.state == "active", lesson) for lesson in candidates]
    likeness, _, lesson = max(scored, key=lambda found: found[:2], default=(0, False, None))
    return lesson if likeness else None


def contradicts(text: str, lesson: Lesson) -> bool:
    """Whether an instruction says the opposite of a lesson, as "use pnpm, not npm" does of "use npm"."""
    if contradictions.of_advice(lesson._replace(text=text)).contradicts(kinds.stance(lesson)):
        return True
    new, old = _sides(text), _sides(lesson.text)
    return _reverses(new, old) or _reverses(old, new)


def _likeness(mine: frozenset[str], lesson: Lesson) -> float:
    """Return the share of the shorter one's terms that both have, or 0 if that says too little."""
    detail, best = kinds.PREFERENCE.detail(lesson), 0.0
    for other in (lesson.text, detail.quote, " ".join(map(str, detail.check.values()))):
        theirs = _terms(other)
        shared = mine & theirs
        if len(shared) > 1 or (shared and not shared <= _everyday_terms()):
            best = max(best, len(shared) / min(len(mine), len(theirs)))
    return best if best >= _LEAST_SHARE else 0


@lru_cache(maxsize=1024)  # A server compares the same instructions with each prompt.
def _terms(text: str) -> frozenset[str]:
    return frozenset(tokenizer.terms(text)) - _filler_terms()


@cache
def _filler_terms() -> frozenset[str]:
    return frozenset(tokenizer.terms(_FILLERS))


@cache
def _everyday_terms() -> frozenset[str]:
    return frozenset(map(stem, EVERYDAY_WORDS))


def _sides(text: str) -> _Sides:
    sides = _Sides(set(), set(), set())
    for clause in re.split(_CLAUSE, text.lower().replace("’", "'").partition(" because ")[0]):
        if re.search(_AGAINST, clause):
            sides.rejected.update(_terms(re.sub(_AGAINST, " ", clause)))
        else:
            sides.favoured.update(_terms(clause))
            sides.chosen.update(_terms(" ".join(re.findall(_CHOICE, clause))))
    return sides


def _reverses(one: _Sides, other: _Sides) -> bool:
    """Whether `one` rejects just what `other` asks for, and is not limited to some narrower case."""
    dropped = other.favoured - one.favoured
    if not one.rejected or not one.rejected <= dropped or len(one.favoured - other.favoured) > len(one.rejected):
        return False
    return dropped == one.rejected or (bool(one.favoured) and other.chosen == one.rejected)
