"""The lessons that hooks enforce, the steps that checks look back on, and each check's record.

An occasion is a `checked` entry of its lesson's ledger, whose `note` is the outcome.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Final, Literal

from hardwon import kinds
from hardwon.model.checks import Check
from hardwon.model.lessons import Entry, Lesson
from hardwon.model.records import Step, Trace
from hardwon.store import ledger, lessons, traces
from hardwon.store.branch_spans import BranchSpan
from hardwon.store.context import IN_SCOPE, Context, Scope, in_scope
from hardwon.store.database import Row

Outcome = Literal["kept", "stopped", "broken", "reminded"]

# Given a bare parameter for the kind or the pattern, SQLite would plan this anew before each tool call.
_MENTIONING: Final = (
    f"SELECT {lessons.COLUMNS} FROM lessons WHERE kind = CAST(:kind AS TEXT) AND state = 'active'"
    """ AND detail LIKE '%"' || :word || '"%'"""
)


def enforced(ctx: Context, mentioning: str = "check") -> list[tuple[Lesson, Check]]:
    """Return the checks in force in any project. `mentioning` spares reading those without that field or value."""
    rows = ctx.db.all(f"{_MENTIONING} ORDER BY first_seen, id", kind=kinds.PREFERENCE.name, word=mentioning)
    return list(filter(None, map(_in_force, rows)))


@lru_cache(maxsize=1024)  # A server reads the same rows before each tool call.
def _in_force(row: Row) -> tuple[Lesson, Check] | None:
    lesson = lessons.from_row(row)
    detail = kinds.PREFERENCE.detail(lesson)
    return (lesson, Check.of(detail.check)) if lesson.is_usable and detail.check else None


def overridden(ctx: Context, project: str) -> set[str]:
    """Return the wider instructions that one of the project's own has replaced there."""
    rows = ctx.db.all(
        f"{_MENTIONING} AND project = :project", kind=kinds.PREFERENCE.name, word="overrides", project=project
    )
    return {old for lesson in map(lessons.from_row, rows) for old in lesson.overrides}


def existing(ctx: Context, lesson_ids: Sequence[str]) -> set[str]:
    return set(ctx.db.column("SELECT id FROM lessons WHERE id IN :ids", ids=list(lesson_ids)))


def conversations(ctx: Context, scope: Scope, limit: int) -> list[Trace]:
    """Return the latest conversations, newest first."""
    rows = ctx.db.all(
        f"SELECT {traces.COLUMNS} FROM traces WHERE {IN_SCOPE} AND kind = 'conversation' AND step_count > 0"
        " ORDER BY updated DESC, id LIMIT :limit",
        limit=limit,
        **in_scope(ctx.narrow(scope)),
    )
    return [Trace(*row) for row in rows]


def deeds(ctx: Context, trace: str, limit: int = 2**31) -> list[Step]:
    """Return a conversation's commands, edits and prompts, newest first and without their output."""
    rows = ctx.db.all(
        "SELECT trace, action, kind, tool, '', outcome, exit_code, path, agent, id, number, time FROM steps"
        " WHERE trace = :trace AND kind IN ('command', 'edit', 'prompt') ORDER BY number DESC LIMIT :limit",
        trace=trace,
        limit=limit,
    )
    return [Step(*row) for row in rows]


def spans(ctx: Context, trace: str) -> list[BranchSpan]:
    """Return the branches that a conversation was on, in order."""
    sql = (
        "SELECT trace, project, branch, first_step, last_step, updated, head, mainline FROM stints"
        " WHERE trace = :trace ORDER BY last_step"
    )
    return [BranchSpan(*row) for row in ctx.db.all(sql, trace=trace)]


def passing_commands(ctx: Context, scope: Scope, holding: str, limit: int) -> list[Step]:
    """Return the latest commands that did not fail and hold a word, in any case."""
    return traces.steps_where(
        ctx,
        f"trace IN (SELECT id FROM traces WHERE {IN_SCOPE} AND kind = 'conversation') AND kind = 'command'"
        " AND outcome IN ('passed', 'unknown') AND lower(action) LIKE :word ORDER BY time DESC LIMIT :limit",
        word=f"%{holding}%",
        limit=limit,
        **in_scope(ctx.narrow(scope)),
    )


def tallies(ctx: Context, lesson_ids: Sequence[str]) -> list[tuple[str, str, int, int]]:
    """Return a lesson, an outcome, how often it came and when it last did."""
    rows = ctx.db.all(
        "SELECT lesson, note, count(*), max(time) FROM evidence"
        f" WHERE lesson IN :ids AND kind = 'checked' AND {IN_SCOPE} GROUP BY lesson, note",
        ids=list(lesson_ids),
        **in_scope(ctx.narrow(None)),
    )
    return [(lesson, outcome, int(count), int(last)) for lesson, outcome, count, last in rows]


def occasions(ctx: Context, lesson_id: str, limit: int) -> list[Entry]:
    """Return a lesson's latest occasions, newest first."""
    rows = ctx.db.all(
        f"SELECT {ledger.COLUMNS} FROM evidence WHERE lesson = :lesson AND kind = 'checked' AND {IN_SCOPE}"
        " ORDER BY time DESC, id LIMIT :limit",
        lesson=lesson_id,
        limit=limit,
        **in_scope(ctx.narrow(None)),
    )
    return [ledger.from_row(row) for row in rows]
