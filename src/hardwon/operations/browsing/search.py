"""One search over everything: the reply of `hardwon ask`, and the records that hold the words."""

from collections import Counter
from typing import NamedTuple

from hardwon.model.lessons import Lesson
from hardwon.model.passages import Passage
from hardwon.model.records import Json, Trace
from hardwon.operations import asking
from hardwon.operations.browsing import matching
from hardwon.operations.browsing.common import inside, missing
from hardwon.operations.browsing.matching import Match
from hardwon.operations.browsing.titles import titled
from hardwon.operations.declare import Name, operation
from hardwon.parsing import phrases
from hardwon.store import lessons, listings, passages, projects, records, traces
from hardwon.store.context import Context, Scope
from hardwon.store.listings import Page, Window
from hardwon.store.records import Record

_SHOWN = 8
_STEPS_ELSEWHERE = 80


class _Found(NamedTuple):
    traces: list[tuple[Trace, list[Match]]]
    commits: list[Match]
    lessons: Page[Lesson]
    notes: list[Match]

    def projects(self) -> Counter[str]:
        """Return the number of records in each project."""
        owners = [trace.project for trace, _ in self.traces] + [match.project for match in self.commits + self.notes]
        return Counter(owners + [project for lesson in self.lessons.rows for project in lesson.projects])


@operation
def search(ctx: Context, project: Name = "", q: Name = "") -> Json:
    """`elsewhere` has the other projects in which something holds the words, those with most first."""
    if not q.strip():
        return {"reply": None}
    reply = asking.answer(inside(ctx, project), q, project)
    # An answer may have other words than the question, but not than a phrase in quotation marks.
    reply["passages"] = [one for one in reply["passages"] if phrases.holds(one["text"], phrases.quoted(q))]
    answers = [quote["id"] for quote in reply["passages"]]
    scope = projects.anywhere(ctx, project)
    found = _find(ctx, q, scope, matching.MOST_STEPS)
    others = tuple(one.id for one in projects.every(ctx) if scope is not None and one.id not in scope)
    counts = _find(ctx, q, others, _STEPS_ELSEWHERE).projects() if others else Counter[str]()
    shown = found.traces[:_SHOWN]
    return {
        "reply": reply,
        "sources": _sources(ctx, answers),
        "answering_lessons": {lesson.id: lesson for lesson in lessons.many(ctx, answers)},
        "conversations": list(zip(titled(ctx, (one for one, _ in shown)), (at for _, at in shown), strict=True)),
        "has_more": len(found.traces) > _SHOWN,
        "commits": found.commits[:_SHOWN],
        "lessons": found.lessons,
        "notes": [(match, note) for match in found.notes[:_SHOWN] if (note := records.find(ctx, match.id))],
        "elsewhere": [other for other, _ in counts.most_common() if other in others],
    }


@operation
def find_record(ctx: Context, id: Name) -> Record:
    """A record of any kind."""
    if record := records.find(ctx, id):
        return record
    raise missing("record", id)


@operation
def read_commit(ctx: Context, id: Name) -> Json:
    """A commit's message, and the files that it changed."""
    if not isinstance(found := records.find(ctx, id), Passage) or found.trace:
        raise missing("commit", id)
    return {"commit": passages.in_full(ctx, found), "files": passages.changed_files(ctx, found.whole)}


def _sources(ctx: Context, ids: list[str]) -> dict[str, tuple[str, str]]:
    """Return, for those of the records that are passages, the kind and the title of its conversation."""
    quoted = passages.many(ctx, ids).values()
    owners = titled(ctx, traces.many(ctx, [one.trace for one in quoted if one.trace]))
    titles = {trace.id: trace.description for trace in owners}
    return {one.id: (one.kind, titles.get(one.trace or "", "")) for one in quoted}


def _find(ctx: Context, words: str, scope: Scope, limit: int) -> _Found:
    matches = matching.find(ctx, words, scope, limit)
    places = matching.by_trace(matches)
    # A task is also found by its description and its summary, which are not steps.
    described = listings.of_traces(ctx, scope, Window(1, _SHOWN + 1), words=words).rows
    known = {trace.id: trace for trace in (*traces.many(ctx, list(places)), *described)}
    order = dict.fromkeys([*places, *(trace.id for trace in described)])
    return _Found(
        [(known[one], places.get(one, [])) for one in order if one in known],
        [match for match in matches if not match.trace],
        listings.of_lessons(ctx, scope, Window(1, _SHOWN), words=words),
        matching.find_notes(ctx, words, scope),
    )
