"""Finding a lesson, reading its history, and correcting it."""

from typing import Annotated, Literal

from hardwon import kinds
from hardwon.clients.setup import plans
from hardwon.delivery import guards
from hardwon.lessons import clashes, explaining, habits
from hardwon.model.errors import InvalidInput, Refused
from hardwon.model.lessons import LEVELS, Entry, Lesson, State
from hardwon.model.records import Json
from hardwon.operations.arguments import Arg
from hardwon.operations.browsing.common import ROWS, PageNumber, inside, require_lesson
from hardwon.operations.declare import Name, operation
from hardwon.operations.oversight import why
from hardwon.operations.tools.lesson_feedback import forget
from hardwon.store import ledger, listings, merging, projects
from hardwon.store.context import Context
from hardwon.store.listings import LessonOrder, Page, Window
from hardwon.store.records import require_writable

Level = Literal["raw", "mature", "rule", "universal"]

_MERGEABLE = (*kinds.in_section("rules"), kinds.PREFERENCE.name)
"""The others are known by their error or command, so their miner would part them again."""
_CANDIDATES = 8


@operation
def find_lessons(
    ctx: Context,
    project: Name = "",
    q: Name = "",
    kind: str | None = None,
    state: State | None = None,
    level: Level | None = None,
    order: LessonOrder = "proven",
    page: PageNumber = 1,
) -> Page[Lesson]:
    """Those that hold every word of `q`, whatever their state."""
    if kind and kind not in kinds.BY_NAME:
        raise InvalidInput(f"kind must be one of {', '.join(kinds.BY_NAME)}, not {kind!r}.")
    return listings.of_lessons(
        ctx,
        projects.anywhere(ctx, project),
        Window(page, ROWS),
        words=q,
        kind=kind or "",
        state=state or "",
        level=LEVELS.index(level) if level else -1,
        order=order,
    )


@operation
def read_lesson(ctx: Context, id: Name, page: PageNumber = 1, briefings: bool = False) -> Json:
    """What `why` says, with the evidence newest first, and what can be done with the lesson.

    A lesson may stand in every briefing, which would bury where it came from, so those are listed only on request.
    """
    lesson = require_lesson(ctx, id)
    told, entries = why(ctx, lesson.id, limit=0), ledger.entries(ctx, lesson.id)
    telling = [entry for entry in entries if entry.kind != "shown" or entry.step]
    evidence = Window(page, ROWS).of((entries if briefings else telling)[::-1])
    return {
        "lesson": lesson,
        "summary": told["summary"],
        "aliases": told["aliases"],
        "evidence": evidence.holding(explaining.described(ctx, entries, evidence.rows)),
        "briefings": briefings,
        "briefed": len(entries) - len(telling),
        "can_guard": lesson.state == "active" and guards.can_guard(lesson),
        "can_share": lesson.audience != "team" and kinds.of(lesson).can_be_shared,
        "can_merge": lesson.kind in _MERGEABLE,
    }


@operation
def edit_lesson(
    ctx: Context, id: Name, text: Annotated[str, Arg(least=0)], reason: str = "", version: Name = ""
) -> Lesson:
    """Put it in a person's words. It keeps its id and evidence, and no miner or import undoes the edit."""
    with ctx.db.write():
        lesson = require_lesson(ctx, id, version)
        require_writable(ctx, lesson)
        # A browser sends every line end as CRLF.
        words = {"text": "\n".join(text.strip().splitlines()), "reason": "\n".join(reason.strip().splitlines())}
        if not words["text"] and not kinds.of(lesson).is_named_by_key:
            raise InvalidInput("A lesson needs a text. To stop it being delivered, retire it.")
        if changes := {name: value for name, value in words.items() if value != getattr(lesson, name)}:
            lesson = ledger.append(ctx, lesson, Entry("edited", lesson.projects[0], content=changes))
            clashes.report(ctx)
    return lesson


@operation
def guard_lesson(ctx: Context, id: Name, on: bool) -> list[str]:
    """Switch its guard, and add the pre-tool hook where it lacks. Returns what to tell the person of the hooks."""
    lesson = require_lesson(ctx, id)
    require_writable(ctx, lesson)
    guards.switch(ctx, lesson, on)
    return plans.add_pre_tool_hooks(inside(ctx, lesson.project) if lesson.project else ctx) if on else []


@operation
def merge_candidates(ctx: Context, id: Name, q: Name = "") -> Json:
    """The active lessons of its kind that hold the words of `q`."""
    lesson = require_lesson(ctx, id)
    found = listings.of_lessons(ctx, None, Window(1, _CANDIDATES + 1), words=q, kind=lesson.kind, state="active")
    return {"lesson": lesson, "candidates": [other for other in found.rows if other.id != lesson.id][:_CANDIDATES]}


@operation
def merge_lessons(ctx: Context, id: Name, target: Name) -> Lesson:
    """Give a lesson's evidence to `target`, whose words stay. Its id then leads there."""
    with ctx.db.write():
        old, kept = require_lesson(ctx, id), require_lesson(ctx, target)
        if old.id == kept.id:
            raise InvalidInput("These are one lesson already.")
        if old.kind != kept.kind or old.kind not in _MERGEABLE:
            raise Refused("Only habits, patterns, corrections and preferences are merged, each with its own kind.")
        if kinds.stance(old).contradicts(kinds.stance(kept)):
            raise Refused("These contradict each other, so they stay apart. Retire the one that is wrong.")
        merged = habits.alias(ctx, old.key, kept.id) if kinds.HABIT.includes(old) else merging.merge(ctx, old, kept)
        # The moved entries may speak of these too, and a merge must not share or guard a lesson unasked.
        settings = {name: getattr(kept, name) for name in ("audience", "trigger", "guard")}
        if undone := {name: value for name, value in settings.items() if value != getattr(merged, name)}:
            merged = ledger.append(ctx, merged, Entry("edited", kept.projects[0], content=undone))
        clashes.report(ctx)
    return merged


@operation
def forget_lesson(ctx: Context, id: Name) -> Json:
    """As `forget`, but never a record of another kind."""
    return forget(ctx, require_lesson(ctx, id).id)
