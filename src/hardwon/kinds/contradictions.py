"""What a lesson is about and which side it takes: enough to tell, without a language model, that two contradict.

A false clash would silence a good lesson, so only the same words with the opposite sense count.
"""

import re
from typing import NamedTuple

from hardwon.kinds import habit_keys
from hardwon.model.ids import derived_id
from hardwon.model.lessons import Lesson
from hardwon.parsing.english import key_stem

_NEGATIONS = {"never", "not", "no", "dont", "cannot", "avoid", "stop", "disable"}
_FILLERS = {"a", "an", "the", "any", "always", "ever", "please", "do", "does", "should", "must", "can", "we", "you"}
_EMPTY_VERBS = {"use", "uses", "using", "prefer", "enable"}
_CONDITIONS = {"if", "when", "unless", "until", "while", "where", "that", "which"}
_PIVOTS = ("over", "before")


class Stance(NamedTuple):
    topic: str = ""
    """Equal for lessons that speak of the same thing; "" for one that can contradict nothing."""
    value: str = ""
    """What a `pref:name=value` chooses."""
    favours: bool | None = None
    """For the topic or against it; None for a choice that is neither."""

    def contradicts(self, other: "Stance") -> bool:
        if not self.topic or self.topic != other.topic:
            return False
        if {self.favours, other.favours} == {True, False}:
            return True
        agree = self.value == other.value or (self.favours is not None and self.favours == other.favours)
        return bool(self.value and other.value) and not agree


def of_advice(lesson: Lesson) -> Stance:
    """Return the stance of a lesson's text, under its trigger."""
    stance = _of_sentence(lesson.text)
    # "When deploying, do it" and "when testing, don't" agree.
    if stance.topic and lesson.trigger:
        stance = stance._replace(topic=derived_id(stance.topic, lesson.trigger.casefold()))
    return stance


def of_warning(lesson: Lesson) -> Stance:
    """Return the stance of an anti-pattern, which is against what it names even if its text does not say so."""
    stance = of_advice(lesson)
    return stance if starts_negative(lesson.text) else stance._replace(favours=not stance.favours)


def of_nothing(_lesson: Lesson) -> Stance:
    """Return the empty stance, for a kind that records an observation and so contradicts nothing."""
    return Stance()


def of_key(text: str) -> Stance:
    """Return the stance of a habit's key, such as `pref:indent=tabs`."""
    key = habit_keys.parse(text)
    if not key.setting:
        return _of_sentence(key.body)
    name, value = key.setting
    about, switch = _of_sentence(name), habit_keys.as_switch(value)
    topic = about.topic or derived_id("topic", name.casefold())
    if switch is not None:
        return Stance(topic, str(switch), switch == about.favours)
    # `pref:avoid=tabs` and `pref:avoid=globals` are a list, not a choice.
    if not about.favours:
        return _of_sentence(f"{name} {value}")
    return Stance(topic, " ".join(value.casefold().split()))


def starts_negative(text: str) -> bool:
    opening = [word for word in _words(text[:80]) if word not in _FILLERS][:1]
    return not _NEGATIONS.isdisjoint(opening)


def _of_sentence(text: str) -> Stance:
    words: list[str] = []
    favours, in_condition = True, False
    for word in _words(text):
        if word == "because":
            break
        in_condition = in_condition or word in _CONDITIONS
        if word in _NEGATIONS and not in_condition:
            favours = not favours
        elif word not in _FILLERS and word not in _EMPTY_VERBS:
            words.append(word if word in _PIVOTS else key_stem(word))
    words, swapped = _in_fixed_order(words)
    return Stance(derived_id("topic", *words) if words else "", favours=favours != swapped)


def _words(text: str) -> list[str]:
    text = text.casefold().replace("’", "'").replace("can't", "cannot").replace("n't", " not")
    text = re.sub(r"\b(?:instead[ -]of|rather[ -]than)\b|, not\b", " over", text)
    # A flag stays whole, so that `--no-verify` negates nothing.
    return re.findall(r"(?<![\w-])--?\w[\w-]*|[^\W_]+(?:\+\+|#)?", text)


def _in_fixed_order(words: list[str]) -> tuple[list[str], bool]:
    """Return the words in one order for both `a over b` and `b over a`, and whether that reversed their sense."""
    pivot = next((place for place, word in enumerate(words) if word in _PIVOTS), 0)
    before, after = set(words[:pivot]), set(words[pivot + 1 :])
    left = [word for word in words[:pivot] if word not in after]
    right = [word for word in words[pivot + 1 :] if word not in before]
    if not left or not right:
        return words, False
    rivals = sorted((left[-1], right[0]))
    return [*sorted(before & after), *left[:-1], *rivals, words[pivot], *right[1:]], rivals[0] != left[-1]
