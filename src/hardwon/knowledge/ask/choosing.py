"""Which passages answer a question, and whether any does."""

from collections.abc import Iterator
from typing import NamedTuple

from hardwon.knowledge.ask import excerpts
from hardwon.knowledge.ask.questions import ALWAYS, Intent, Question
from hardwon.model import clock
from hardwon.model.passages import Passage, PassageKind
from hardwon.parsing.tokenizer import terms
from hardwon.store import passages, timeline
from hardwon.store.context import Context, Scope
from hardwon.store.search import passage_search
from hardwon.store.search.passage_search import Match

CANDIDATES = 30
WHERE = 2
PROSE: dict[PassageKind, float] = {"answer": 1, "plan": 1, "report": 0.9, "note": 0.95, "prompt": 0.9, "commit": 0.95}
KINDS: dict[Intent, dict[PassageKind, float]] = {"where": PROSE | {"edit": 0.9}}
REASON = 0.05
"""What a passage gains by giving a reason, where the question is why."""
SHORT_CHARS = 150
SHORT = 0.7
"""What is left of the score of the shortest remark, which may name a matter but cannot explain it."""
ANNOUNCEMENT = 0.85
ANSWER_OF_PROMPT = 0.9
COPY = 0.7
"""The share of a passage's terms that a better one must hold for it to be left out."""

LEAST_COVERAGE = 0.34
SURE_LIKENESS = 0.3
LEAST_SHARE = 0.45
_JUDGED = 15

_CHANGES = frozenset(terms("switch replace revert remove drop migrate move rename instead longer abandon deprecate"))
_LATER_BY = clock.HOUR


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
    kinds, limit = (
        KINDS.get(question.intent, PROSE),
        CANDIDATES * (5 if is_narrow else WHERE if question.intent == "where" else 1),
    )
    found = passage_search.search(ctx, question.terms, scope, kinds, limit, meaning_of=question.text * by_meaning)
    stored = passages.many(ctx, [match.id for match in found.matches])
    every = [Candidate(stored[match.id], match) for match in found.matches]
    inside = [one for one in every if one.passage.time in question.times and branch in ("", one.passage.branch)]
    for candidates in (inside, every) if is_narrow else (every,):
        weighed = (_weighed(question, one) for one in _with_answers(ctx, question, candidates))
        ranked = sorted(weighed, key=lambda one: -one.match.score)
        if _answers(question, ranked):
            return Choice(ranked, found.weights)
    return Choice([], found.weights)


def distinct(candidates: list[Candidate]) -> Iterator[Candidate]:
    """Yield those that are nearly as good as the best, without near copies."""
    kept: list[Candidate] = []
    for one in candidates:
        if one.match.score < LEAST_SHARE * candidates[0].match.score:
            return
        own = one.match.terms
        copied = (other for other in kept if len(own & other.match.terms) >= COPY * len(own))
        if one.passage.kind != "edit" and not any(not _changes(one, other) for other in copied):
            kept.append(one)
            yield one


def overruling(chosen: list[Candidate], weights: dict[str, float]) -> Candidate | None:
    """Return the latest passage that is about the same as the best, is from later on, and tells of a change."""
    best = chosen[0]
    subject = sum(weights.get(term, 0) for term in best.match.terms)
    later = [
        one
        for one in chosen
        if _changes(one, best) and 2 * sum(weights.get(t, 0) for t in one.match.terms & best.match.terms) >= subject
    ]
    return max(later, key=lambda one: one.passage.time, default=None)


def _changes(one: Candidate, earlier: Candidate) -> bool:
    """Whether `one` is from a later conversation or commit, and has a word for a change that `earlier` lacks."""
    is_apart = one.passage.turn != earlier.passage.turn and one.passage.time > earlier.passage.time
    is_same_talk = one.passage.trace and one.passage.trace == earlier.passage.trace
    if not is_apart or (is_same_talk and one.passage.time < earlier.passage.time + _LATER_BY):
        return False
    return not _CHANGES.isdisjoint(one.match.terms - earlier.match.terms)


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
    text = one.passage.text.strip()
    return text == question.text or (text.endswith(("?", "？")) and len(text) < SHORT_CHARS)


def _weighed(question: Question, one: Candidate) -> Candidate:
    passage, factor = one.passage, 1.0
    if question.intent != "where":
        factor = SHORT + (1 - SHORT) * min(len(passage.text.encode()) / SHORT_CHARS, 1)
        factor *= ANNOUNCEMENT if passage.kind == "note" and passage.text.endswith((":", "：")) else 1
    if question.intent == "why" and excerpts.GIVES_A_REASON.search(passage.text):
        factor *= 1 + REASON
    return Candidate(passage, one.match._replace(score=one.match.score * factor))


def _answers(question: Question, ranked: list[Candidate]) -> bool:
    """Whether the best passages hold every name in the question, and one of them covers enough of it."""
    matches = [one.match for one in ranked[:_JUDGED]]
    if not question.is_named_in({term for match in matches for term in match.terms}):
        return False
    return any(match.coverage >= LEAST_COVERAGE or match.likeness >= SURE_LIKENESS for match in matches)
