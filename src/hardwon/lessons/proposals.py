"""A change to a lesson that only the person may make, kept with the lesson until they approve or dismiss it."""

from typing import NamedTuple

from hardwon.model.lessons import Entry, Lesson
from hardwon.model.records import GLOBAL, Json
from hardwon.store import ledger, lessons
from hardwon.store.context import Context


class Proposal(NamedTuple):
    reason: str = ""
    """What is asked for, as `hardwon review` shows it."""
    content: Json = {}  # noqa: RUF012 (never changed in place)
    everywhere: bool = False
    replaces: tuple[str, ...] = ()
    is_sourced: bool = False
    """It follows words that stand in a rule file or that the person once typed, and advises nothing risky."""


def of(lesson: Lesson) -> Proposal | None:
    stored = lesson.proposal
    if not stored:
        return None
    blank: Json = Proposal()._asdict() | {"replaces": []}
    found = {name: stored[name] for name, default in blank.items() if isinstance(stored.get(name), type(default))}
    return Proposal(**found)._replace(replaces=tuple(map(str, found.get("replaces", ()))))


def make(ctx: Context, lesson: Lesson, proposal: Proposal | None) -> Lesson:
    """Attach a proposal to a lesson, or none, in place of any earlier one."""
    content = {"proposal": proposal._asdict() | {"replaces": list(proposal.replaces)} if proposal else {}}
    return ledger.append(ctx, lesson, Entry("questioned", lesson.projects[0], content=content))


def carry_out(ctx: Context, lesson: Lesson) -> Lesson:
    """Make the change that is proposed for a lesson, if there is one."""
    if not (proposal := of(lesson)):
        return lesson
    home = lesson.projects[0]
    entries = [Entry("edited", home, content=proposal.content)] if proposal.content else []
    if proposal.everywhere:
        ctx.require_writable(GLOBAL)
        entries.append(Entry("observed", GLOBAL))
    lesson = ledger.append(ctx, lesson, *entries)
    for old in lessons.many(ctx, proposal.replaces):
        lesson = replace(ctx, old, lesson)
    return lesson


def replace(ctx: Context, old: Lesson, new: Lesson) -> Lesson:
    """Retire `old` in favour of `new`, and return `new`. A wider `old` gives way only where both apply."""
    if GLOBAL in new.projects or set(old.projects) <= set(new.projects):
        ledger.append(ctx, old, Entry("retired", old.projects[0], note=f"replaced by {new.id}"))
        return new
    overrides = {"overrides": sorted({*new.overrides, old.id})}
    return ledger.append(ctx, new, Entry("edited", new.projects[0], note=f"replaces {old.id} here", content=overrides))
