"""What the start of a conversation needs of loops. They are parsed only where that cannot be avoided."""

from contextlib import suppress

from hardwon.model import clock
from hardwon.model.errors import InvalidInput
from hardwon.model.remarks import Remark
from hardwon.store.context import Context

_LOOKED_AT = 5


def reminders(ctx: Context, project: str, branch: str) -> list[Remark]:
    """Where the branch's latest open loop stands, the most needed first."""
    rows = ctx.db.all(
        "SELECT session_id, trace, file, markdown FROM loops JOIN traces ON traces.id = loops.trace"
        " WHERE kind = 'loop' AND outcome = '' AND project = :project AND branch = :branch"
        " AND updated > :since ORDER BY updated DESC, session_id LIMIT :limit",
        project=project,
        branch=branch,
        since=clock.now() - ctx.settings.handoff_days * clock.DAY,
        limit=_LOOKED_AT,
    )
    if not rows:
        return []
    # Usually no loop is open, and the hook is spared these.
    from hardwon.loops import skimming, storage

    for loop in (storage.Loop(*row) for row in rows):
        if (brain := skimming.brain_of(ctx, loop)) and skimming.is_open(brain):
            return [Remark(line, heading="Open loop") for line in skimming.describe(loop, brain)]
    return []


def lists_just(ctx: Context, trace: str, items: list[str]) -> bool:
    """Whether the trace's loop is plainly open with these items unticked, as a mirrored plan is until it is edited."""
    from hardwon.loops import storage

    loop, lines = storage.of_trace(ctx, trace), []
    with suppress(InvalidInput):
        if loop and storage.can_reach(ctx, loop) and (saved := storage.read(ctx, loop)):
            lines = saved.text.splitlines()
    unticked = [line.partition("[ ] ")[2].partition(" <!--")[0] for line in lines if "[ ] " in line]
    return "status: IN_PROGRESS" in lines and unticked == items
