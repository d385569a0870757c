"""The commands that answer a question about how to do something.

A command seldom has the words of a question. So a goal, such as `cargo test`, also gains by being named in the passages
that do have them, by being run in their turns, and by being a habit.
"""

import math
from collections import defaultdict
from collections.abc import Sequence

from hardwon.knowledge.ask import quotes
from hardwon.knowledge.ask.choosing import Candidate
from hardwon.knowledge.ask.questions import Question
from hardwon.knowledge.ask.quotes import Quote
from hardwon.model.passages import Passage
from hardwon.parsing import commands, shell
from hardwon.parsing.tokenizer import terms
from hardwon.store import passages, timeline
from hardwon.store.context import Context, Scope
from hardwon.store.search import passage_search
from hardwon.store.search.asking import is_everyday

CANDIDATES = 50
# What a goal gains, where the best match by its own words is worth 1.
NAMED = 0.6
SAME_TURN = 0.3
IN_GOAL = 0.6
HABIT = 0.15
OTHER_JOB = 0.4
"""What is left of the worth of a build, where the question is about tests."""
UNCERTAIN = 0.8
"""What is left of the worth of a run whose outcome was not seen."""
LONG_CHARS = 150
LEAST_SHARE = 0.35
LEAST_WORTH = 0.4
FAIR_COVERAGE = 0.3
_TURNS = 8
_RUNS = 30


def find(
    ctx: Context, question: Question, scope: Scope, prose: Sequence[Candidate], count: int, least_coverage: float
) -> list[Quote]:
    """Return a command for each of the best goals. Without `prose`, one must cover that much of the question."""
    # What commands call the job: `build` for compile, `lint` for check.
    purposes = set(filter(None, map(_purpose, commands.name_parts(question.text))))
    wanted = dict.fromkeys(terms(" ".join(sorted(purposes))), 0.5) | question.terms
    found = passage_search.search(ctx, wanted, scope, {"command": 1}, CANDIDATES, meaning_of=question.text)
    telling = (one for one in found.matches if one.coverage >= least_coverage and question.is_named_in(one.covered))
    if not prose and not any(telling):
        return _by_purpose(ctx, question, scope, count)
    stored = passages.many(ctx, [match.id for match in found.matches])
    matched = {stored[match.id]: match.score / found.matches[0].score for match in found.matches}
    habits = timeline.goals(ctx, scope)
    by_words, by_prose = _worth_by_words(matched, found.weights), _worth_by_prose(ctx, prose, list(habits))
    # The best match may still be a poor one.
    sure = min(max((match.coverage for match in found.matches), default=0) / FAIR_COVERAGE, 1)
    worth = {goal: sure * by_words.get(goal, 0) + by_prose.get(goal, 0) for goal in by_words | by_prose}
    worth |= {goal: OTHER_JOB * worth[goal] for goal in worth if purposes and _purpose(goal) not in {"", *purposes}}
    ranked = sorted(((worth[goal] * (1 + HABIT * math.log(habits[goal])), goal) for goal in worth), reverse=True)
    best = [goal for value, goal in ranked[:count] if value >= max(LEAST_SHARE * ranked[0][0], LEAST_WORTH)]
    return [_quote(timeline.runs_of(ctx, scope, goal, _RUNS), matched) for goal in best]


def _by_purpose(ctx: Context, question: Question, scope: Scope, count: int) -> list[Quote]:
    """Return the most used commands for a job, if the question names only that: `rspec` for "run the tests"."""
    words = [word for word in commands.name_parts(question.text) if not all(map(is_everyday, terms(word)))]
    purposes = set(map(_purpose, words))
    if question.intent != "how" or "" in purposes or not question.text.isascii():
        return []
    habits = timeline.goals(ctx, scope)
    goals = sorted((goal for goal in habits if _purpose(goal) in purposes), key=lambda goal: (-habits[goal], goal))
    return [_quote(timeline.runs_of(ctx, scope, goal, _RUNS), {}) for goal in goals[:count]]


def _purpose(words: str) -> str:
    return commands.purpose(shell.Command(tuple(words.split())))


def _worth_by_words(matched: dict[Passage, float], weights: dict[str, float]) -> dict[str, float]:
    worth: dict[str, float] = {}
    heaviest = max(weights.values(), default=1)
    for run, score in matched.items():
        if run.goal not in worth:
            in_goal = min(sum(weights.get(term, 0) for term in set(terms(run.goal))) / heaviest, 1)
            worth[run.goal] = score**2 + IN_GOAL * in_goal
    return worth


def _worth_by_prose(ctx: Context, prose: Sequence[Candidate], goals: list[str]) -> dict[str, float]:
    named: dict[str, float] = defaultdict(float)
    turns: dict[str, float] = {}
    for passage, match in prose:
        vote = (match.score / prose[0].match.score) ** 3
        turns.setdefault(passage.turn, vote)
        text = passage.text.replace(" run ", " ")
        # A program's bare name may be any word, unless it is written as code.
        for goal in (goal for goal in goals if (goal if " " in goal else f"`{goal}") in text):
            named[goal] += vote
    beside: dict[str, float] = defaultdict(float)
    for run in timeline.of_turns(ctx, list(turns)[:_TURNS], ["command"]):
        beside[run.goal] = max(beside[run.goal], SAME_TURN * turns[run.turn])
    return {goal: NAMED * math.sqrt(min(named[goal], 2)) + beside[goal] for goal in named | beside}


def _quote(latest: list[Passage], matched: dict[Passage, float]) -> Quote:
    """Of a goal's variants, quote the one that best fits the question, is short, passed and is run most."""
    variants: dict[tuple[str, str], list[Passage]] = {}
    for run in dict.fromkeys([*latest, *(run for run in matched if run.goal == latest[0].goal)]):
        variants.setdefault((run.text, run.folder), []).append(run)

    def worth(runs: list[Passage]) -> float:
        fit = 0.2 + max(matched.get(run, 0) for run in runs)
        passed = 1 if any(run.ref == "passed" for run in runs) else UNCERTAIN
        return fit * passed * (1 + HABIT * math.log(len(runs))) / (1 + len(runs[0].text) / LONG_CHARS)

    runs = max(variants.values(), key=worth)
    last = max(runs, key=lambda run: (run.ref == "passed", run.time))
    return quotes.of(last, last.text)._replace(remark=quotes.how_it_ran(runs))
