"""The little of the past that is sure enough to be told unasked."""

import os
import re

from hardwon.knowledge.ask import choosing, excerpts, questions
from hardwon.knowledge.ask.files import Files
from hardwon.model.passages import Passage
from hardwon.model.records import Trace
from hardwon.parsing import prose
from hardwon.parsing.tokenizer import terms
from hardwon.store import bookmarks, passages, timeline
from hardwon.store.context import Context
from hardwon.store.search import passage_search
from hardwon.store.search.asking import is_everyday

CLEAR_COVERAGE = 0.6
LEAST_SHARED = 2
"""Terms other than everyday ones that a question and its answer must share."""
TITLE_COVERAGE = 0.75
TASK_COVERAGE = 0.5
_TASK_CHARS = 400
_EXPLORES = r"(?i)\b(explor|investigat|research|understand|find|locate|trace|map|survey|search|look|how|where)"
_OF_EXPLORING = frozenset(terms("explore exploration investigate research locate survey search codebase thorough"))


def clear_answer(ctx: Context, trace: Trace, prompt: str, width: int) -> tuple[Passage, str] | None:
    """Return a passage of another conversation, with its excerpt, if the prompt plainly asks for what that says."""
    question = questions.read(questions.about_the_past(prompt))
    choice = choosing.choose(ctx, question, (trace.project,), by_meaning=False)
    others = [one for one in choice.candidates if one.passage.kind != "edit"]
    # What this conversation holds, the agent knows.
    if not others or others[0].passage.trace == trace.id:
        return None
    best = others[0]
    shared = [term for term in best.match.covered if not is_everyday(term)]
    if best.match.coverage < CLEAR_COVERAGE or len(shared) < LEAST_SHARED:
        return None
    passage = (choosing.overruling(question, choice) or best).passage
    return passage, excerpts.best(passage.text, choice.weights, width, wants_reason=question.intent == "why")


def standing_report(ctx: Context, trace: Trace, intent: str) -> Passage | None:
    """Return another conversation's report that covers a subagent's task, if its files are as they were."""
    title, _, task = intent.partition("\n")
    if not re.search(_EXPLORES, f"{title} {task[:60]}"):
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
        is_its_subject = _share(subject, set(terms(f"{report.heading} {report.text[:_TASK_CHARS]}"))) >= TASK_COVERAGE
        if covers and is_its_subject and report.trace != trace.id and _files_unchanged(ctx, report):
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
    if not paths or timeline.changes_to(ctx, scope, sorted(paths), range(report.time + 1, questions.ALWAYS.stop), 1):
        return False
    # A checkout renews a file's time. Until its transcript was read, the commits alone speak for an old report.
    since = max(report.time, bookmarks.read_at(ctx, report.trace or ""))
    try:
        return all(os.stat(os.path.join(root, path)).st_mtime_ns // 1_000_000 <= since for path in paths)
    except OSError:
        return False
