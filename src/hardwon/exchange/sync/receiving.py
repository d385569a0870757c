"""Taking in a team's lessons. Evidence is merged by union, so receiving twice or in another order changes nothing."""

from collections import Counter
from collections.abc import Iterable

from hardwon import kinds
from hardwon.exchange.sync import journal, shared
from hardwon.exchange.sync.shared import Shared
from hardwon.lessons import safety
from hardwon.lessons.checks import acceptance
from hardwon.model.lessons import Entry, Lesson, as_the_teams, fold
from hardwon.store import forgetting, ledger, lessons
from hardwon.store.context import Context


def receive(ctx: Context, project: str, parts: Iterable[Shared], *, from_relay: bool = False) -> Counter[str]:
    """Store what arrived, and count the lessons that `received` evidence, were `held` and were `forgotten`."""
    tally: Counter[str] = Counter()
    for item in shared.gathered(parts):
        with ctx.db.write():
            if item.forgotten:
                tally["forgotten"] += journal.forget(ctx, project, item.name, item.forgotten, from_relay=from_relay)
            else:
                tally.update(_merge(ctx, project, item))
    if tally["forgotten"]:
        forgetting.scrub(ctx)
    return tally


def _merge(ctx: Context, project: str, item: Shared) -> list[str]:
    identity = item.identity(project)
    before = lessons.stored(ctx, identity.id)
    if before and not shared.is_for_the_team(before):
        return []
    forgotten = journal.introduce(ctx, project, identity)
    before = lessons.stored(ctx, identity.id)
    known = ledger.entries(ctx, before.id) if before else []
    ids = {entry.id for entry in known}
    new = [as_the_teams(entry)._replace(project=project) for entry in item.entries if entry.id not in ids]
    if forgotten:
        here = journal.evidence_of(ctx, project, before) if before else []
        kept = {entry.id for entry in ledger.surviving(here + new, forgotten)}
        new = [entry for entry in new if entry.id in kept]
    if not new:
        return []
    # Judged before it is written, so that a risky lesson is never active, not even for a watch.
    doubt = _doubt(before, fold(identity.id, identity, known + new, ctx.settings))
    hold = [Entry("held", project, note=doubt, origin="imported")] if doubt else []
    hold += acceptance.hold(ctx, identity, new)
    journal.readmit(ctx, project, identity)
    lesson = ledger.record(ctx, identity, *new, *hold)
    assert lesson, "what outlives the journal's tombstone outlives the store's, which is no later"
    journal.enter(ctx, project, lesson.id, new, received=True)
    return ["received", "held"] if hold else ["received"]


def _doubt(before: Lesson | None, after: Lesson) -> str:
    """Return why a person must review it, or "". An approval or a guard covers only the words that were seen."""
    if before and _words(before) == _words(after):
        return ""
    if danger := safety.risk_of(after):
        return f"it {danger}"
    return "a teammate changed this guarded lesson" if before and before.guard else ""


def _words(lesson: Lesson) -> tuple[object, ...]:
    return lesson.text, lesson.reason, lesson.trigger, kinds.FIX.detail(lesson).command
