"""Whether a lesson is safe to give to an agent before a person has reviewed it."""

from hardwon import kinds
from hardwon.model.lessons import Entry, Identity, Lesson, fold
from hardwon.parsing import injection, shell
from hardwon.parsing.risk import risk_of_fix
from hardwon.store import ledger, lessons
from hardwon.store.context import Context


def risk_of(lesson: Lesson) -> str:
    """Return why a lesson must wait for review, as a phrase that can follow "it", or "" if it need not.

    It is judged as an agent would read it, so a command in its reason or its condition counts too.
    """
    from hardwon.parsing.advice import risk_in

    text = kinds.instruction(lesson)
    if not kinds.FIX.includes(lesson):
        return risk_in(text)
    fix = kinds.FIX.detail(lesson)
    # A fix is offered when its last command fails, so only that one is known to have been tried.
    failed = "".join(command.text for command in shell.split(fix.failed)[-1:])
    quoted = f' "{fix.error}"' if injection.quote(fix.error) == fix.error else ""
    advice = text.replace(f"`{fix.failed}` fails with{quoted}", "", 1).replace(f"`{fix.command}`", "", 1)
    return risk_of_fix(fix.shape, fix.command, failed) or risk_in(advice)


def record(ctx: Context, identity: Identity, *new: Entry, keep_id: str = "") -> Lesson | None:
    """Add entries as `ledger.record` does, and hold the lesson if they make it advise something risky.

    What the person states themselves is not held, and an approval covers the words that were approved.
    """
    with ctx.db.write():
        return ledger.record(ctx, identity, *new, *(_hold(ctx, identity, new) if new else ()), keep_id=keep_id)


def _hold(ctx: Context, identity: Identity, new: tuple[Entry, ...]) -> list[Entry]:
    before = lessons.find(ctx, identity)
    known = ledger.entries(ctx, before.id) if before else []
    latest = max((entry.time for entry in (*known, *new)), default=0)
    dated = [entry._replace(time=entry.time or latest + 1, origin=entry.origin or ctx.origin) for entry in new]
    wordings = [entry for entry in dated if entry.content or entry.kind == "approved"] or dated
    if max(wordings, key=lambda entry: entry.time).origin == "user":
        return []
    after = fold(identity.id, identity, known + dated, ctx.settings)
    if after.state == "held" or (before and kinds.instruction(before) == kinds.instruction(after)):
        return []
    danger = risk_of(after)
    return [Entry("held", new[0].project, note=f"it {danger}", origin=dated[0].origin)] if danger else []
