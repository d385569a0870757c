"""The failures on record, and the steps around them. A failure pairs only with steps of its own agent."""

from hardwon.model.lessons import Lesson
from hardwon.model.records import Step, Trace
from hardwon.parsing import reported_steps
from hardwon.store import traces
from hardwon.store.context import IN_SCOPE, Context, Scope, in_scope

WINDOW = 30
"""After this many of its agent's steps, a failure is taken to have been abandoned."""

_MOST_OPEN = 8
_SHARED_WITH = 4
"""Room in a trace's numbering for the steps of subagents that run at the same time."""


def add(ctx: Context, trace: Trace, step: Step, *, error: str, goal: str, obstacle: str) -> None:
    place = {"step": step.id, "trace": trace.id, "project": trace.project, "agent": step.agent, "number": step.number}
    ctx.db.insert(
        "failures", place | {"time": step.time, "error": error, "goal": goal, "obstacle": obstacle, "recovery": 0}
    )


def still_open(ctx: Context, step: Step) -> dict[int, str]:
    """Return the goal, by step number, of each recent failure that this step's agent has not got past."""
    rows = ctx.db.all(
        "SELECT number, goal FROM failures WHERE trace = :trace AND number < :number AND number >= :oldest"
        " AND agent = :agent AND recovery = 0 ORDER BY number DESC LIMIT :most",
        trace=step.trace,
        number=step.number,
        oldest=step.number - _SHARED_WITH * WINDOW,
        agent=step.agent,
        most=_MOST_OPEN,
    )
    return dict(rows)


def close(ctx: Context, failed: Step, steps_taken: int) -> None:
    """Record that a failure was resolved, and in how many steps."""
    ctx.db.execute("UPDATE failures SET recovery = :steps WHERE step = :step", steps=steps_taken, step=failed.id)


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
    return [reported_steps.understood(trace, earlier) for earlier in reversed(newest_first)]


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
