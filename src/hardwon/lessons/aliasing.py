"""Other spellings of a habit's key."""

from hardwon import kinds
from hardwon.kinds import contradictions
from hardwon.lessons.observing import checked_key
from hardwon.model.errors import InvalidInput, NotFound, Refused
from hardwon.model.lessons import Lesson
from hardwon.store import aliases, lessons, merging
from hardwon.store.context import Context


def alias(ctx: Context, old_key: str, target_key: str) -> Lesson:
    """Have `old_key` stand for the target from now on, and give the target all that was seen under it."""
    identity = lessons.cleaned(kinds.HABIT.identity(checked_key(old_key)))
    with ctx.db.write():
        target = lessons.named(ctx, target_key.strip())
        if not target or not kinds.HABIT.includes(target):
            raise NotFound(f"target: no habit has the key {target_key!r}. Observe it first, or check its spelling.")
        old = lessons.stored(ctx, identity.key) or lessons.stored(ctx, identity.id)
        if identity.key in (target.key, target.id):
            raise InvalidInput(f"That would make a cycle: {target_key!r} already stands for {target.key!r}.")
        if old and old.id == target.id:
            return target
        if old and not kinds.HABIT.includes(old):
            raise InvalidInput(f"pattern: {old_key!r} is not a habit, and only habits have aliases.")
        if contradictions.of_key(old.key if old else identity.key).contradicts(kinds.stance(target)):
            raise Refused(f"{old_key!r} contradicts {target.key!r}, so they stay apart. Forget the one that is wrong.")
        if old:
            return merging.merge(ctx, old, target)
        for project in target.projects:
            ctx.require_writable(project)
        aliases.add(ctx, identity.id, target.id, identity.key)
    return target
