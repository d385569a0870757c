"""Finding a lesson, reading its history, and correcting it."""

from typing import Annotated, Literal

from hardwon import kinds
from hardwon.clients.setup import plans
from hardwon.delivery import guards
from hardwon.exchange.sync.shared import is_for_the_team
from hardwon.lessons import clashes, erasing, explaining, review, statements
from hardwon.model.errors import InvalidInput
from hardwon.model.lessons import LEVELS, Entry, Lesson, State
from hardwon.model.records import Json
from hardwon.operations.arguments import Arg
from hardwon.operations.browsing import merges, rule_files
from hardwon.operations.browsing.common import ROWS, PageNumber, inside, require_lesson
from hardwon.operations.declare import Name, operation
from hardwon.operations.oversight import Decision, settle, why
from hardwon.store import aliases, forgetting, ledger, listings, projects
from hardwon.store.context import Context
from hardwon.store.listings import LessonOrder, Page, Window
from hardwon.store.records import require_writable
from hardwon.store.sync import every_link

Level = Literal["raw", "mature", "rule", "universal"]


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
    """Those that hold every word of `q`, whatever their state. The retired come last."""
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
        "uses_reason": kinds.instruction(lesson._replace(reason="so")) != kinds.instruction(lesson._replace(reason="")),
        "can_merge": merges.can_merge(lesson),
        "question": review.why_waiting(ctx, lesson),
        "mentions": rule_files.mentions(ctx, lesson),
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
            raise InvalidInput("A lesson needs a text. To stop agents being told it, retire it.")
        if changes := {name: value for name, value in words.items() if value != getattr(lesson, name)}:
            lesson = ledger.append(ctx, lesson, Entry("edited", lesson.projects[0], content=changes))
            statements.know_by(ctx, lesson, lesson.text)
            clashes.report(ctx)
    return lesson


@operation
def settle_lesson(ctx: Context, id: Name, decision: Decision, note: str = "", version: Name = "") -> Lesson:
    """As `oversight.settle`, for the lesson as it was shown."""
    with ctx.db.write():
        return require_lesson(ctx, settle(ctx, require_lesson(ctx, id, version).id, decision, note)["id"])


@operation
def guard_lesson(ctx: Context, id: Name, on: bool, version: Name = "") -> list[str]:
    """Switch its guard, and add the pre-tool hook where it lacks. Returns what to tell the person of the hooks."""
    with ctx.db.write():
        lesson = require_lesson(ctx, id, version)
        require_writable(ctx, lesson)
        guards.switch(ctx, lesson, on)
    return plans.add_pre_tool_hooks(inside(ctx, lesson.project) if lesson.project else ctx) if on else []


@operation
def overruled_by(ctx: Context, id: Name) -> list[Lesson]:
    """The lessons that lose a clash to this one, and so may be delivered once it is gone."""
    lesson = require_lesson(ctx, id)
    losers = (clash.loser for clash in clashes.find(ctx, [lesson]) if clash.leader.id == lesson.id)
    return list({loser.id: loser for loser in losers}.values())


@operation
def preview_forgetting(ctx: Context, id: Name) -> Json:
    """What forgetting a lesson would erase, whom it would reach, and what it would leave."""
    lesson = require_lesson(ctx, id)
    linked = {link.project for link in every_link(ctx)}
    return {
        "lesson": lesson,
        "entries": len(ledger.entries(ctx, lesson.id)),
        "aliases": aliases.old_keys(ctx, lesson.id),
        "synced": [project for project in lesson.projects if project in linked and is_for_the_team(lesson)],
        "mentions": rule_files.mentions(ctx, lesson),
        "successors": overruled_by(ctx, lesson.id),
    }


@operation
def forget_lesson(ctx: Context, id: Name, version: Name = "") -> None:
    """As `forget`, but never a record of another kind."""
    with ctx.db.write():
        lesson = require_lesson(ctx, id, version)
        require_writable(ctx, lesson)
        erasing.forget(ctx, lesson)
        clashes.report(ctx)
    forgetting.scrub(ctx)
