"""The commands that answer a question about how to do something."""

import math
from collections.abc import Sequence

from hardwon.knowledge.ask import quotes
from hardwon.knowledge.ask.questions import Question
from hardwon.knowledge.ask.quotes import Quote
from hardwon.model.passages import Passage
from hardwon.parsing import commands, shell
from hardwon.parsing.tokenizer import terms
from hardwon.store import passages
from hardwon.store.context import Context, Scope
from hardwon.store.search import passage_search

CANDIDATES = 50
HABIT = 0.25
"""What a command gains for being run in many conversations, which a one-off variant is not."""
UNCERTAIN = 0.8
LONG = 250
MENTIONED = 0.3
LEAST_SHARE = 0.45
LEAST_COVERAGE = 0.15
_OF_ONE_GOAL = 2


def find(ctx: Context, question: Question, scope: Scope, prose: Sequence[Passage], count: int) -> list[Quote]:
    """Return the best commands, each by its latest run. One that the best `prose` also names is the likelier."""
    found = passage_search.search(ctx, _with_purposes(question), scope, {"command": 1}, CANDIDATES)
    matches = [match for match in found.matches if match.coverage >= LEAST_COVERAGE]
    stored = passages.many(ctx, [match.id for match in matches])
    runs: dict[tuple[str, str], list[Passage]] = {}
    scores: dict[tuple[str, str], float] = {}
    for match in matches:
        run = stored[match.id]
        runs.setdefault((run.text, run.folder), []).append(run)
        scores.setdefault((run.text, run.folder), match.score)
    said = "\n".join(passage.text for passage in prose)
    for command, same in runs.items():
        passed = any(run.ref == "passed" for run in same)
        scores[command] *= (1 + HABIT * math.log(len(same))) * (1 if passed else UNCERTAIN)
        scores[command] *= (1 + MENTIONED * (f"`{command[0]}" in said)) / (1 + len(command[0]) / LONG)
    chosen: list[Quote] = []
    goals: list[tuple[str, ...]] = []
    for command in sorted(runs, key=scores.__getitem__, reverse=True):
        if len(chosen) == count or scores[command] < LEAST_SHARE * max(scores.values()):
            break
        goals.append(tuple(map(commands.goal, commands.work_in(command[0]))))
        if goals.count(goals[-1]) <= _OF_ONE_GOAL:
            chosen.append(_quote(runs[command]))
    return chosen


def _with_purposes(question: Question) -> dict[str, float]:
    """Add what commands call the job: `build` for compile, `lint` for check."""
    words = (shell.Command((word,)) for word in commands.name_parts(question.text))
    return dict.fromkeys(terms(" ".join(map(commands.purpose, words))), 0.5) | question.terms


def _quote(runs: list[Passage]) -> Quote:
    last = max(runs, key=lambda run: (run.ref == "passed", run.time))
    return quotes.of(last, last.text)._replace(remark=quotes.how_it_ran(runs))
