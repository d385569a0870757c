"""What a question asks for: why, where or how, about which words, and of which time, branch or file."""

import re
import time
from collections.abc import Collection
from typing import Literal, NamedTuple

from hardwon.model import clock
from hardwon.parsing import prose
from hardwon.parsing.tokenizer import is_unspaced, terms, terms_of_word
from hardwon.store.search.asking import MOST_CHARACTERS, MOST_WORDS, is_everyday

Intent = Literal["why", "where", "how", "what"]

ALWAYS = range(-(2**62), 2**62)
EVERYDAY = 0.7
"""What an everyday word weighs, where any other weighs 1."""
NAME = 1.3
PAIR_OF_CHARACTERS = 0.5
"""In a script without spaces, each character is in two terms."""

_INTENTS: dict[Intent, str] = {
    "why": r"\b(why|reasons?|rationale|caused?|what (made|was making|was behind))\b|[为為]什[么麼]|[为為]何|原因",
    "where": r"^\W*(where|(in )?(which|what) (\w+ )?(files?|modules?|scripts?|folders?))\b"
    r"|[在于於]哪[里裡]?|哪[个個](文件|檔案)",
    "how": r"\bhow (to|(do|does|can|should) (i|we|you|one)|did (i|we|you) run|(is|are) .{1,40} (run|built))\b"
    r"|^\W*(what|which)('s| is| was)?( \w+){0,2} commands?\b|怎[么麼样樣]|如何",
}
_ABOUT_THE_PAST = (
    r"\b(why|how|where|what|when|which \w+) (did|had) (we|you|i)\b|\b(did|didn't|have|haven't) we (ever|already)\b"
    r"|\b(do|don't) you (remember|recall)\b|\bremind me\b|\bwhat was the (reason|decision|cause|fix)\b"
    r"|\bwhy ((do|are|don't|aren't) we|was|were)\b|\b(last time|previously)\b[^.!?\n]*\?"
    r"|(之前|上次|[当當]初)[^。\n]*([?？吗嗎]|什[么麼])"
)
_OF_ASKING = frozenset(terms("remember recall remind reason rationale decide decision choose pick behind earlier ago"))
_OF_ANY_WORK = frozenset(
    terms("session conversation commit history branch recently lately finish accomplish touch edit")
)
_THIS_BRANCH = r"\b(on |in )?(this|the current|my) branch\b"
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NUMBERS = {"a": 1, "one": 1, "two": 2, "three": 3, "few": 4, "four": 4, "five": 5, "six": 6, "ten": 10}
_DAYS_IN = {"day": 1, "week": 7, "month": 31}
_IN_ENGLISH = {"今天": "today", "昨天": "yesterday", "上[周週]": "last week", "[本这這][周週]": "this week"}
_COUNT = rf"\d{{1,4}}|{'|'.join(_NUMBERS)}"
_PERIOD = (
    r"\b(?P<since>since )?(?:(?P<day>today|this morning|yesterday|last night)|(?P<date>\d{4}-\d\d-\d\d)"
    rf"|(?:on |last )?(?P<weekday>{'|'.join(_WEEKDAYS)})|(?P<ago>{_COUNT}) (?P<ago_unit>day|week|month)s? ago"
    rf"|(?P<which>this|last|past) (?:(?P<count>{_COUNT}) )?(?P<unit>day|week|month)s?)\b"
)


class Question(NamedTuple):
    text: str
    intent: Intent
    terms: dict[str, float]
    """In their order, each with a factor for its weight."""
    names: list[tuple[str, ...]]
    """The terms of each word that is written as a name: `Redis`, `SAML`, `parse_config`."""
    times: range
    on_this_branch: bool
    path: str
    """The one path that it names, if any."""
    has_topic: bool
    """Whether it is about more than that time, branch or path."""

    def is_named_in(self, held: Collection[str]) -> bool:
        """Whether these terms hold each of its names, whole or in all its parts."""
        return all(name[-1] in held or all(part in held for part in name[:-1] or name) for name in self.names)


def read(text: str) -> Question:
    text = " ".join(text[:MOST_CHARACTERS].split()[:MOST_WORDS])
    intent: Intent = next((name for name, cue in _INTENTS.items() if re.search(cue, text, re.IGNORECASE)), "what")
    words = (
        re.sub(_INTENTS[intent], " ", text, flags=re.IGNORECASE) if not text.isascii() and intent != "what" else text
    )
    words = re.sub(r"\b(from|on|in) the (command line|terminal|shell)\b", " ", words) if intent == "how" else words
    words, times = _without_period(words)
    words, branches = re.subn(_THIS_BRANCH, " ", words, flags=re.IGNORECASE)
    paths = [words.strip()] if " " not in words.strip() and "/" in words else prose.paths_in(words.replace("\\", "/"))
    path = paths[0] if len(paths) == 1 else ""
    names = [terms_of_word(word) for word in _names(words)]
    named = {term for name in names for term in name}
    factors = {term: _factor(term, term in named) for term in terms(words)}
    # What is regenerated or rebuilt was first generated or built.
    again = terms(" ".join(re.findall(r"\bre-?([a-z]{5,})", words))) if intent == "how" else []
    factors |= {term: EVERYDAY for term in again if term not in factors}
    topic = factors.keys() - set(terms(path)) - _OF_ANY_WORK - _OF_ASKING
    has_topic = any(not is_everyday(term) and not re.search("[做了什么麼我们們]", term) for term in topic)
    if path and not has_topic:
        # Sharing only an extension or a folder does not make a passage one about this file.
        names += [(term,) for term in terms(path.rstrip("/").rpartition("/")[2])]
    return Question(text, intent, factors, list(filter(None, names)), times, bool(branches), path, has_topic)


def about_the_past(prompt: str) -> str:
    """Return the sentence of a prompt that plainly asks about the past, or ""."""
    return next((one for one in prose.sentences(prompt) if re.search(_ABOUT_THE_PAST, one, re.IGNORECASE)), "")


def _factor(term: str, is_name: bool) -> float:
    if term in _OF_ASKING:
        return EVERYDAY / 2
    if is_unspaced(term[0]):
        return PAIR_OF_CHARACTERS
    return EVERYDAY if is_everyday(term) else NAME if is_name else 1


def _names(text: str) -> list[str]:
    words = re.findall(r"(?<![.!?] )(?<!^)\b\w*[A-Z_]\w*", text, re.ASCII)
    return [word for word in words if not all(map(is_everyday, terms_of_word(word)))]


def _without_period(text: str) -> tuple[str, range]:
    """Return the text without the period that it names, and that period in the local time zone."""
    for chinese, english in _IN_ENGLISH.items() if not text.isascii() else ():
        text = re.sub(chinese, f" {english} ", text)
    if not (found := re.search(_PERIOD, text, re.IGNORECASE)):
        return text, ALWAYS
    first, end = _days({name: (value or "").lower() for name, value in found.groupdict().items()})
    return text.replace(found[0], " "), range(_midnight(first), _midnight(1 if found["since"] else end))


def _days(named: dict[str, str]) -> tuple[int, int]:
    """Return a period's first day and the day after its last, counted from today."""
    today = time.localtime(clock.now() // clock.SECOND)
    if named["day"]:
        first = -(named["day"] in ("yesterday", "last night"))
    elif named["weekday"]:
        first = -((today.tm_wday - _WEEKDAYS.index(named["weekday"])) % 7 or 7)
    elif named["date"]:
        year, month, day = map(int, named["date"].split("-"))
        noon = time.mktime((min(max(year, 1971), 2999), month, day, 12, 0, 0, 0, 0, -1)) * clock.SECOND
        first = int((noon - _midnight(0)) // clock.DAY)
    elif named["ago"]:
        length = _DAYS_IN[named["ago_unit"]]
        first = -_count(named["ago"]) * length - length // 2
        return first, first + length
    else:
        elapsed = {"day": 0, "week": today.tm_wday, "month": today.tm_mday - 1}[named["unit"]]
        length = _DAYS_IN[named["unit"]]
        if named["count"] or named["which"] == "past":
            return -_count(named["count"] or "1") * length, 1
        # "Last week" may mean the one before this or the last seven days, so it covers both.
        return -elapsed - length * (named["which"] == "last"), int(named["which"] == "this")
    return first, first + 1


def _count(word: str) -> int:
    return _NUMBERS.get(word) or min(int(word), 500)


def _midnight(days_from_today: int) -> int:
    year, month, day, *_ = time.localtime(clock.now() // clock.SECOND)
    return int(time.mktime((year, month, day + days_from_today, 0, 0, 0, 0, 0, -1))) * clock.SECOND
