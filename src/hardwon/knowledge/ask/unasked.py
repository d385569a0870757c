"""The little of the past that is sure enough to be told unasked."""

import os
import re
from itertools import islice

from hardwon.knowledge.ask import choosing, dates, excerpts, questions
from hardwon.knowledge.ask.choosing import Choice
from hardwon.knowledge.ask.files import Files
from hardwon.knowledge.ask.questions import Question
from hardwon.model.passages import Passage
from hardwon.model.records import Trace
from hardwon.parsing import prose
from hardwon.parsing.tokenizer import terms
from hardwon.store import bookmarks, passages, timeline
from hardwon.store.context import Context
from hardwon.store.search import passage_search
from hardwon.store.search.asking import is_everyday

CLEAR_COVERAGE = 0.6
CLEAR_LEAD = 1.35
"""How many times the score of any other turn's passage makes one the clear answer."""
LEAST_SHARED = 2
"""Terms other than everyday ones that a question and its answer must share."""
TITLE_COVERAGE = 0.75
TASK_COVERAGE = 0.5
_TRIED = 3
_TASK_CHARS = 400
_TITLE_CHARS = 200
_EXPLORES = (
    r"(?i)\b(explor|investigat|research|understand|find|locate|trace|map|survey|search|look|how|where)|搜[尋索]|探索"
)
_OF_THIS_CONVERSATION = r"(?i)\b(?:was|were) (?:it|this|that|they|these|those)\b"
"""A question whose subject is a pronoun is about what has just been said."""
_OF_EXPLORING = frozenset(
    terms("explore exploration investigate research locate survey search codebase thorough structure understand")
)


def clear_answer(ctx: Context, trace: Trace, prompt: str, width: int) -> tuple[Passage, str] | None:
    """Return a passage of another conversation, with its excerpt, if the prompt plainly asks for what that says."""
    question = questions.read(questions.about_the_past(prompt))
    if re.search(_OF_THIS_CONVERSATION, question.text):
        return None
    choice = choosing.choose(ctx, question, (trace.project,), by_meaning=False)
    # What this conversation holds, the agent knows.
    ranked = list(islice(choosing.distinct(choice.candidates), _TRIED))
    if not ranked or ranked[0].passage.trace == trace.id:
        return None
    rivals = [one.match.score for one in choice.candidates if one.passage.turn != ranked[0].passage.turn]
    stands_out = ranked[0].match.score >= CLEAR_LEAD * max(rivals, default=0)
    for one in (one for one in ranked if one.match.coverage >= CLEAR_COVERAGE and one.passage.trace != trace.id):
        excerpt = excerpts.best(one.passage.text, choice.weights, width, wants_reason=question.intent == "why")
        if (stands_out and one == ranked[0]) or _explains(question, choice, excerpt):
            if sum(not is_everyday(term) for term in one.match.covered) < min(
                LEAST_SHARED, len(_telling(question.text)) or 1
            ):
                return None
            later = choosing.overruling(question, choice)
            return (later.passage, excerpts.best(later.passage.text, {}, width)) if later else (one.passage, excerpt)
    return None


def _explains(question: Question, choice: Choice, excerpt: str) -> bool:
    """Whether the excerpt by itself is about the question, and gives a reason if one is asked for."""
    held = sum(choice.weights.get(term, 0) for term in set(terms(excerpt)))
    is_about = held >= CLEAR_COVERAGE * sum(choice.weights.values())
    return is_about and (question.intent != "why" or bool(excerpts.GIVES_A_REASON.search(excerpt)))


def standing_report(ctx: Context, trace: Trace, intent: str) -> Passage | None:
    """Return another conversation's report that covers a subagent's task, if its files are as they were."""
    title, _, task = intent.partition("\n")
    if not re.search(_EXPLORES, f"{title} {task.partition(' ')[0]}"):
        return None
    subject, details = (_telling(text) for text in (title, task[:_TASK_CHARS]))
    if not subject:
        return None
    wanted = dict.fromkeys(details, 0.5) | dict.fromkeys(subject, 1.0)
    found = passage_search.search(ctx, wanted, (trace.project,), {"report": 1}, 10)
    parts = passages.many(ctx, [match.id for match in found.matches])
    for part in list({parts[match.id].whole: parts[match.id] for match in found.matches}.values())[:3]:
        report = passages.in_full(ctx, part)
        held = set(terms(f"{report.heading} {report.text}"))
        covers = _share(subject, held) >= TITLE_COVERAGE and _share(details, held) >= TASK_COVERAGE
        is_its_subject = _share(subject, set(terms(f"{report.heading} {report.text[:_TITLE_CHARS]}"))) > TASK_COVERAGE
        has_explored = not report.heading or re.search(_EXPLORES, report.heading)
        if covers and is_its_subject and has_explored and report.trace != trace.id and _files_unchanged(ctx, report):
            return report
    return None


def _telling(text: str) -> list[str]:
    words = " ".join(word for word in text.split() if not word.startswith("/"))
    return [term for term in dict.fromkeys(terms(words)) if not is_everyday(term) and term not in _OF_EXPLORING]


def _share(wanted: list[str], held: set[str]) -> float:
    return len(held.intersection(wanted)) / len(wanted) if wanted else 1


def _files_unchanged(ctx: Context, report: Passage) -> bool:
    """Whether the report names files of the project, and neither the history nor the disk shows a change to one."""
    if not ctx.place or ctx.remote:
        return False
    root, scope = ctx.place.folder, (report.project,)
    paths: set[str] = set()
    for mention, known in Files(ctx, scope).resolve(prose.paths_in(report.text)).items():
        own = mention.removeprefix(f"{root}/")
        paths.update(known or [own] * (not os.path.isabs(own) and os.path.isfile(os.path.join(root, own))))
    if not paths or timeline.changes_to(ctx, scope, sorted(paths), range(report.time + 1, dates.ALWAYS.stop), 1):
        return False
    # A checkout renews a file's time. Until its transcript was read, the commits alone speak for an old report.
    since = max(report.time, bookmarks.read_at(ctx, report.trace or ""))
    try:
        return all(os.stat(os.path.join(root, path)).st_mtime_ns // 1_000_000 <= since for path in paths)
    except OSError:
        return False
