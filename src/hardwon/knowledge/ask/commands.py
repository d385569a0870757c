"""The commands that answer a question about how to do something.

A command seldom has the words of a question. So a goal, such as `cargo test`, also gains by being named in the passages
that do have them, by being run in their turns, and by being a habit.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from hardwon.knowledge.ask import quotes
from hardwon.knowledge.ask.choosing import Candidate
from hardwon.knowledge.ask.questions import Question
from hardwon.knowledge.ask.quotes import Quote
from hardwon.model.passages import Passage
from hardwon.model.records import Job
from hardwon.model.text import word_set
from hardwon.parsing import commands, effects, jobs, risk, shell
from hardwon.parsing.tokenizer import terms
from hardwon.store import passages, timeline
from hardwon.store.checkouts import is_absolute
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
_DESTRUCTIVE = {effects.DELETES, effects.DISCARDS, effects.FORCES}
_JOB_WORDS: dict[Job, frozenset[str]] = {
    "test": frozenset(terms("test spec")),
    "checks": frozenset(terms("check verify")),
    "lint": frozenset(terms("lint linter")),
    "types": frozenset(terms("type typecheck typechecker")),
    "format": frozenset(terms("format formatter")),
    "build": frozenset(terms("build built compile")),
    "setup": frozenset(terms("setup install dependency dependencies")),
    "run": frozenset(terms("start launch")),
}
_OF_ANY_JOB = frozenset(
    terms(
        "how what what's which to do does did can should is are was i we you one the a all my our this it here"
        " in for of and from on run execute use up command line terminal shell project repo repository app program"
        " code suite single whole full locally"
    )
)
_CHECKED = word_set("test lint types")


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
    if purposes and jobs_asked(question):
        worth = {goal: value for goal, value in worth.items() if _purpose(goal) in purposes}
    ranked = sorted(((worth[goal] * (1 + HABIT * math.log(habits[goal])), goal) for goal in worth), reverse=True)
    best = [goal for value, goal in ranked[:count] if value >= max(LEAST_SHARE * ranked[0][0], LEAST_WORTH)]
    return _quotes(ctx, question, scope, best, matched)


def jobs_named(words: Collection[str]) -> list[Job]:
    return [job for job, known in _JOB_WORDS.items() if not known.isdisjoint(words)]


def jobs_asked(question: Question) -> list[Job]:
    """Return the jobs that a question names, if it names nothing else. "The parser's tests" does."""
    words = terms(re.sub(r"(?i)\bset (\w+ ){0,2}up\b", "setup", question.text))
    named = jobs_named(words)
    if set(words).difference(_OF_ANY_JOB, *_JOB_WORDS.values()):
        return []
    if _CHECKED.intersection(named):
        return [*(job for job in named if job != "checks"), "checks"]
    return named or (["run"] if "run" in words else [])


def beside(ctx: Context, question: Question, scope: Scope, known: Sequence[Quote], count: int) -> list[Quote]:
    """Return other commands for the whole of a job than the `known`, if they have passed again and again."""
    asked, habits = jobs_asked(question), timeline.goals(ctx, scope)
    told = {commands.goal(part) for quote in known for part in shell.split(quote.text.partition(" <")[0])}
    others: list[Quote] = []
    for goal in sorted(habits.keys() - told, key=lambda goal: (-habits[goal], goal)):
        if len(others) < count and (job := jobs.by_name(shell.Command(tuple(goal.split())))) and job in asked:
            runs = [run for run in timeline.runs_of(ctx, scope, goal, _RUNS) if _does_whole(run, job)]
            uses = Counter((run.text, run.folder) for run in runs)
            habitual = [run for run in runs if uses[run.text, run.folder] > 1]
            others += [_quote(habitual, {})] if habitual else []
    return others


def _does_whole(run: Passage, job: Job) -> bool:
    """Whether a run passed, inside the project, and did all of a job and nothing else."""
    parts = shell.split(run.text)
    is_plain = len(parts) == 1 and not jobs.scope_of(parts[0], job).selection and not risk.risk(run.text)
    return is_plain and run.ref == "passed" and not is_absolute(run.folder)


def _by_purpose(ctx: Context, question: Question, scope: Scope, count: int) -> list[Quote]:
    """Return the most used commands for a job, if the question names only that: `rspec` for "run the tests"."""
    words = [word for word in commands.name_parts(question.text) if not all(map(is_everyday, terms(word)))]
    purposes = set(map(_purpose, words))
    if question.intent != "how" or "" in purposes or not question.text.isascii():
        return []
    habits = timeline.goals(ctx, scope)
    goals = sorted((goal for goal in habits if _purpose(goal) in purposes), key=lambda goal: (-habits[goal], goal))
    return _quotes(ctx, question, scope, goals[:count], {})


def _quotes(
    ctx: Context, question: Question, scope: Scope, goals: list[str], matched: dict[Passage, float]
) -> list[Quote]:
    """Quote a run of each goal. One that destroys something answers only a question about doing just that."""
    barred = _DESTRUCTIVE.difference(map(effects.VERBS.get, commands.name_parts(question.text)))
    found = []
    for goal in goals:
        runs = dict.fromkeys(
            [*timeline.runs_of(ctx, scope, goal, _RUNS), *(run for run in matched if run.goal == goal)]
        )
        harmless = {text for text in {run.text for run in runs} if barred.isdisjoint(risk.effects_of(text))}
        found += [_quote([run for run in runs if run.text in harmless], matched)] if harmless else []
    return found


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


def _quote(every: list[Passage], matched: dict[Passage, float]) -> Quote:
    """Of a goal's variants, quote the one that best fits the question, is short, passed and is run most."""
    variants: dict[tuple[str, str], list[Passage]] = {}
    for run in every:
        variants.setdefault((run.text, run.folder), []).append(run)

    def worth(runs: list[Passage]) -> float:
        fit = 0.2 + max(matched.get(run, 0) for run in runs)
        passed = 1 if any(run.ref == "passed" for run in runs) else UNCERTAIN
        return fit * passed * (1 + HABIT * math.log(len(runs))) / (1 + len(runs[0].text) / LONG_CHARS)

    runs = max(variants.values(), key=worth)
    last = max(runs, key=lambda run: (run.ref == "passed", run.time))
    return quotes.of(last, last.text)._replace(remark=quotes.how_it_ran(runs))
