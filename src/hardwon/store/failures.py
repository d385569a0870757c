"""The failures on record, and the steps around them. A failure pairs only with steps of its own agent."""

from typing import Final

from hardwon.model.lessons import Lesson
from hardwon.model.records import Step, Trace
from hardwon.parsing import reported_steps
from hardwon.store import traces
from hardwon.store.context import IN_SCOPE, Context, Scope, in_scope

WINDOW = 30
"""After this many of its agent's commands and edits, a failure is taken to have been abandoned."""

_MOST_OPEN = 8
_MOST_BETWEEN = 500
_RECENT_TRACES = 3
_RECENT_PASSES = 100


def add(ctx: Context, trace: Trace, step: Step, *, error: str, goal: str, obstacle: str) -> None:
    place = {"step": step.id, "trace": trace.id, "project": trace.project, "agent": step.agent, "number": step.number}
    ctx.db.add(
        "failures", place | {"time": step.time, "error": error, "goal": goal, "obstacle": obstacle, "recovery": 0}
    )


_STILL_OPEN: Final = (
    "SELECT step, goal FROM failures WHERE trace = :trace AND number < :number AND agent = :agent AND recovery = 0"
    " AND number >= coalesce((SELECT number FROM steps WHERE trace = :trace AND number < :number AND agent = :agent"
    "  AND (kind IN ('command', 'edit') OR trace NOT IN"
    "   (SELECT id FROM traces WHERE id = :trace AND traces.kind = 'conversation'))"
    "  ORDER BY number DESC LIMIT 1 OFFSET :window), 0)"
    " ORDER BY number DESC LIMIT :most"
)


def still_open(ctx: Context, step: Step) -> dict[str, str]:
    """Return the goal, by step id, of each recent failure that this step's agent has not got past."""
    return dict(ctx.db.all(_STILL_OPEN, **_before(step)))


def expect_still_open(ctx: Context, step: Step) -> None:
    """Announce a call of `still_open`, so that it can share a round trip."""
    ctx.db.read_ahead(_STILL_OPEN, **_before(step))


def _before(step: Step) -> dict[str, object]:
    return {"trace": step.trace, "number": step.number, "agent": step.agent, "window": WINDOW - 1, "most": _MOST_OPEN}


def steps(ctx: Context, trace: Trace, ids: list[str]) -> list[Step]:
    """Return these steps of a trace, oldest first."""
    return _understood(trace, traces.steps_where(ctx, "id IN :ids ORDER BY number", ids=ids))


def close(ctx: Context, failed: Step, steps_taken: int, error: str) -> None:
    """Record that a failure was resolved, in how many steps, and under which error its fix is kept, if any."""
    sql = "UPDATE failures SET recovery = :steps, error = coalesce(nullif(:error, ''), error) WHERE step = :step"
    ctx.db.send(sql, steps=steps_taken, error=error, step=failed.id)


def settle(ctx: Context, step: Step) -> Step:
    """Record that a step whose outcome was unknown has failed."""
    ctx.db.execute("UPDATE steps SET outcome = 'failed' WHERE id = :id", id=step.id)
    return step._replace(outcome="failed")


def copied_from(ctx: Context, trace: Trace, step: Step) -> tuple[str, int] | None:
    """Return the step id and recovery of the same failure in another trace, as a forked transcript repeats it."""
    return ctx.db.one(
        "SELECT step, recovery FROM steps JOIN failures ON failures.step = steps.id WHERE steps.outcome = 'failed'"
        " AND steps.time = :time AND steps.trace <> :trace AND project = :project AND action = :action"
        " AND output = :output",
        time=step.time,
        trace=trace.id,
        project=trace.project,
        action=step.action,
        output=step.output,
    )


def remove(ctx: Context, step_id: str) -> None:
    ctx.db.execute("DELETE FROM failures WHERE step = :step", step=step_id)


def between(ctx: Context, trace: Trace, failed: Step, step: Step) -> list[Step]:
    """Return what the agent did between two of its steps, with the prompts and other agents' commands and edits."""
    found = traces.steps_where(
        ctx,
        "trace = :trace AND number > :first AND number < :last AND kind <> 'answer'"
        " AND (agent = :agent OR kind IN ('command', 'edit', 'prompt')) ORDER BY number DESC LIMIT :most",
        trace=trace.id,
        first=failed.number,
        last=step.number,
        agent=step.agent,
        most=_MOST_BETWEEN,
    )
    return _understood(trace, found[::-1])


def earlier_recoveries(ctx: Context, trace: Trace, failed: Step, error: str) -> list[list[Step]]:
    """Return the steps by which the last few other traces of the project got past an error."""
    rows = ctx.db.all(
        "SELECT trace, agent, number, recovery FROM failures WHERE project = :project AND error = :error"
        " AND time <= :time AND trace <> :trace AND recovery > 0 ORDER BY time DESC LIMIT :most",
        project=trace.project,
        error=error,
        time=failed.time,
        trace=trace.id,
        most=_RECENT_TRACES,
    )
    found = (
        traces.steps_where(
            ctx,
            "trace = :trace AND agent = :agent AND number > :number AND kind NOT IN ('prompt', 'answer')"
            " ORDER BY number LIMIT :steps",
            trace=other,
            agent=agent,
            number=number,
            steps=recovery,
        )
        for other, agent, number, recovery in rows
    )
    return [_understood(trace, each) for each in found if each]


def that_taught(ctx: Context, fix: Lesson, limit: int) -> list[Step]:
    """Return the first failures from which a fix was learned or confirmed, as far as their steps are still here."""
    return traces.steps_where(
        ctx,
        "id IN (SELECT failures.step FROM evidence JOIN failures ON failures.trace = evidence.trace"
        " WHERE lesson = :lesson AND evidence.kind IN ('observed', 'verified')"
        " AND (failures.step = evidence.step OR error = :error)) ORDER BY time, number LIMIT :limit",
        lesson=fix.id,
        error=fix.key[:12],
        limit=limit,
    )


def after(ctx: Context, trace: Trace, failed: Step) -> list[Step]:
    """Return the commands with which a failure's agent may have got past it."""
    found = traces.steps_where(
        ctx,
        "trace = :trace AND number > :number AND agent = :agent AND kind IN :kinds ORDER BY number LIMIT :window",
        trace=trace.id,
        number=failed.number,
        agent=failed.agent,
        kinds=("command",) if trace.kind == "conversation" else ("command", "other"),
        window=WINDOW,
    )
    return [step for step in _understood(trace, found) if step.kind == "command" and step.outcome != "rejected"]


def recent_passes(ctx: Context, trace: Trace, step: Step) -> list[tuple[str, str]]:
    """Return the action and output of the commands that last passed, up to a step, in this and a few other traces."""
    return ctx.db.all(
        "SELECT action, output FROM steps WHERE trace IN (SELECT id FROM (SELECT id FROM traces"
        "  WHERE project = :project ORDER BY updated DESC LIMIT :traces) latest UNION SELECT :trace)"
        " AND kind = 'command' AND outcome || '' = 'passed' AND output <> '' AND time + 0 <= :time"
        " ORDER BY time + 0 DESC LIMIT :most",
        project=trace.project,
        trace=trace.id,
        traces=_RECENT_TRACES,
        time=step.time,
        most=_RECENT_PASSES,
    )


def folder_changes(ctx: Context, step: Step) -> list[Step]:
    """Return the agent's last commands before a step that may have changed its shell's folder, oldest first."""
    found = traces.steps_where(
        ctx,
        "trace = :trace AND number < :number AND agent = :agent AND kind = 'command' AND action LIKE :cd"
        " ORDER BY number DESC LIMIT :most",
        trace=step.trace,
        number=step.number,
        agent=step.agent,
        cd="%cd %",
        most=_MOST_OPEN,
    )
    return found[::-1]


def _understood(trace: Trace, found: list[Step]) -> list[Step]:
    return [reported_steps.understood(trace, step) for step in found]


def before(ctx: Context, trace: Trace, step: Step, limit: int = WINDOW) -> list[Step]:
    """Return what the same agent did before this step, oldest first."""
    newest_first = traces.steps_where(
        ctx,
        "trace = :trace AND number < :number AND agent = :agent"
        " AND kind NOT IN ('prompt', 'answer') ORDER BY number DESC LIMIT :limit",
        trace=trace.id,
        number=step.number,
        agent=step.agent,
        limit=limit,
    )
    return _understood(trace, newest_first[::-1])


def in_a_row(ctx: Context, step: Step) -> list[int]:
    """Return the step numbers of the unbroken run of failures, up to this one, with the same goal and error."""
    rows = ctx.db.all(
        "SELECT number, error, recovery FROM failures WHERE trace = :trace AND agent = :agent AND number <= :number"
        " AND goal = (SELECT goal FROM failures WHERE step = :step) ORDER BY number DESC LIMIT :most",
        trace=step.trace,
        agent=step.agent,
        number=step.number,
        step=step.id,
        most=_MOST_OPEN,
    )
    numbers: list[int] = []
    for number, error, recovery in rows:
        if recovery or error != rows[0][1]:
            break
        numbers.insert(0, number)
    return numbers


def count_blocked(ctx: Context, project: str, goal: str, *, after: int, until: int) -> int:
    """Count the goal's failures in a period that credentials or the network caused."""
    count: int = ctx.db.value(
        "SELECT count(*) FROM failures WHERE project = :project AND goal = :goal AND obstacle <> ''"
        " AND time > :after AND time <= :until",
        project=project,
        goal=goal,
        after=after,
        until=until,
    )
    return count


def clear_obstacles(ctx: Context, project: str, goal: str) -> None:
    sql = "UPDATE failures SET obstacle = '' WHERE project = :project AND goal = :goal AND obstacle <> ''"
    ctx.db.execute(sql, project=project, goal=goal)


def passed_actions(ctx: Context, project: str, containing: str, *, after: int, before: int) -> list[tuple[str, int]]:
    """Return the action and time of each step in a period that passed and contains a word."""
    return ctx.db.all(
        "SELECT action, time FROM traces JOIN steps ON steps.trace = traces.id"
        " WHERE project = :project AND updated > :after AND time > :after AND time < :before"
        " AND steps.outcome = 'passed' AND action LIKE :pattern",
        project=project,
        after=after,
        before=before,
        pattern=f"%{containing}%",
    )


def repeated_errors(ctx: Context, scope: Scope) -> list[tuple[str, str, int, str]]:
    """Return each error that a project met in several traces, the most often met first.

    A row holds the project, the error's id, the number of traces, and the id of one step that shows the error.
    """
    return ctx.db.all(
        "SELECT project, error, count(DISTINCT trace), min(step) FROM failures"
        f" WHERE {IN_SCOPE} GROUP BY project, error HAVING count(DISTINCT trace) > 1"
        " ORDER BY 3 DESC, project, error",
        **in_scope(ctx.narrow(scope)),
    )


def most_shown_advice(ctx: Context, project: str, error: str) -> tuple[str, int]:
    """Return the text of the lesson that was shown for an error in most traces, and in how many; else ("", 0)."""
    row = ctx.db.one(
        "SELECT text, count(DISTINCT failures.trace) FROM failures JOIN evidence ON evidence.step = failures.step"
        " JOIN lessons ON lessons.id = evidence.lesson WHERE failures.project = :project AND error = :error"
        " AND evidence.step <> '' AND evidence.kind = 'shown' GROUP BY text ORDER BY 2 DESC, text",
        project=project,
        error=error,
    )
    return row or ("", 0)


def first_in_each_trace(ctx: Context, fix: Lesson, error: str) -> dict[str, tuple[int, int]]:
    """Return, by trace, when a fix's error was first met and how many steps recovery took (0 if there was none)."""
    rows = ctx.db.all(
        "SELECT trace, time, recovery FROM failures WHERE project = :project AND (error = :error OR step IN"
        " (SELECT step FROM evidence WHERE lesson = :lesson AND kind IN ('observed', 'recurred')))"
        " ORDER BY number DESC",
        project=fix.project,
        error=error,
        lesson=fix.id,
    )
    return {trace: (time, recovery) for trace, time, recovery in rows}
