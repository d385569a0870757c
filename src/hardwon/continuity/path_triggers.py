"""The lessons that concern a file, for the moment when it is first read or edited."""

from fnmatch import fnmatchcase

from hardwon.model.records import GLOBAL, Trace
from hardwon.model.remarks import Remark
from hardwon.store import lessons
from hardwon.store.context import Context, in_scope

_MOST = 3


def remarks(ctx: Context, trace: Trace, path: str) -> list[Remark]:
    """A `path:` trigger lists globs. A condition in free words counts where one of its words is a path or a glob."""
    rows = ctx.db.all(
        "SELECT id, trigger FROM lessons WHERE (trigger LIKE 'path:%' OR trigger LIKE 'when:%')"
        " AND (trigger LIKE 'path:%' OR trigger LIKE :name OR trigger LIKE '%*%' OR trigger LIKE '%/%')"
        f" AND {lessons.IN_SCOPE}",
        name=f"%{path.rpartition('/')[2]}%",
        **in_scope((trace.project, GLOBAL)),
    )
    matching = [lesson for lesson, trigger in rows if any(_matches(path, glob) for glob in _globs(trigger))]
    active = [lesson for lesson in lessons.many(ctx, matching) if lesson.state == "active"] if matching else []
    if not active:
        return []
    from hardwon.habits import clashes, wording

    best = sorted(clashes.leading(ctx, active, trace.project), key=lambda lesson: (-lesson.confidence, lesson.id))
    return [Remark(wording.as_instruction(one), one.id, heading="Learned about this file") for one in best[:_MOST]]


def _globs(trigger: str) -> list[str]:
    kind, _, condition = trigger.partition(":")
    if kind == "path":
        return [glob.strip() for glob in condition.split(",")]
    words = (word.removeprefix("path:").strip("`'\"(),;:").rstrip(".") for word in condition.split())
    return [word for word in words if any(mark in word for mark in "./") and any(map(str.isalnum, word))]


def _matches(path: str, glob: str) -> bool:
    """As in .gitignore: a folder covers what is in it, and a name with no slash is found at any depth."""
    pattern = glob.replace("\\", "/").removeprefix("./").strip("/").split("/")
    return _fits(path.split("/"), pattern if len(pattern) > 1 else ["**", *pattern])


def _fits(names: list[str], pattern: list[str]) -> bool:
    reached = {0}
    for part in pattern:
        if part == "**":
            reached = set(range(min(reached, default=len(names)), len(names)))
        else:
            reached = {at + 1 for at in reached if at < len(names) and fnmatchcase(names[at], part)}
    return bool(reached)
