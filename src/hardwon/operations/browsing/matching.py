"""The records that hold all the words of a search, and where in them."""

from typing import NamedTuple

from hardwon.model.passages import Passage
from hardwon.model.records import Step
from hardwon.parsing import phrases
from hardwon.parsing.tokenizer import terms
from hardwon.store import documents, listings, passages, reindex, traces
from hardwon.store.context import Context, Scope
from hardwon.store.search import index, layout, query, snippets

_IN_MARKDOWN = ("answer", "note", "plan", "report", "wiki")
_GLANCES = ("read", "other")
_NOTES = ("entity", "observation", "wiki", "insight")
MOST_STEPS = 300
_MOST_NOTES = 40


class Match(NamedTuple):
    id: str
    """Of the record to open."""
    kind: str
    """That of a step, a passage or a note, or `branch`."""
    text: str
    time: int
    trace: str = ""
    project: str = ""
    """Given where there is no trace."""

    def snippet(self, words: str) -> list[str]:
        return snippets.pieces(phrases.plain(self.text) if self.kind in _IN_MARKDOWN else self.text, words)


def find(ctx: Context, words: str, scope: Scope, limit: int = MOST_STEPS) -> list[Match]:
    """Return the places in conversations, and the commits, best first."""
    if not phrases.wanted(words):
        return []
    with ctx.db.snapshot():
        ids = [hit.id for hit in _hits(ctx, words, scope, ["step", *layout.PASSAGES], limit)]
        if not terms(words):
            # The index leaves out words such as "do" and "all", of which a person's phrase may wholly be made.
            ids = listings.prompts_with(ctx, scope, words, limit)
        steps = {step.id: step for step in traces.steps_where(ctx, "id IN :ids", ids=ids)}
        texts = passages.many(ctx, ids)
        arrivals = listings.arrivals(ctx, scope, words)
    found = [Match(step, "branch", branch, time, trace) for trace, step, branch, time in arrivals]
    seen, quoted = set(), phrases.quoted(words)
    for record in filter(None, (steps.get(one) or texts.get(one) for one in ids)):
        match = _of_step(record) if isinstance(record, Step) else _of_passage(record)
        # A prompt, an answer or a command is both a step and a passage.
        same = (match.kind, record.id if isinstance(record, Step) else record.step or record.whole)
        if same not in seen and (not quoted or phrases.holds(match.text, quoted)):
            seen.add(same)
            found.append(match)
    # That a file was opened says least about it, though so short a step matches best.
    return sorted(found, key=lambda match: match.kind in _GLANCES)


def find_notes(ctx: Context, words: str, scope: Scope) -> list[Match]:
    """Return the entities, observations, wiki pages and insights, best first."""
    found = []
    with ctx.db.snapshot():
        for hit in _hits(ctx, words, scope, list(_NOTES), _MOST_NOTES):
            document = reindex.document_of(ctx, hit.kind, hit.id)
            if document and phrases.holds(text := documents.text_of(document), phrases.quoted(words)):
                found.append(Match(hit.record, hit.kind, text, document.time, project=document.projects[0]))
    return found


def by_trace(matches: list[Match]) -> dict[str, list[Match]]:
    grouped: dict[str, list[Match]] = {}
    for match in matches:
        if match.trace:
            grouped.setdefault(match.trace, []).append(match)
    return grouped


def _hits(ctx: Context, words: str, scope: Scope, kinds: list[str], limit: int) -> list[query.Hit]:
    hits = query.search(ctx, words, scope, kinds=kinds, limit=limit)
    held, wanted = index.terms_of(ctx, [hit.id for hit in hits]), set(terms(words))
    return [hit for hit in hits if held[hit.id] >= wanted]


def _of_step(step: Step) -> Match:
    return Match(step.id, step.kind, f"{step.action}\n{step.output}", step.time, step.trace)


def _of_passage(passage: Passage) -> Match:
    text = f"{passage.text}\n{passage.heading}"
    return Match(passage.whole, passage.kind, text, passage.time, passage.trace or "", passage.project)
