"""Which passages answer a question, and whether any does."""

import math
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from hardwon.knowledge.ask import excerpts
from hardwon.knowledge.ask.dates import ALWAYS
from hardwon.knowledge.ask.questions import Intent, Question, about_the_past
from hardwon.model.passages import Passage, PassageKind
from hardwon.parsing import prose
from hardwon.parsing.tokenizer import terms
from hardwon.store import passages, timeline
from hardwon.store.context import Context, Scope
from hardwon.store.search import passage_search
from hardwon.store.search.asking import is_everyday
from hardwon.store.search.passage_search import Found, Match

CANDIDATES = 30
PROSE: dict[PassageKind, float] = {"answer": 1, "plan": 1, "report": 0.9, "note": 0.95, "prompt": 0.9, "commit": 0.95}
KINDS: dict[Intent, dict[PassageKind, float]] = {"where": PROSE | {"edit": 0.9}}
REASON = 0.05
"""What a passage gains by giving a reason, where the question is why."""
SHORT_CHARS = 150
SHORT = 0.7
"""What is left of the score of the shortest remark, which may name a matter but cannot explain it."""
ANNOUNCEMENT = 0.85
"""The same for a remark that ends in a colon, and so only says what comes next."""
ANSWER_OF_PROMPT = 0.9
COPY = 0.7
"""The share of a passage's terms that a better one must hold for it to be left out."""

LEAST_COVERAGE = (0.28, 0.33, 0.5)
"""What a passage must cover of a question with no, one and more telling words that the history has never had."""
SURE_LIKENESS = 0.3
LEAST_SHARE = 0.45
"""Of the best score, for a passage to be quoted."""
_JUDGED = 15

_CHANGE = (
    r"(?i)\b(?:switch(?:ed)?|revert(?:ed)?|drop(?:ped)?|(?:replace|remove|migrate|move|rename)d?|abandoned|no longer)\b"
    r"|改[用为為成]|移除|不再"
)
SAME_MATTER = 0.55
"""The part of the weight of a question's telling terms that a sentence must hold to be about its subject."""
AS_GOOD = 0.75
"""Of the best score, for a later passage to go first."""


class Candidate(NamedTuple):
    passage: Passage
    match: Match
    """With its final score."""


class Choice(NamedTuple):
    candidates: list[Candidate]
    """Best first, and none if nothing answers the question."""
    weights: dict[str, float]


def choose(ctx: Context, question: Question, scope: Scope, branch: str = "", *, by_meaning: bool = True) -> Choice:
    """Passages of the question's period and of `branch` are chosen if there are any, and otherwise all."""
    is_narrow = question.times != ALWAYS or bool(branch)
    kinds = KINDS.get(question.intent, PROSE)
    # Most candidates lie outside a period, and files are chosen by the votes of many.
    limit = CANDIDATES * (5 if is_narrow else 2 if question.intent == "where" else 1)
    found = passage_search.search(ctx, question.terms, scope, kinds, limit, meaning_of=question.text * by_meaning)
    stored = passages.many(ctx, [match.id for match in found.matches])
    every = [Candidate(stored[match.id], match) for match in found.matches]
    inside = [one for one in every if one.passage.time in question.times and branch in ("", one.passage.branch)]
    for candidates in (inside, every) if is_narrow else (every,):
        weighed = (_weighed(question, one) for one in _with_answers(ctx, question, candidates))
        ranked = sorted(weighed, key=lambda one: -one.match.score)
        if _answers(question, ranked, found):
            return Choice(ranked, found.weights)
    return Choice([], found.weights)


def distinct(candidates: list[Candidate]) -> Iterator[Candidate]:
    """Yield the texts that are nearly as good as the best. Of near copies, the latest stands for all."""
    kept: list[Candidate] = []
    for one in candidates:
        if one.match.score < LEAST_SHARE * candidates[0].match.score:
            return
        own = one.match.terms
        if one.passage.kind != "edit" and not any(len(own & other.match.terms) >= COPY * len(own) for other in kept):
            kept.append(one)
            later = (other for other in candidates if _is_later(other.passage, one.passage) and _is_copy(other, one))
            yield max(later, key=lambda other: other.passage.time, default=one)


def _is_copy(one: Candidate, other: Candidate) -> bool:
    """Whether each holds most of the other's terms. The later may differ in the one value that has changed."""
    shared = len(one.match.terms & other.match.terms)
    return shared >= COPY * max(len(one.match.terms), len(other.match.terms))


def overruling(question: Question, choice: Choice) -> Candidate | None:
    """Return the latest passage, from after the best one, that tells of a change to the question's subject.

    Its text begins at the sentence that does.
    """
    if not (best := next(distinct(choice.candidates), None)) or not choice.weights:
        return None
    subject = {term: weight for term, weight in choice.weights.items() if question.terms[term] >= 1} or choice.weights

    def is_about(held: Collection[str]) -> bool:
        shared = [weight for term, weight in subject.items() if term in held]
        return len(shared) >= min(len(subject), 2) and sum(shared) >= SAME_MATTER * sum(subject.values())

    later = [one for one in choice.candidates if _is_later(one.passage, best.passage) and is_about(one.match.terms)]
    for one in sorted(later, key=lambda one: -one.passage.time):
        sentences = prose.sentences(one.passage.text)
        for place, sentence in enumerate(sentences):
            held = set(terms(sentence))
            # A change that the question itself names is what it asks about.
            changes = set(terms(" ".join(re.findall(_CHANGE, sentence)))) - question.terms.keys()
            if is_about(held) and (changes or (held >= subject.keys() and " now " in sentence)):
                text = "… " * (place > 0) + "".join(sentences[place:])
                return one._replace(passage=one.passage._replace(text=text))
    return None


def is_as_good(one: Candidate, best: Candidate) -> bool:
    """Whether a passage is later than the best and says as much of the question, so that it is the one to go by."""
    is_close = one.match.covered >= best.match.covered and one.match.score >= AS_GOOD * best.match.score
    return is_close and _is_later(one.passage, best.passage)


def _is_later(passage: Passage, earlier: Passage) -> bool:
    """Whether it is from a later turn or commit, and says what was done: a plan or a report may never be followed."""
    is_done = passage.kind in ("answer", "commit", "prompt")
    return is_done and passage.turn != earlier.turn and passage.time > earlier.time


def _with_answers(ctx: Context, question: Question, candidates: list[Candidate]) -> list[Candidate]:
    """Add the answers to the best prompts. A prompt that only asks, as the present one does, is no answer itself."""
    prompts = {one.passage.turn: one for one in reversed(candidates[:8]) if one.passage.kind == "prompt"}
    answered = {one.passage.turn for one in candidates[:8] if one.passage.kind == "answer"}
    answers = {one.turn: one for one in timeline.of_turns(ctx, list(prompts.keys() - answered), ["answer"])}
    added = []
    for turn, answer in answers.items():
        match = prompts[turn].match
        held = frozenset(terms(answer.text))
        added.append(Candidate(answer, match._replace(id=answer.id, score=ANSWER_OF_PROMPT * match.score, terms=held)))
    ids = {answer.id for answer in answers.values()}
    return added + [one for one in candidates if one.passage.id not in ids and not _only_asks(question, one)]


def _only_asks(question: Question, one: Candidate) -> bool:
    if one.passage.kind != "prompt":
        return False
    text = " ".join(one.passage.text.split())
    if len(text) < SHORT_CHARS and (text.endswith(("?", "？")) or about_the_past(text)):
        return True
    return text == question.text or (question.text in text and bool(about_the_past(question.text)))


def _weighed(question: Question, one: Candidate) -> Candidate:
    passage, factor = one.passage, 1.0
    if question.intent != "where":
        factor = SHORT + (1 - SHORT) * min(len(passage.text.encode()) / SHORT_CHARS, 1)
        factor *= ANNOUNCEMENT if passage.kind == "note" and passage.text.endswith((":", "：")) else 1
    if question.intent == "why" and excerpts.GIVES_A_REASON.search(passage.text):
        factor *= 1 + REASON
    return Candidate(passage, one.match._replace(score=one.match.score * factor))


def _answers(question: Question, ranked: list[Candidate], found: Found) -> bool:
    """Whether the best passages hold every name in the question, and one of them covers enough of it."""
    matches = [one.match for one in ranked[:_JUDGED]]
    if not question.is_named_in({term for match in matches for term in match.covered}):
        return False
    unheard = sum(factor >= 1 and term not in found.weights for term, factor in question.terms.items())
    # Among few passages, few share words with a question by chance, and most words are unheard of.
    strictness = min(0.4 + 0.2 * math.log10(found.searched + 1), 1)
    least, sure = strictness * LEAST_COVERAGE[min(unheard, 2)], strictness * SURE_LIKENESS
    telling = {term for term in question.terms if not is_everyday(term)} or question.terms.keys()
    return any((one.coverage >= least and one.covered & telling) or one.likeness >= sure for one in matches)
