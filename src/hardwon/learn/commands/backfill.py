"""Reading the commands of the conversations that a store held before it kept runs."""

import time

from hardwon.model.records import Place
from hardwon.store import runs, traces
from hardwon.store.context import Context

_SECONDS = 0.5
_LAST_STEPS = 300


def catch_up(ctx: Context) -> None:
    """Read for a moment, the latest conversations first. The rest is left for the next time."""
    deadline = time.monotonic() + _SECONDS
    while time.monotonic() < deadline and (unread := runs.unread_traces(ctx, 1)):
        from hardwon.learn.commands import learner

        with ctx.db.write():
            runs.mark_read(ctx, unread[0])
            if not (trace := traces.get(ctx, unread[0])):
                continue
            then = ctx._replace(place=Place("", trace.folder), remote=True)
            for step in traces.last_steps(ctx, trace.id, _LAST_STEPS):
                if step.kind == "command" and step.outcome != "rejected":
                    learner.record(then, trace, step, trace.folder)
