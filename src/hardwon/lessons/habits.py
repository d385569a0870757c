"""Recording a habit: observing it, importing it, and giving its key another spelling."""

from typing import Literal, NamedTuple

from hardwon import kinds
from hardwon.kinds import contradictions, habit_keys
from hardwon.lessons import records, safety
from hardwon.model import clock, limits
from hardwon.model.errors import InvalidInput, NotFound, Refused
from hardwon.model.ids import derived_id
from hardwon.model.lessons import TRUSTED, Entry, Identity, Lesson
from hardwon.model.records import GLOBAL, Json
from hardwon.model.text import one_line
from hardwon.store import aliases, gate, lessons, merging, tombstones
from hardwon.store.context import Context
from hardwon.store.database import to_json

LARGEST_COUNT = 1_000_000


class Habit(NamedTuple):
    """What a caller says of a habit. Whatever is left empty keeps its stored value."""

    key: str
    project: str = GLOBAL
    """A project's id."""
    category: str = ""
    source: str = ""
    explain: str = ""
    metadata: Json | None = None


def observe(ctx: Context, habit: Habit) -> tuple[Lesson, bool]:
    """Add one to the count, which also lifts the doubt on a mined chain. Returns the lesson, and whether it is new."""
    with ctx.db.write():
        identity, known = _identify(ctx, habit)
        content = _content(ctx, habit, known)
        if known and kinds.HABIT.includes(known) and known.doubt:
            content |= TRUSTED
        lesson = safety.record(ctx, identity, Entry("observed", habit.project, content=content))
    assert lesson, "an explicit observation outlives any tombstone"
    return lesson, known is None


def import_habit(
    ctx: Context, habit: Habit, confidence: int = 1, *, first_seen: int = 0, last_seen: int = 0
) -> tuple[Lesson | None, Literal["imported", "updated", "forgotten"]]:
    """Raise the count to at least `confidence`, adding nothing. Doing it again changes nothing."""
    if not 0 <= confidence <= LARGEST_COUNT:
        raise InvalidInput(f"confidence must be a count from 0 to {LARGEST_COUNT:,}, not {confidence}")
    with ctx.db.write():
        identity, known = _identify(ctx, habit)
        content = _content(ctx, habit, known)
        last_seen = max(0, min(last_seen, clock.now()))
        # An undated import may be older than the tombstone, for all that we know.
        if tombstones.forgotten_at(ctx, identity.id) > last_seen:
            return known, "forgotten"
        if known and _holds_already(known, habit.project, confidence, content):
            return known, "updated"
        if known and last_seen:
            # Placed among earlier observations, the count would have the later ones added to it.
            last_seen = max(last_seen, known.last_seen + 1)
        entry_id = derived_id("import", identity.id, habit.project, confidence, to_json(content))
        entry = Entry("imported", habit.project, max(confidence, 1), content=content, id=entry_id, origin="imported")
        entries = [entry._replace(time=last_seen)]
        if 0 < first_seen < last_seen:
            entries.append(entry._replace(value=1, content=None, id=derived_id(entry_id, "first"), time=first_seen))
        lesson = safety.record(ctx, identity, *entries)
    return lesson, "forgotten" if not lesson else "updated" if known else "imported"


def checked_key(text: str, argument: str = "pattern") -> str:
    key = text.strip()
    if not key or (key.removesuffix(":") in habit_keys.CATEGORIES and key.endswith(":")):
        raise InvalidInput(f"{argument} is empty. Give a key such as pref:quotes=double or seq:lint->test.")
    if len(key) > limits.NAME or len(key.splitlines()) > 1:
        raise InvalidInput(f"{argument} must be one line of at most {limits.NAME} characters. Put the rest in explain.")
    return key


def _identify(ctx: Context, habit: Habit) -> tuple[Identity, Lesson | None]:
    """The id or text of a lesson of another kind confirms that lesson, so all that `suggest` names can be observed."""
    known = records.find(ctx, habit.key)
    return known.identity if known else lessons.cleaned(kinds.HABIT.identity(checked_key(habit.key))), known


def _content(ctx: Context, habit: Habit, known: Lesson | None) -> Json:
    # Redacted before it is cut, since half a secret is no longer recognised.
    explanation = one_line(gate.clean(habit.explain, limits.PROSE), ctx.settings.explain_chars)
    said = {
        "reason" if known and not kinds.of(known).is_named_by_key else "text": explanation,
        "category": records.named_category(habit.category),
        "source": habit.source.strip(),
        "metadata": habit.metadata and {**(kinds.annotations(known).metadata if known else {}), **habit.metadata},
    }
    return {name: value for name, value in said.items() if value}


def _holds_already(known: Lesson, project: str, confidence: int, content: Json) -> bool:
    held = kinds.annotations(known)._asdict() | {
        "text": known.text,
        "reason": known.reason,
        "category": records.category_of(known),
    }
    same_words = all(held.get(name) == value for name, value in content.items())
    return same_words and known.confidence >= confidence and project in known.reach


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
