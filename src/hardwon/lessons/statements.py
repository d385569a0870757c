"""Lessons that are stated in words (patterns, anti-patterns, corrections): their identities and contents."""

from typing import NamedTuple

from hardwon import kinds
from hardwon.lessons import safety
from hardwon.model import limits
from hardwon.model.errors import Refused
from hardwon.model.ids import derived_id
from hardwon.model.lessons import Entry, Identity, Lesson, normalise
from hardwon.model.records import Json, Trace
from hardwon.parsing import requests
from hardwon.store import aliases, gate, lessons
from hardwon.store.context import Context


class Statement(NamedTuple):
    identity: Identity
    content: Json
    """For the `content` of the entry that records it."""


def pattern(project: str, text: str, condition: str = "") -> Statement:
    content = _filled(text=text, trigger=f"when:{condition.strip()}" if condition.strip() else "")
    return Statement(kinds.PATTERN.identity(_key(text), project), content)


def anti_pattern(project: str, text: str, cause: str = "") -> Statement:
    return Statement(kinds.ANTI_PATTERN.identity(_key(text), project), _filled(text=text, reason=cause))


def correction(project: str, wrong: str, fix: str, cause: str = "") -> Statement:
    identity = kinds.CORRECTION.identity(f"{_key(wrong)} => {_key(fix)}", project)
    return Statement(identity, _filled(wrong=wrong, text=fix, reason=cause))


def state(ctx: Context, statement: Statement, trace: Trace, *more: Entry) -> Lesson:
    """Record that the agent said so in this trace. Saying it again there, as a retry does, counts no further."""
    identity, content = statement
    observed = Entry("observed", identity.project, trace=trace.id, content=content, id=derived_id("stated", trace.id))
    lesson = safety.record(ctx, identity, observed, *more)
    if lesson is None:
        raise Refused("This lesson was forgotten, and only a person or an agent can state it again.")
    return lesson


def reword(ctx: Context, lesson: Lesson, text: str, condition: str = "") -> Lesson:
    """Change a lesson's words. Its id stays, and stating the new words later finds it."""
    statement = pattern(lesson.project, text, condition)
    changes = {name: value for name, value in statement.content.items() if getattr(lesson, name) != value}
    with ctx.db.write():
        if "text" in changes:
            know_by(ctx, lesson, text)
        edit = Entry("edited", lesson.project, content=changes)
        return (safety.record(ctx, lesson.identity, edit) if changes else None) or lesson


def know_by(ctx: Context, lesson: Lesson, text: str) -> None:
    """Have a lesson's new words lead to it. Otherwise whoever repeats them starts a twin, which outlives it."""
    identities = {
        kinds.PATTERN.name: pattern(lesson.project, text).identity,
        kinds.ANTI_PATTERN.name: anti_pattern(lesson.project, text).identity,
        kinds.CORRECTION.name: correction(lesson.project, kinds.CORRECTION.detail(lesson).wrong, text).identity,
        kinds.PREFERENCE.name: lessons.cleaned(kinds.PREFERENCE.identity(requests.key(text), lesson.project)),
    }
    if (twin := identities.get(lesson.kind)) and not lessons.stored(ctx, twin.id):
        aliases.add(ctx, twin.id, lesson.id)


def _key(text: str) -> str:
    # Redacted first: a secret in lower case would no longer be recognised.
    return normalise(gate.clean(text, limits.PROSE))


def _filled(**fields: str) -> Json:
    return {name: value.strip() for name, value in fields.items() if value.strip()}
