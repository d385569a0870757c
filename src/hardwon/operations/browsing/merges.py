"""Merging two lessons that say the same: finding the likely twin, showing the effect, and doing it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from hardwon import kinds
from hardwon.lessons import clashes, habits
from hardwon.model.checks import Check
from hardwon.model.errors import InvalidInput, Refused
from hardwon.model.ids import derived_id
from hardwon.model.lessons import Entry, Lesson
from hardwon.model.records import GLOBAL, Json
from hardwon.operations.browsing import duplicate_cache
from hardwon.operations.browsing.common import require_lesson, require_version
from hardwon.operations.declare import Name, operation
from hardwon.parsing.tokenizer import content_terms
from hardwon.store import ledger, lessons, listings, merging
from hardwon.store.context import Context
from hardwon.store.listings import Window
from hardwon.store.search.query import search

_MERGEABLE = (*kinds.in_section("rules"), kinds.PREFERENCE.name)
"""The others are known by their error or command, so their miner would part them again."""
_CANDIDATES = 8
_COMPARED = 40
_LEAST_LIKENESS = 0.4
_CHANGED = (
    "Nothing was merged, because one of the two was changed after you opened the page. "
    "The page now shows what a merge would do."
)


class _RollBack(Exception):
    """Ends a write that was made only to see its effect."""


def can_merge(lesson: Lesson) -> bool:
    return lesson.kind in _MERGEABLE


@operation
def merge_candidates(ctx: Context, id: Name, q: Name = "") -> Json:
    """The active lessons of its kind that hold the words of `q`. With no `q`, its likely twins."""
    lesson = require_lesson(ctx, id)
    if not can_merge(lesson):
        found = []
    elif q.strip():
        found = listings.of_lessons(ctx, None, Window(1, _COMPARED), words=q, kind=lesson.kind, state="active").rows
    else:
        found = _likely_twins(ctx, lesson)
    others = {other.id: other for other in found if other.id != lesson.id and not _contradict(lesson, other)}
    return {"lesson": lesson, "candidates": list(others.values())[:_CANDIDATES], "can_merge": can_merge(lesson)}


@operation
def preview_merge(ctx: Context, id: Name, target: Name) -> Json:
    """The two lessons as they are, and as `merged` the one that would be left. Nothing is changed."""
    with _undone(ctx):
        old, kept = _pair(ctx, id, target)
        merged = _merge(ctx, old, kept)
    lost, before, after = (kinds.PREFERENCE.detail(one).check for one in (old, kept, merged))
    return {
        "lesson": old,
        "kept": kept,
        "merged": merged,
        "gained": [project for project in merged.reach if project not in kept.reach and GLOBAL not in kept.reach],
        "lost_check": Check.of(lost).describe() if lost and lost != after else "",
        "check": Check.of(after).describe() if after != before else "",
        "version": _version(old, kept),
    }


@operation
def merge_lessons(ctx: Context, id: Name, target: Name, version: Name = "") -> Lesson:
    """Give a lesson's evidence to `target`, whose words stay. Its id then leads there."""
    with ctx.db.write():
        old, kept = _pair(ctx, id, target)
        require_version(version, _version(old, kept), _CHANGED)
        merged = _merge(ctx, old, kept)
        clashes.report(ctx)
    return merged


def _likely_twins(ctx: Context, lesson: Lesson) -> list[Lesson]:
    """Return those that apply where it does and have many of its words, or whose keys look like its key."""
    scope = None if GLOBAL in lesson.reach else (*lesson.reach, GLOBAL)
    hits = search(ctx, kinds.title(lesson), scope, kinds=[lesson.kind], limit=_COMPARED)
    scored = [(_likeness(lesson, other), other) for other in lessons.many(ctx, [hit.id for hit in hits])]
    alike = [other for likeness, other in sorted(scored, key=lambda pair: -pair[0]) if likeness >= _LEAST_LIKENESS]
    pairs = duplicate_cache.so_far(ctx)[0] if kinds.HABIT.includes(lesson) else []
    ids = ((pair.lesson.id, pair.target.id) for pair in pairs)
    respelt = lessons.many(ctx, [one for pair in ids if lesson.id in pair for one in pair])
    return [other for other in respelt + alike if other.state == "active"]


def _likeness(one: Lesson, other: Lesson) -> float:
    """Return the share of their terms that both have. A key's prefix, such as `fix:`, is no sign of likeness."""
    first, second = (
        content_terms(lesson.key.split(":", 1)[-1] if kinds.of(lesson).is_named_by_key else lesson.text)
        for lesson in (one, other)
    )
    return len(first & second) / max(len(first | second), 1)


def _contradict(one: Lesson, other: Lesson) -> bool:
    return kinds.stance(one).contradicts(kinds.stance(other))


def _pair(ctx: Context, reference: str, target: str) -> tuple[Lesson, Lesson]:
    old, kept = require_lesson(ctx, reference), require_lesson(ctx, target)
    if old.id == kept.id:
        raise InvalidInput("These are one lesson already.")
    if old.kind != kept.kind or not can_merge(old):
        raise Refused("Only habits, patterns, corrections and instructions are merged, each with its own kind.")
    if _contradict(old, kept):
        raise Refused("These contradict each other, so they stay apart. Retire the one that is wrong.")
    return old, kept


def _version(old: Lesson, kept: Lesson) -> str:
    """The counts and projects belong to it, since they decide the level and the reach that the preview showed."""
    return derived_id(*((one.version, one.confidence, one.reach) for one in (old, kept)))


def _merge(ctx: Context, old: Lesson, kept: Lesson) -> Lesson:
    merged = habits.alias(ctx, old.key, kept.id) if kinds.HABIT.includes(old) else merging.merge(ctx, old, kept)
    # The moved entries may speak of these too, and a merge must not share, guard or pause a lesson unasked.
    now = _settings(merged)
    if undone := {name: value for name, value in _settings(kept).items() if value != now[name]}:
        merged = ledger.append(ctx, merged, Entry("edited", kept.projects[0], content=undone))
    return merged


def _settings(lesson: Lesson) -> Json:
    paused = kinds.PREFERENCE.detail(lesson).paused
    return {"audience": lesson.audience, "trigger": lesson.trigger, "guard": lesson.guard, "paused": paused}


@contextmanager
def _undone(ctx: Context) -> Iterator[None]:
    """Run a write and roll it back. A preview that is the real change cannot differ from it."""
    with suppress(_RollBack), ctx.db.write():
        yield
        raise _RollBack
