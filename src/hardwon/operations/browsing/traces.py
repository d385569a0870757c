"""Conversations, tasks and loops: the list of them, and one to be read."""

from collections.abc import Iterator
from functools import partial
from itertools import chain, groupby
from operator import itemgetter
from typing import Annotated, NamedTuple

from hardwon.model.passages import Passage
from hardwon.model.records import Json, Step, Trace, TraceKind
from hardwon.operations.arguments import Arg
from hardwon.operations.browsing import interventions, matching, paging, turns
from hardwon.operations.browsing.common import ROWS, PageNumber, missing
from hardwon.operations.browsing.matching import Match
from hardwon.operations.browsing.paging import OWN_TEXTS, Mark
from hardwon.operations.browsing.titles import titled
from hardwon.operations.browsing.turns import Item
from hardwon.operations.declare import Name, operation
from hardwon.store import branch_spans, listings, loops, passages, projects, traces
from hardwon.store.context import Context
from hardwon.store.listings import Page, Window


class Listed(NamedTuple):
    trace: Trace
    failures: int
    matches: list[Match]
    """Where its steps hold the words that were searched for, the best first."""


@operation
def find_traces(
    ctx: Context,
    project: Name = "",
    q: Name = "",
    kind: TraceKind | None = None,
    failed: bool = False,
    page: PageNumber = 1,
) -> Page[Listed]:
    """The most recently active first."""
    scope, window = projects.only(ctx, project), Window(page, ROWS)
    places = matching.by_trace(matching.find(ctx, q, scope))
    found = listings.of_traces(ctx, scope, window, words=q, also=list(places), kind=kind or "", failed=failed)
    counts = listings.failure_counts(ctx, [trace.id for trace in found.rows])
    return found.holding(
        [Listed(one, counts.get(one.id, 0), places.get(one.id, [])) for one in titled(ctx, found.rows)]
    )


@operation
def read_trace(ctx: Context, id: Name, page: Annotated[int, Arg(least=0)] = 0, step: Name = "") -> Json:
    """A page of turns: the one asked for, else the one that has `step`, which is an id or a step's number."""
    with ctx.db.snapshot():
        if not (trace := traces.get(ctx, id)):
            raise missing("conversation", id)
        outline = paging.outline(ctx, trace.id)
        if step.isdecimal():
            step = next((one for one, (_, number) in outline.positions.items() if str(number) == step), step)
        marks = Window(page or outline.page_of(step), 1).of(outline.pages)
        items = list(_items(ctx, marks.rows[0]))
        steps = {item.id: item for item in items if item.id in outline.positions}
        items += interventions.on_page(ctx, trace.id, steps, outline.positions, partial(outline.covers, marks.number))
        items.sort(key=lambda item: item.position)
        spans = branch_spans.of_trace(ctx, trace.id, trace.step_count)
        return {
            "trace": titled(ctx, [trace])[0],
            "branches": list(dict.fromkeys(filter(None, (trace.branch, *(span.branch for span in spans))))),
            "own_loop": loops.of_trace(ctx, trace.id),
            "pages": marks,
            # An agent reports only the steps of a task that matter, so none is folded away.
            "turns": turns.arrange(items) if trace.kind == "conversation" else [items] * bool(items),
            "continued": _continued(ctx, outline.pages[: marks.number]),
            "target": step,
            "failures": outline.failures,
            "recoveries": listings.recoveries(ctx, trace.id),
            "has_expired": len(outline.positions) < trace.step_count,
        }


@operation
def find_place(ctx: Context, id: Name) -> tuple[str, str]:
    """The trace of a step or a passage, and the id by which that trace's page knows it."""
    if step := traces.get_step(ctx, id):
        return step.trace, step.id
    if (passage := passages.get(ctx, id)) and passage.trace:
        is_its_step = passage.kind not in OWN_TEXTS and traces.get_step(ctx, passage.step)
        return passage.trace, passage.step if is_its_step else passage.whole
    raise missing("step", id)


def _items(ctx: Context, marks: list[Mark]) -> Iterator[Item]:
    """Yield a page's steps and texts. What the agent said before a call comes before it, and a report after."""
    found = traces.steps_where(ctx, "id IN :ids", ids=[step for _, step, _, chars in marks if not chars])
    steps = {step.id: step for step in found}
    parts = passages.many(ctx, [part for _, part, _, chars in marks if chars])
    for position, group in groupby(marks, itemgetter(0)):
        ids = [one for _, one, _, _ in group]
        step = steps.get(ids[0])
        texts = [_text_item(text, position, step) for text in _joined([parts[one] for one in ids if one in parts])]
        if not step:
            yield from texts
            continue
        # A step keeps only the ends of a long text.
        words = next((text.text for text in texts if text.shape == step.kind), step.action)
        shape: turns.Shape = step.kind if step.kind == "prompt" or step.kind == "answer" else "call"
        yield from (text for text in texts if text.shape in ("note", "plan"))
        yield Item(shape, position, step.id, step.agent, words, step=step)
        yield from (text for text in texts if text.shape == "report")


def _joined(parts: list[Passage]) -> Iterator[Passage]:
    for _, group in groupby(parts, lambda part: part.whole):
        same = list(group)
        yield same[0]._replace(text="".join(part.text for part in same))


def _text_item(text: Passage, position: paging.Position, step: Step | None) -> Item:
    if text.kind == "command" or text.kind == "edit" or text.kind == "commit":
        # Its step has expired, and this is what is left of the call.
        call = Step(text.trace or "", text.text, "edit" if text.kind == "edit" else "command", time=text.time)
        return Item("call", position, text.id, step=call)
    return Item(text.kind, position, text.id, step.agent if step else "", text.text, text.heading, step)


def _continued(ctx: Context, pages: list[list[Mark]]) -> Step | None:
    """Return the prompt of the turn that the last of these pages opens in the middle of, if it does."""
    if not pages[1:]:
        return None
    backwards = chain(pages[-1][:1], *map(reversed, pages[-2::-1]))
    position, step = next((mark[:2] for mark in backwards if mark[2:] == ("prompt", 0)), (None, ""))
    return None if position == pages[-1][0][0] else traces.get_step(ctx, step)
