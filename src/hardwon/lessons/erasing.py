"""Forgetting a lesson. The person's forgetting lasts, and an agent's is shown to the person."""

import shlex

from hardwon import kinds
from hardwon.model import clock, limits
from hardwon.model.checks import Check
from hardwon.model.errors import Refused
from hardwon.model.lessons import Lesson
from hardwon.model.records import GLOBAL
from hardwon.model.text import full_stop, quoted
from hardwon.store import aliases, forgetting, notices, projects, running, tombstones
from hardwon.store.context import Context


def forget(ctx: Context, lesson: Lesson) -> None:
    """Erase a lesson, or raise Refused if the person decided on it and someone else asks. Follow it with a scrub."""
    if ctx.origin == "user":
        with ctx.db.write():
            # Its other wordings too: those that it was edited to, and those that were merged into it.
            names = [lesson.identity.id, *aliases.of(ctx, lesson.id)]
            forgetting.forget(ctx, lesson)
            for name in names:
                tombstones.mark_as_the_persons(ctx, name)
        return
    here = (projects.find(ctx, ctx.place) if ctx.place else None) or GLOBAL
    if forgetting.is_spared(ctx, lesson, "agent", clock.now()):
        words, command = quoted(kinds.title(lesson), limits.NAME), f"`hardwon forget {lesson.id}`"
        notices.add(
            ctx,
            here,
            f"The agent asked to forget {words}, which you approved, edited or retired. It stays. To erase: {command}",
        )
        raise Refused(f"The user approved, edited or retired this lesson, so only they can erase it, with {command}.")
    with ctx.db.write():
        forgetting.forget(ctx, lesson)
        if kinds.of(lesson).section == "instructions":
            notices.add(ctx, here, _with_undo(lesson))
        elif running.conversations(ctx, here):
            # Not quoted, since it may have been erased for its words.
            what = f"the {kinds.of(lesson).label.lower()} {lesson.id}"
            notices.add(ctx, here, f"The agent had {what} erased. To undo, ask it to state that again.")


def _with_undo(lesson: Lesson) -> str:
    words = ["hardwon", "remember", lesson.text, *(["--everywhere"] if GLOBAL in lesson.projects else [])]
    for name, values in Check.of(kinds.PREFERENCE.detail(lesson).check)._asdict().items():
        flag = f"--{name.replace('_', '-')}"
        words += [flag] * values if isinstance(values, bool) else [word for value in values for word in (flag, value)]
    text = full_stop(quoted(lesson.text, limits.NAME))
    return f"Forgotten, at the agent's request: {text} To undo: `{shlex.join(words)}`"
