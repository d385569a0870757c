"""Recording a task from its start to the lessons drawn from it."""

from typing import Annotated, NamedTuple

from hardwon.events import flow
from hardwon.exchange.report import HELD
from hardwon.knowledge import synthesis
from hardwon.lessons import clashes, statements
from hardwon.loops import lifecycle
from hardwon.model import limits
from hardwon.model.ids import new_id
from hardwon.model.lessons import Entry, Lesson
from hardwon.model.records import Json, Step, Trace
from hardwon.operations.arguments import Arg
from hardwon.operations.codec import encode
from hardwon.operations.declare import LongText, Name, Outcome, Project, Task, TaskId, tool
from hardwon.store import ledger, lessons, projects, records, traces
from hardwon.store.context import Context


class PatternItem(NamedTuple):
    d: Annotated[str, Arg("a new lesson", synonyms=("description",))] = ""
    id: Annotated[str, Arg("or one to confirm", most=limits.NAME)] = ""
    c: Annotated[float | None, Arg("confidence 0-100", synonyms=("confidence",), most=100)] = None
    cond: Annotated[str, Arg("when it applies", synonyms=("condition", "when"))] = ""
    j: Annotated[str, Arg(synonyms=("project",), most=limits.NAME)] = ""


class AntiItem(NamedTuple):
    d: Annotated[str, Arg("what to avoid", synonyms=("description",))]
    cause: str = ""


@tool("memory", "core")
def mem_start_task(
    ctx: Context, d: Task, j: Project = "", conv: Annotated[str, Arg("conversation id", most=limits.NAME)] = ""
) -> Json:
    """Without hooks, start recording a task. Returns its tid. With hooks on, your work is recorded for you.

    `conv` is the client's conversation id. `has_insights` tells whether this project has an active insight.
    """
    project = projects.for_write(ctx, j)
    trace = ctx.db.side_by_side(lambda: traces.start(ctx, "task", project, d, conv))
    return {"tid": trace.id, "has_insights": synthesis.has_insights(ctx, trace.project)}


@tool("memory", "core")
def mem_record_step(
    ctx: Context, tid: TaskId, action: LongText, tool: Name = "", result: LongText = "", ok: bool = True
) -> Json:
    """Record a step of a started task; ok=false if it failed. Not needed with hooks on.

    A task that has ended still takes steps. The result's `ok` means that the step was stored, and `hint` holds a
    known fix for its error.
    """
    step = Step(tid.strip(), action, tool=tool, output=result, outcome="passed" if ok else "failed", id=new_id())

    def record() -> list[str]:
        with ctx.db.write(trace=step.trace):
            traces.expect_step(ctx, step.trace, step.id)
            trace = _writable_trace(ctx, tid)
            stored = traces.add_step(ctx, trace, step)
            return flow.handle_reported_step(ctx, trace, stored) if stored else []

    hints = ctx.db.side_by_side(record)
    return {"id": step.id, "ok": True} | ({"hint": "\n".join(hints)} if hints else {})


@tool("memory", "core")
def mem_record_correction(ctx: Context, tid: TaskId, wrong: str, fix: str, cause: str = "") -> Json:
    """Record a mistake that you made in a started task, and its fix.

    The same mistake and fix in another task of the project add evidence to one lesson.
    """
    with ctx.db.write():
        trace = _writable_trace(ctx, tid)
        lesson = statements.state(ctx, statements.correction(trace.project, wrong, fix, cause), trace)
        clashes.report(ctx, [lesson])
    return {"id": lesson.id, "ok": True}


@tool("memory", "core", encode=encode)
def mem_end_task(ctx: Context, tid: TaskId, outcome: Outcome = "success", summary: LongText = "") -> Json:
    """End a task begun with mem_start_task. Returns its steps, to draw lessons from.

    The outcome counts for or against each lesson that the task was briefed with. Ending a task again with the same
    outcome changes nothing and answers `stored: false`; another outcome is refused. `needs_proactive` means that an
    analysis is due, which `mem_get_insights` runs. A loop's `tid` completes that loop.
    """
    return synthesis.report(ctx, *lifecycle.end_task(ctx, _writable_trace(ctx, tid), outcome, summary))


@tool("memory", "core")
def mem_commit_synthesis(
    ctx: Context, tid: TaskId, patterns: list[PatternItem] | None = None, anti: list[AntiItem] | None = None
) -> Json:
    """Save the lessons of an ended task or loop: patterns to follow, anti for what to avoid.

    All of the call is stored, or none of it. An item with `id` confirms that lesson, and with `d` or `cond` also
    rewords it. One whose `d` the project already has counts as a confirmation, once per task. `c` rates a pattern;
    a fraction below 1 is read as a share. `ids` and `anti_ids` follow the order of the items. `held` lists
    those that wait for the user's review.
    """
    given = list(enumerate(patterns or []))
    items = [(n, item) for n, item in given if item.id.strip() or item.d.strip()]
    with ctx.db.write():
        trace = _writable_trace(ctx, tid)
        committed = [_commit_pattern(ctx, trace, item, f"patterns[{n}].id") for n, item in items]
        avoided = [statements.state(ctx, statements.anti_pattern(trace.project, *item), trace) for item in anti or []]
        clashes.report(ctx, [lesson for lesson, _ in committed] + avoided)
    created = sum(is_new for _, is_new in committed)
    counts = {"ok": True, "pat_new": created, "pat_upd": len(committed) - created, "anti": len(avoided)}
    ids = {"ids": [lesson.id for lesson, _ in committed], "anti_ids": [lesson.id for lesson in avoided]}
    held = [lesson.id for lesson in (*(lesson for lesson, _ in committed), *avoided) if lesson.state == "held"]
    waiting = {"held": held, "waiting": HELD.format(len(held))} if held else {}
    return counts | ids | waiting | ({"skipped": len(given) - len(items)} if items != given else {})


def _commit_pattern(ctx: Context, trace: Trace, item: PatternItem, argument: str) -> tuple[Lesson, bool]:
    percent = None if item.c is None else round(item.c * 100 if item.c < 1 else item.c)
    rating = [] if percent is None else [Entry("rated", trace.project, percent, trace.id)]
    if not item.id.strip():
        statement = statements.pattern(projects.for_write(ctx, item.j, fallback=trace.project), item.d, item.cond)
        is_new = lessons.find(ctx, statement.identity) is None
        return statements.state(ctx, statement, trace, *rating), is_new
    lesson = lessons.require(ctx, item.id, argument)
    records.require_writable(ctx, lesson)
    lesson = statements.reword(ctx, lesson, item.d, item.cond)
    # A task outside any project must not make a project's lesson global.
    seen_in = trace.project or lesson.projects[0]
    return ledger.append(ctx, lesson, Entry("observed", seen_in, trace=trace.id), *rating), False


def _writable_trace(ctx: Context, tid: str) -> Trace:
    trace = traces.require(ctx, tid)
    ctx.require_writable(trace.project)
    return trace
