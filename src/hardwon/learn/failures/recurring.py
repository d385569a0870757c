"""Traps that keep coming back. A hint only shortens the recovery: the cause is the person's to remove."""

import os
from collections.abc import Iterator
from contextlib import suppress

from hardwon.learn.failures import catalogue
from hardwon.learn.failures.catalogue import Known
from hardwon.learn.failures.fixes import Fix
from hardwon.lessons import evidence
from hardwon.model.errors import InvalidInput
from hardwon.model.files import read_text
from hardwon.model.records import Json, Trace
from hardwon.model.remarks import Remark
from hardwon.model.text import one_line
from hardwon.parsing import rewrites
from hardwon.store import lessons
from hardwon.store.context import Context, Scope

RETURNS_TO_TELL = 3
_MOST_LINES = 3
_PROJECT_RULES = (
    *("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "GEMINI.md", ".cursorrules", ".windsurfrules", ".*/CLAUDE.md"),
    *(".*/rules/*.md*", ".github/copilot-instructions.md", ".github/instructions/*.md"),
)
_USER_RULES = (".claude/*.md", ".claude/rules/*.md", ".codex/AGENTS.md", ".gemini/GEMINI.md")


def due(ctx: Context, trace: Trace, found: list[Known]) -> list[Remark]:
    """Return a notice for a trap that the person has not heard of. Only a live conversation has someone to read it."""
    if trace.kind != "conversation" or ctx.remote:
        return []
    for known in _one_per_error(found):
        returns = _returns(ctx, known) if known.lesson.project == trace.project else 0
        if returns and not evidence.was_pointed_out(ctx, known.lesson):
            return [Remark(_notice(ctx, known, returns)["message"], known.lesson.id, to="person")]
    return []


def standing(ctx: Context, scope: Scope) -> list[Json]:
    """For `status`: each trap that keeps coming back and has no guard."""
    found = sorted(catalogue.parsed(lessons.select(ctx, scope, kinds=("fix",))), key=catalogue.merit, reverse=True)
    return [_notice(ctx, known, returns) for known in _one_per_error(found) if (returns := _returns(ctx, known))]


def _one_per_error(found: list[Known]) -> list[Known]:
    best: dict[tuple[str, str], Known] = {}
    for known in found:
        if known.fix.shape != "edit" and known.lesson.is_usable:
            best.setdefault((known.lesson.project, known.fix.signature), known)
    return list(best.values())


def _returns(ctx: Context, known: Known) -> int:
    """In how many conversations it came back; 0 if too few to tell, or if it has a guard."""
    returns = len(evidence.traces_with(ctx, known.lesson, ("recurred",)))
    return returns if returns >= RETURNS_TO_TELL and not known.lesson.guard else 0


def _notice(ctx: Context, known: Known, returns: int) -> Json:
    lesson, fix = known
    lines = list(_rule_lines(ctx, fix))[:_MOST_LINES]
    guard = f"hardwon guard {lesson.id}"
    message = [f"This trap has come back in {returns} conversations: {lesson.text}"]
    message += [f"A rule file names the failing command: {line}" for line in lines]
    message.append(f"To have the command declined before it runs: {guard}")
    return {"id": lesson.id, "returns": returns, "rule_lines": lines, "command": guard, "message": "\n".join(message)}


def _rule_lines(ctx: Context, fix: Fix) -> Iterator[str]:
    if ctx.remote or not ctx.place or not ctx.place.folder:
        return
    import glob

    replaced = fix.rewrite.old_start if fix.shape == "instead" else ()
    names = {fix.goal, " ".join(rewrites.head(fix.failing)), " ".join(replaced)} - {""}
    for root, prefix, patterns in ((ctx.place.folder, "", _PROJECT_RULES), (ctx.settings.user_home, "~/", _USER_RULES)):
        for name in (name for pattern in patterns for name in sorted(glob.glob(pattern, root_dir=root))):
            with suppress(OSError, InvalidInput):
                for number, line in enumerate(read_text(os.path.join(root, name)).text.split("\n"), 1):
                    words = " ".join(word.strip("'\".,:;()*") for word in line.replace("`", " ").split())
                    # Our own export of this fix names the command too.
                    if any(f" {failing} " in f" {words} " for failing in names) and fix.error not in line:
                        yield f"{prefix}{name}:{number}: {one_line(line, 120)}"
