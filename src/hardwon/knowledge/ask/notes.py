"""What agents and people wrote down on purpose and answers a question: lessons, notes, the wiki and reported tasks."""

from hardwon import kinds
from hardwon.knowledge.ask import excerpts
from hardwon.knowledge.ask.questions import Question
from hardwon.knowledge.ask.quotes import Quote
from hardwon.model.lessons import Lesson
from hardwon.model.records import Step, Trace
from hardwon.parsing.tokenizer import terms
from hardwon.store import documents, records, reindex, timeline, traces
from hardwon.store.context import Context, Scope
from hardwon.store.search import query

_NOTES = {"wiki": "the wiki", "entity": "a note", "observation": "a note"}
_TASKS = {"trace": "the agent's task", "step": "the agent, in a task"}
_WIDTH = 300
_CANDIDATES = 6
_COVERAGE_ALONE = 0.34
_COVERAGE_BESIDE_PASSAGES = 0.5


def find(ctx: Context, question: Question, scope: Scope, *, alone: bool) -> list[Quote]:
    """`alone` says that no passage answers the question, which leaves more room and asks for less."""
    speakers = _NOTES | {kind.name: f"a lesson: {kind.label.lower()}" for kind in kinds.ALL if not kind.is_mined}
    speakers |= _TASKS if timeline.has_tasks(ctx, scope) else {}
    least = (_COVERAGE_ALONE if alone else _COVERAGE_BESIDE_PASSAGES) * sum(question.terms.values())
    found: dict[str, Quote] = {}
    for hit in query.search(ctx, question.text, scope, kinds=list(speakers), limit=_CANDIDATES, close_only=True):
        if not (document := reindex.document_of(ctx, hit.kind, hit.id)):
            continue
        text = documents.text_of(document)
        if hit.kind == "observation" and (entity := reindex.document_of(ctx, "entity", hit.parent)):
            text = f"{entity.title}: {text}"
        held = set(terms(text))
        covers = sum(factor for term, factor in question.terms.items() if term in held) >= least
        if covers and question.is_named_in(held) and _is_written(ctx, hit.id):
            excerpt = excerpts.best(text, question.terms, _WIDTH)
            found.setdefault(text, Quote(hit.id, document.time, speakers[hit.kind], excerpt, document.projects[-1]))
    return list(found.values())[: _CANDIDATES if alone else 2]


def _is_written(ctx: Context, record_id: str) -> bool:
    """Whether a record was stated and is in use. A conversation is found by its passages."""
    record = records.find(ctx, record_id)
    if isinstance(record, Step):
        record = traces.get(ctx, record.trace)
    if isinstance(record, Trace):
        return record.kind != "conversation"
    return not isinstance(record, Lesson) or (record.is_usable and kinds.annotations(record).source != "mined")
