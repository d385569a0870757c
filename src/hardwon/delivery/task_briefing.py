"""The briefing that an agent asks for before a task: what bears on that task, then what holds for any."""

from collections.abc import Callable
from itertools import zip_longest

from hardwon import kinds
from hardwon.delivery import briefing, commands, shown
from hardwon.knowledge import shapes
from hardwon.lessons import clashes, relevant
from hardwon.model.lessons import Lesson, normalise
from hardwon.model.records import Json, Trace
from hardwon.store import counts, insights, traces
from hardwon.store.context import Context, around
from hardwon.store.database import to_json

_INSIGHTS = 5
_RECENT_TRACES = 20
_COMMANDS_SHARE = 4
"""The commands take at most one part in this many of the room."""


_LISTS: dict[str, tuple[int, Callable[[Lesson], Json]]] = {
    "pat": (8, shapes.pattern),
    "cor": (5, shapes.correction),
    "anti": (5, shapes.anti_pattern),
    "habits": (8, shapes.instruction),
    "fixes": (12, shapes.instruction),
}
"""By `Kind.result_key`: how many lessons the list holds at most, and their shape."""


def for_task(ctx: Context, description: str, project: str | None, trace: Trace | None) -> Json:
    trace = trace or _open_task(ctx, description, project)
    similar = relevant.similar_tasks(ctx, description, project, besides=trace.id if trace else "")
    found = relevant.lessons_for(ctx, description, project, kinds.names(), similar, by_meaning=True)
    found += briefing.standing_lessons(ctx, project, trace)
    # The insight about a clash quotes its loser, which must not be delivered.
    raised = insights.active(ctx, around(project), besides=clashes.SOURCE, limit=_INSIGHTS)
    alerts = [shapes.insight(item) for item in raised]
    room = ctx.settings.task_briefing_chars - len(to_json(alerts))
    working = commands.as_data(ctx, project) if project else []
    while working and len(to_json(working)) > room // _COMMANDS_SHARE:
        working.pop()
    sections = within_budget(found, room - len(to_json(working)))
    if trace and not trace.outcome:
        shown.in_task(ctx, trace, [item["id"] for items in sections.values() for item in items])
    history = _history(ctx, project, [past for past, _ in similar if past.kind != "conversation"])
    return {"task": description, **sections, "hist": history, "insights": alerts} | (
        {"commands": working} if working else {}
    )


def within_budget(ranked: list[Lesson], budget: int) -> dict[str, list[Json]]:
    """The sections take turns, so that each has its best lesson in before any has its second.

    Those that the original lacks are left out when empty.
    """
    ranked = list({lesson.id: lesson for lesson in ranked}.values())
    queues = [
        [(name, shape(lesson)) for lesson in ranked if kinds.of(lesson).result_key == name][:most]
        for name, (most, shape) in _LISTS.items()
    ]
    chosen: dict[str, list[Json]] = {"pat": [], "cor": []}
    for name, item in (offer for turn in zip_longest(*queues) for offer in turn if offer):
        if (size := len(to_json(item)) + 1) <= budget:
            budget -= size
            chosen.setdefault(name, []).append(item)
    return chosen


def _open_task(ctx: Context, description: str, project: str | None) -> Trace | None:
    """Agents that follow the original's guide pass no `tid`, but start the task with the same words."""
    for trace in traces.latest(ctx, around(project), _RECENT_TRACES):
        if trace.kind == "task" and not trace.outcome and normalise(trace.description) == normalise(description):
            return trace
    return None


def _history(ctx: Context, project: str | None, similar: list[Trace]) -> Json:
    outcomes = [trace.outcome for trace in similar if trace.outcome]
    total = counts.tasks(ctx, (project,) if project else None)
    rate = round(100 * outcomes.count("success") / len(outcomes)) if outcomes else 0
    return {"similar": len(similar), "rate": rate, "total": total}
