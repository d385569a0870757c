"""The briefing that an agent asks for before a task."""

from collections.abc import Callable
from itertools import zip_longest
from typing import NamedTuple

from hardwon.knowledge import shapes
from hardwon.learn.failures import traps as traps
from hardwon.lessons import clashes, relevant
from hardwon.model import clock
from hardwon.model.ids import derived_id
from hardwon.model.lessons import RULE, Entry, Lesson, normalise
from hardwon.model.records import GLOBAL, Json, Trace
from hardwon.store import insights, ledger, lessons, traces
from hardwon.store.context import IN_SCOPE, Context, in_scope
from hardwon.store.database import to_json

_INSIGHTS = 5
_RECENT_TRACES = 20


class Section(NamedTuple):
    kinds: tuple[str, ...]
    most: int
    shape: Callable[[Lesson], Json]


SECTIONS = {
    "pat": Section(("pattern",), 8, shapes.pattern),
    "cor": Section(("correction",), 5, shapes.correction),
    "anti": Section(("anti",), 5, shapes.anti_pattern),
    "habits": Section(("habit", "preference", "veto"), 8, shapes.instruction),
    "fixes": Section(("fix", "dead_end", "lint"), 12, shapes.instruction),
}
KINDS = [kind for section in SECTIONS.values() for kind in section.kinds]


def for_task(ctx: Context, description: str, project: str | None, trace: Trace | None) -> Json:
    trace = trace or _open_task(ctx, description, project)
    similar = relevant.similar_tasks(ctx, description, project, besides=trace.id if trace else "")
    found = relevant.lessons_for(ctx, description, project, KINDS, similar, by_meaning=True) + _standing(ctx, project)
    # The insight about a clash quotes its loser, which must not be delivered.
    raised = insights.active(ctx, relevant.around(project), besides=clashes.SOURCE, limit=_INSIGHTS)
    alerts = [shapes.insight(item) for item in raised]
    found += _traps(ctx, trace or Trace("", "task", project or GLOBAL, description, clock.now()))
    sections = within_budget(found, ctx.settings.task_briefing_chars - len(to_json(alerts)))
    if trace and not trace.outcome:
        shown = Entry("shown", trace.project, trace=trace.id, id=derived_id("shown", trace.id))
        told = [item["id"] for items in sections.values() for item in items]
        ledger.note_shown(ctx, told, shown)
    history = _history(ctx, project, [past for past, _ in similar if past.kind != "conversation"])
    return {"task": description, **sections, "hist": history, "insights": alerts}


def within_budget(ranked: list[Lesson], budget: int) -> dict[str, list[Json]]:
    """The sections take turns, so that each has its best lesson in before any has its second.

    Those that the original lacks are left out when empty.
    """
    ranked = list({lesson.id: lesson for lesson in ranked}.values())
    queues = [
        [(name, section.shape(lesson)) for lesson in ranked if lesson.kind in section.kinds][: section.most]
        for name, section in SECTIONS.items()
    ]
    chosen: dict[str, list[Json]] = {"pat": [], "cor": []}
    for name, item in (offer for turn in zip_longest(*queues) for offer in turn if offer):
        if (size := len(to_json(item)) + 1) <= budget:
            budget -= size
            chosen.setdefault(name, []).append(item)
    return chosen


def _standing(ctx: Context, project: str | None) -> list[Lesson]:
    """What holds here whatever the task is."""
    section = SECTIONS["habits"]
    rules = lessons.select(ctx, relevant.around(project), kinds=section.kinds, level=RULE, limit=3 * section.most)
    return clashes.leading(ctx, rules, project)


def _traps(ctx: Context, trace: Trace) -> list[Lesson]:
    """What keeps going wrong here, whatever the task is."""
    warnings = [remark.lesson for section in traps.sections(ctx, trace) for remark in section]
    return [lesson for lesson in lessons.many(ctx, warnings) if lesson.is_usable and ctx.sees(lesson.project)]


def _open_task(ctx: Context, description: str, project: str | None) -> Trace | None:
    """Agents that follow the original's guide pass no `tid`, but start the task with the same words."""
    for trace in traces.latest(ctx, relevant.around(project), _RECENT_TRACES):
        if trace.kind == "task" and not trace.outcome and normalise(trace.description) == normalise(description):
            return trace
    return None


def _history(ctx: Context, project: str | None, similar: list[Trace]) -> Json:
    outcomes = [trace.outcome for trace in similar if trace.outcome]
    total = ctx.db.value(
        f"SELECT count(*) FROM traces WHERE kind <> 'conversation' AND {IN_SCOPE}",
        **in_scope(ctx.narrow((project,) if project else None)),
    )
    rate = round(100 * outcomes.count("success") / len(outcomes)) if outcomes else 0
    return {"similar": len(similar), "rate": rate, "total": total}
