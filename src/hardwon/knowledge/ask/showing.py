"""Any record in full, and for one of a conversation, the turns around it."""

from typing import NamedTuple

from hardwon import kinds
from hardwon.knowledge import views
from hardwon.knowledge.ask import quotes
from hardwon.knowledge.ask.files import Files
from hardwon.knowledge.ask.quotes import Quote
from hardwon.model.errors import NotFound
from hardwon.model.lessons import Lesson
from hardwon.model.passages import Passage
from hardwon.model.records import Json, Step, Trace
from hardwon.store import finding, gate, passages, projects, records, timeline, tokens, traces
from hardwon.store.context import Context
from hardwon.store.records import Record

_AROUND_CHARS = 700
_STEPS_AROUND = 2
_SPOKEN = {"prompt": "the person", "answer": "the agent"}


class Shown(NamedTuple):
    kind: str
    record: Quote
    before: list[Quote]
    after: list[Quote]
    """For a conversation, a task or a loop, what it holds."""

    @property
    def text(self) -> str:
        """The record comes first, so that a reader who takes only the start has it."""
        blocks = [quotes.HEADER, quotes.lay_out(self.record, in_full=True)]
        following = "In it:" if self.kind == "trace" else "After it:"
        for title, listed in (("Before it:", self.before), (following, self.after)):
            blocks += [title, *map(quotes.lay_out, listed)] if listed else []
        return "\n\n".join(blocks)


def show(ctx: Context, reference: str) -> Shown:
    """`reference` is an id, a habit's key, a commit's hash, or a client's or a loop's id of a session."""
    reference = reference.strip().strip("[]()")
    with ctx.db.snapshot():
        record = finding.by_any_id(ctx, reference)
        shown = _record(ctx, record) if record else _without_record(ctx, reference)
        label = projects.labels(ctx).get(shown.record.project, "")
    around = ([quote._replace(project="") for quote in listed] for listed in (shown.before, shown.after))
    return Shown(shown.kind, shown.record._replace(project=label), *around)


def _record(ctx: Context, record: Record) -> Shown:
    if isinstance(record, Passage):
        return _passage(ctx, passages.in_full(ctx, record))
    if isinstance(record, Step):
        return _step(ctx, record)
    if isinstance(record, Trace):
        return _trace(ctx, record)
    view = views.view(ctx, record)
    facts = views.as_entity(ctx, record)
    kind = record.kind if isinstance(record, Lesson) else type(record).__name__.lower()
    lines = [kinds.instruction(record) if isinstance(record, Lesson) else view.name, *_fields(view.meta)]
    lines += [f"- {seen['x']}" for seen in facts["obs"]]
    lines += [f"{edge['src']} {edge['rel']} {edge['tgt']}" for edge in facts["edges"]]
    remark = f"{record.status}: {record.doubt}".rstrip(": ") if isinstance(record, Lesson) else ""
    project = next(iter(records.projects_of(ctx, record)), "")
    return Shown(kind, Quote(record.id, view.time, kind, "\n".join(lines), project, remark=remark), [], [])


def _passage(ctx: Context, passage: Passage) -> Shown:
    quote = quotes.of(passage, passage.text)
    if passage.kind == "command":
        step = traces.get_step(ctx, passage.step)
        quote = quote._replace(text=_step_text(step) if step else passage.text, remark=quotes.how_it_ran([passage]))
    changed = passages.changed_files(ctx, passage.id)
    gone = Files(ctx, (passage.project,)).gone_from(passage.project, passage.text, changed)
    return Shown(passage.kind, quote._replace(files=changed, gone=gone), *_turns_around(ctx, passage))


def _step(ctx: Context, step: Step) -> Shown:
    trace = traces.require(ctx, step.trace)
    own = passages.of_step(ctx, trace.id, step.id)
    if same := next((passage for passage in own if passage.kind == step.kind), None):
        shown = _passage(ctx, passages.in_full(ctx, same))
        return shown._replace(kind="step", record=shown.record._replace(id=step.id))
    quote = _step_quote(trace, step)
    texts = [one for one in own if one.id == one.whole and one.kind in ("plan", "report")]
    quote = quote._replace(text="\n".join([quote.text, *(passages.in_full(ctx, one).text for one in texts)]))
    before, after = _turns_around(ctx, Passage("note", "", step.time, trace=trace.id))
    if not before and not after:
        near = traces.steps(ctx, trace.id, after=step.number - _STEPS_AROUND - 1, limit=2 * _STEPS_AROUND + 1)
        before = [_short(_step_quote(trace, other)) for other in near if other.number < step.number]
        after = [_short(_step_quote(trace, other)) for other in near if other.number > step.number]
    return Shown("step", quote, before, after)


def _trace(ctx: Context, trace: Trace) -> Shown:
    text = "\n".join(filter(None, (trace.description, trace.summary)))
    quote = Quote(trace.id, trace.started, trace.kind, text, trace.project, trace.branch, trace.outcome or trace.client)
    said = timeline.of_trace(ctx, trace.id, ("prompt", "answer", "plan", "report"))
    inside = [quotes.of(one, passages.in_full(ctx, one).text) for one in said]
    return Shown("trace", quote, [], inside or [_step_quote(trace, step) for step in traces.steps(ctx, trace.id)])


def _turns_around(ctx: Context, passage: Passage) -> tuple[list[Quote], list[Quote]]:
    """Return the three prompts and answers before a passage, and the three after it."""
    said = [one for one in timeline.of_trace(ctx, passage.trace or "", ("prompt", "answer")) if one.id != passage.id]
    earlier = sum((one.time, one.number) <= (passage.time, passage.number) for one in said)
    before, after = (
        [_short(quotes.of(one, passages.in_full(ctx, one).text)) for one in near]
        for near in (said[max(earlier - 3, 0) : earlier], said[earlier : earlier + 3])
    )
    return before, after


def _without_record(ctx: Context, reference: str) -> Shown:
    for project in projects.every(ctx):
        if project.id == reference:
            text = "\n".join([project.name, *(projects.keys_of(ctx, project.id) if not ctx.remote else ())])
            return Shown("project", Quote(project.id, project.created, "project", text), [], [])
    for token in tokens.every(ctx) if ctx.origin == "user" and not ctx.remote else ():
        if token.id == reference:
            about = {"read-only": token.read_only, "projects": token.projects, "revoked": bool(token.revoked)}
            text = "\n".join([token.name, *_fields(about)])
            return Shown("token", Quote(token.id, token.created, "token", text), [], [])
    raise NotFound(f"Nothing has the id {reference!r}. It may have expired or been forgotten.")


def _step_quote(trace: Trace, step: Step) -> Quote:
    speaker = _SPOKEN.get(step.kind) or f"step {step.number} of {trace.kind} {trace.id}"
    outcome = "" if step.outcome == "unknown" else step.outcome
    return Quote(step.id, step.time, speaker, _step_text(step), trace.project, trace.branch, outcome)


def _step_text(step: Step) -> str:
    return f"{step.action}\n{step.output}".strip()


def _short(quote: Quote) -> Quote:
    return quote._replace(text=gate.clip(quote.text, _AROUND_CHARS))


def _fields(values: Json) -> list[str]:
    return [f"{name}: {value}" for name, value in values.items() if value not in ("", None) and name != "kind"]
