"""What an agent is handed at the end of a task, so that it can draw lessons from it."""

from hardwon import kinds
from hardwon.knowledge import analysis, shapes
from hardwon.lessons import relevant
from hardwon.model.records import Json, Step, Trace
from hardwon.store import gate, insights, ledger, lessons, traces
from hardwon.store.context import Context, around
from hardwon.store.database import to_json

STEPS_BUDGET = 40_000
"""Characters for all of a task's steps: well inside the 25,000 tokens at which Claude Code cuts a result."""
_SHORTEST_TEXT = 100
_PROMPT = (
    "Draw the lessons of this task: what would you tell someone starting a similar one? Call mem_commit_synthesis"
    " with tid, new patterns as {d, c, cond}, related patterns that held again as {id}, and what to avoid as"
    " anti {d, cause}. Keep each to one specific sentence, and save nothing if nothing was learned."
)


def report(ctx: Context, trace: Trace, stored: bool) -> Json:
    """The result of `mem_end_task` and `complete_loop`."""
    return {
        "stored": stored,
        "has_insights": has_insights(ctx, trace.project),
        "ctx": _context(ctx, trace),
        "needs_proactive": analysis.is_due(ctx),
    }


def _context(ctx: Context, trace: Trace) -> Json:
    taught = lessons.many(ctx, [entry.lesson for entry in ledger.in_trace(ctx, trace.id, ["observed"])])
    own = {lesson.id: shapes.correction(lesson) for lesson in taught if kinds.CORRECTION.includes(lesson)}
    similar = relevant.similar_tasks(ctx, trace.description, trace.project, besides=trace.id)
    wanted = [kinds.PATTERN.name, kinds.CORRECTION.name]
    related = relevant.lessons_for(ctx, trace.description, trace.project, wanted, similar)
    others = [
        shapes.correction(lesson) for lesson in related if kinds.CORRECTION.includes(lesson) and lesson.id not in own
    ]
    story = {"tid": trace.id, "d": trace.description, "outcome": trace.outcome, **steps_of(ctx, trace)}
    return {
        "trace": story | {"corrections": list(own.values())},
        "related_patterns": [shapes.pattern(lesson) for lesson in related if kinds.PATTERN.includes(lesson)][:10],
        "related_corrections": [{"d": other["wrong"], "x": other["fix"]} for other in others[:5]],
        "prompt": _PROMPT if ctx.offers("mem_commit_synthesis") else "Tell the user what this task taught you.",
    }


def has_insights(ctx: Context, project: str) -> bool:
    return bool(insights.active(ctx, around(project), limit=1))


def steps_of(ctx: Context, trace: Trace) -> Json:
    """Oldest first. Where not all fit, failures and what followed them stay, and then the latest."""
    steps = traces.last_steps(ctx, trace.id, STEPS_BUDGET // 20)
    share = max(STEPS_BUDGET // (2 * len(steps) + 1), _SHORTEST_TEXT)
    telling = {step.number + later for step in steps if step.outcome == "failed" for later in (0, 1)}
    kept, budget = {}, STEPS_BUDGET
    for step in sorted(steps, key=lambda step: (step.number in telling, step.number), reverse=True):
        shape = _step(step, share)
        if (budget := budget - len(to_json(shape))) < 0:
            break
        kept[step.number] = shape
    omitted = trace.step_count - len(kept)
    return {"steps": [kept[number] for number in sorted(kept)]} | ({"omitted": omitted} if omitted > 0 else {})


def _step(step: Step, share: int) -> Json:
    passed = None if step.outcome == "unknown" else step.outcome == "passed"
    result = gate.clip(step.output, share) or None
    return {"a": gate.clip(step.action, share), "tool": step.tool or None, "ok": passed, "result": result}
