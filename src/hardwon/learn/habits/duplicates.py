"""Habits whose keys look alike. Keys that differ in one value, number or step look alike too, and are kept apart."""

import re
from collections import defaultdict
from typing import NamedTuple

from hardwon import kinds
from hardwon.kinds import habit_keys
from hardwon.lessons.records import category_of
from hardwon.model.lessons import Lesson
from hardwon.parsing.english import stem
from hardwon.store import lessons
from hardwon.store.context import Context

_SHORTEST_WORD_WITH_A_TYPO = 6


class Duplicate(NamedTuple):
    lesson: Lesson
    target: Lesson
    """The better proven of the two."""
    similarity: float
    certain: bool
    """They differ in spelling alone, so they may be merged without anyone looking."""


class Comparison:
    """Each habit is compared with those that were added before it, and paired with the best of them."""

    def __init__(self, threshold: float) -> None:
        self._threshold = threshold
        self._targets: dict[object, dict[str, Lesson]] = defaultdict(dict)
        self._added: dict[str, Lesson] = {}
        self._pairs: dict[str, Duplicate] = {}

    def __contains__(self, habit_id: str) -> bool:
        return habit_id in self._added

    def add(self, habit: Lesson) -> None:
        # Every server loads this module, and few compare habits. The library takes 4 MB.
        from rapidfuzz import process
        from rapidfuzz.distance import Indel

        peers, plain = self._targets[_shape(habit)], _plain(habit)
        alike = process.extract(plain, list(peers), scorer=Indel.normalized_similarity, score_cutoff=self._threshold)
        pairs = [
            Duplicate(habit, peers[text], round(score, 2), _spelt_alike(habit, peers[text]))
            for text, score, _ in alike
            if not _reordered(habit, peers[text]) and not self._is_paired(peers[text], habit)
        ]
        pairs = [pair for pair in pairs if pair.certain or not (_is_mined(habit) and _is_mined(pair.target))]
        self._added[habit.id] = habit
        if pairs:
            self._pairs[habit.id] = max(pairs, key=lambda pair: pair.certain)
        if not any(pair.certain for pair in pairs):
            peers.setdefault(plain, habit)

    def keep_only(self, habit_ids: set[str]) -> None:
        """Drop all other habits. One that loses its target goes too, so that it can be added again and find another."""
        gone = self._added.keys() - habit_ids
        for habit_id in gone | {pair.lesson.id for pair in self._pairs.values() if pair.target.id in gone}:
            habit = self._added.pop(habit_id)
            self._pairs.pop(habit_id, None)
            if (peers := self._targets[_shape(habit)]).get(_plain(habit)) is habit:
                del peers[_plain(habit)]

    def found(self) -> list[Duplicate]:
        """Return the pairs, most alike first."""
        return sorted(self._pairs.values(), key=lambda pair: -pair.similarity)

    def _is_paired(self, habit: Lesson, target: Lesson) -> bool:
        return habit.id in self._pairs and self._pairs[habit.id].target.id == target.id


def find(ctx: Context, threshold: float) -> list[Duplicate]:
    """Return each habit that looks like a better proven one, most alike first."""
    comparison = Comparison(threshold)
    for habit in sorted(lessons.select(ctx, None, kinds=[kinds.HABIT.name]), key=best_proven_first):
        comparison.add(habit)
    return comparison.found()


def best_proven_first(habit: Lesson) -> tuple[int, int]:
    return -habit.confidence, habit.first_seen


def _is_mined(habit: Lesson) -> bool:
    """A mined key holds commands as they ran, so another word in it makes another command."""
    return kinds.annotations(habit).source == "mined"


def _plain(habit: Lesson) -> str:
    return " ".join(map(" ".join, _parts(habit)))


def _parts(habit: Lesson) -> list[list[str]]:
    """The words of each step or member. A combination has no order."""
    key = habit_keys.parse(habit.key)
    parts = [_words(part) for part in key.parts]
    return sorted(parts) if key.prefix == "combo" else parts


def _words(text: str) -> list[str]:
    # Only separators are dropped: a flag's dashes and case, and any other sign, may carry the meaning.
    words = re.findall(r"(?<!\S)-\S+|[^\W_]+|[^\w\s-]", text)
    return [word if word.startswith("-") else word.casefold() for word in words]


def _shape(habit: Lesson) -> tuple[object, ...]:
    """What must be equal before two keys are compared at all."""
    key = habit_keys.parse(habit.key)
    value = key.setting[1].casefold() if key.setting else ""
    numbers = tuple(re.findall(r"\d+", key.body))
    return category_of(habit), len(key.parts), value, numbers, kinds.stance(habit).favours


def _reordered(one: Lesson, other: Lesson) -> bool:
    """Whether steps that both have come in a different order."""
    first, second = ([stem("".join(part)) for part in _parts(habit)] for habit in (one, other))
    return any(step in second and step != second[place] for place, step in enumerate(first))


def _spelt_alike(one: Lesson, other: Lesson) -> bool:
    return all(
        "".join(first) == "".join(second) or (len(first) == len(second) and all(map(_same_word, first, second)))
        for first, second in zip(_parts(one), _parts(other), strict=True)
    )


def _same_word(one: str, other: str) -> bool:
    """Whether two words differ at most by a plural or a typo. A changed letter, or one added in front, is no typo."""
    from rapidfuzz.distance import OSA

    short, long = sorted((one, other), key=len)
    # Only a word that can be spoken has a plural: `https` is not several `http`.
    if short == long or (long == f"{short}s" and len(short) > 2 and re.search("[aeiouy]", short)):
        return True
    dropped_or_swapped = OSA.distance(short, long) == 1 and (len(short) < len(long) or sorted(short) == sorted(long))
    return dropped_or_swapped and len(short) >= _SHORTEST_WORD_WITH_A_TYPO and short[0] == long[0]
