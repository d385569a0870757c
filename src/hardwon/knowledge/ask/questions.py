"""What a question asks for: why, where or how, about which words, and of which time, branch or file."""

import re
from collections.abc import Collection
from typing import Literal, NamedTuple

from hardwon.knowledge.ask import dates
from hardwon.parsing import prose
from hardwon.parsing.tokenizer import is_unspaced, terms, terms_of_word
from hardwon.store.search.asking import MOST_CHARACTERS, MOST_WORDS, is_everyday

Intent = Literal["why", "where", "how", "what"]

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
    terms("session conversation commit history branch finish accomplish touch edit activity project repo repository")
    + terms("summary summarize summarise recap")
)
_THIS_BRANCH = r"\b(on |in )?(this|the current|my) branch\b"
_LATELY = r"\b(most )?(recently|lately)\b"
_LATEST = (
    rf"{_LATELY}|\b(most )?(recent|last|latest|newest)"
    r"(?=\W*$| (time|thing|change|commit|work|session|conversation|activity|do|did|on this)(s|d|ed)?\b)"
)


class Question(NamedTuple):
    text: str
    intent: Intent
    terms: dict[str, float]
    """In their order, each with a factor for its weight."""
    names: list[tuple[str, ...]]
    """The terms of each word that is written as a name: `Redis`, `SAML`, `parse_config`."""
    times: range
    wants_latest: bool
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
    words, times = dates.without_period(words)
    wants_latest = intent not in ("why", "how") and bool(re.search(_LATEST, words, re.IGNORECASE))
    words = re.sub(_LATELY, " ", words, flags=re.IGNORECASE)
    words, branches = re.subn(_THIS_BRANCH, " ", words, flags=re.IGNORECASE)
    paths = [words.strip()] if " " not in words.strip() and "/" in words else prose.paths_in(words.replace("\\", "/"))
    path = paths[0] if len(paths) == 1 else ""
    names = [terms_of_word(word) for word in _names(words)]
    named = {term for name in names for term in name}
    factors = {term: _factor(term, term in named) for term in terms(words)}
    # What is regenerated or rebuilt was first generated or built.
    again = terms(" ".join(re.findall(r"\bre-?([a-z]{5,})", words))) if intent == "how" else []
    factors |= {term: EVERYDAY for term in again if term not in factors}
    topic = factors.keys() & terms(re.sub(_LATEST, " ", words, flags=re.IGNORECASE))
    topic -= {*terms(path), *_OF_ANY_WORK, *_OF_ASKING}
    has_topic = any(not is_everyday(term) and not re.search("[做了什么麼我们們]", term) for term in topic)
    if path and not has_topic:
        # Sharing only an extension or a folder does not make a passage one about this file.
        names += [(term,) for term in terms(path.rstrip("/").rpartition("/")[2])]
    names = list(filter(None, names))
    return Question(text, intent, factors, names, times, wants_latest, bool(branches), path, has_topic)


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
