"""The project's files that an instruction relies on. When one has gone, the instruction goes to review."""

import os
import re

from hardwon import kinds
from hardwon.model.checks import Check
from hardwon.model.lessons import Entry, Lesson
from hardwon.model.text import quoted
from hardwon.store import ledger, lessons, notices
from hardwon.store.context import Context


def relied_on(ctx: Context, text: str, check: Check) -> list[str]:
    """Return the existing files that an instruction says to use. One that it forbids may well be deleted."""
    from hardwon.parsing import cues

    clauses = [
        clause for clause in re.split(r"[,;]|\.\s", text) if not cues.found(cues.NEGATIONS, cues.prepared(clause))
    ]
    words = (word.strip("`'\"():").rstrip(".") for part in (*clauses, *check.run_first) for word in part.split())
    named = {word.removeprefix("./") for word in words if re.search(r"\w[./]\w|^\./", word) and ".." not in word}
    return sorted(path for path in named if _root(ctx) and not os.path.isabs(path) and _exists(ctx, path))


def flag_missing(ctx: Context, project: str) -> None:
    """Question each of the project's instructions whose file has gone, and withdraw that once the file is back."""
    for lesson in lessons.select(ctx, (project,), kinds=[kinds.PREFERENCE.name]) if project and _root(ctx) else ():
        detail = kinds.PREFERENCE.detail(lesson)
        missing = next((path for path in detail.paths if _is_named(path, lesson) and not _exists(ctx, path)), "")
        if missing == detail.missing:
            continue
        note = missing and f"{missing} no longer exists"
        ledger.append(
            ctx, lesson, Entry("questioned", project, note=note, content={"missing": missing}, origin="mined")
        )
        if missing:
            flagged = f"{note}, and your instruction {quoted(lesson.text, 200)} names it."
            notices.add(ctx, project, f"{flagged} To retire it: `hardwon review --retire {lesson.id}`")


def _is_named(path: str, lesson: Lesson) -> bool:
    """Whether the instruction still names the file, since the person may have reworded it."""
    return any(path in text for text in (lesson.text, *Check.of(kinds.PREFERENCE.detail(lesson).check).run_first))


def _root(ctx: Context) -> str:
    return ctx.place.folder if ctx.place and not ctx.remote and os.path.isdir(ctx.place.folder) else ""


def _exists(ctx: Context, path: str) -> bool:
    return os.path.exists(os.path.join(_root(ctx), path))
