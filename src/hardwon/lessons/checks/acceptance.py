"""A check that comes from another store can decline calls, so it waits until the person here has accepted it."""

from collections.abc import Sequence

from hardwon import kinds
from hardwon.model import clock
from hardwon.model.checks import Check
from hardwon.model.ids import derived_id
from hardwon.model.lessons import Entry, Identity, Lesson, fold
from hardwon.store import ledger, lessons
from hardwon.store.context import Context


def hold(ctx: Context, identity: Identity, arriving: Sequence[Entry]) -> list[Entry]:
    """Return the entry that holds a lesson if what arrives gives it a check, or changes that or its words."""
    if identity.kind != kinds.PREFERENCE.name or not arriving:
        return []
    before = lessons.find(ctx, identity)
    known = ledger.entries(ctx, before.id) if before else []
    entries = list({entry.id: entry for entry in (*arriving, *known)}.values())
    terms = _terms(fold(identity.id, identity, entries, ctx.settings))
    if not terms[0].as_json() or (before and _terms(before) == terms):
        return []
    how = "was changed elsewhere" if before and _terms(before)[0].as_json() else "comes with a check"
    # It is dated after all the rest and names the terms, so that no earlier approval seems to cover them.
    time = max(clock.now(), *(entry.time + 1 for entry in entries))
    note, content = f"it {how}. {terms[0].describe()}", {"unaccepted": derived_id(*terms, time)}
    return [Entry("held", arriving[0].project, note=note, content=content, time=time, origin="imported")]


def _terms(lesson: Lesson) -> tuple[Check, str, str]:
    detail = kinds.PREFERENCE.detail(lesson)
    return Check.of(detail.check), lesson.text, detail.quote
