"""What a conversation worked out, kept as its trace's summary: history to search, and never a lesson."""

from hardwon.model import clock
from hardwon.model.records import Step, Trace
from hardwon.store import traces
from hardwon.store.context import Context

_SUBSTANTIAL_CHARS = 80
_MOST_FILES = 30


def keep(ctx: Context, trace: Trace, answer: Step) -> None:
    """The files are a part of it, so that a search for one finds it. "You're welcome" displaces no finding."""
    is_slighter = len(answer.action) < min(_SUBSTANTIAL_CHARS, len(trace.summary))
    is_stale = trace.summary and answer.time < trace.updated
    if answer.agent or is_stale or (is_slighter and not _worked_this_turn(ctx, answer)):
        return
    files = traces.files(ctx, trace.id, _MOST_FILES)
    summary = f"{clock.iso(answer.time)[:10]}: {answer.action}" + (f"\nFiles: {', '.join(files)}" if files else "")
    traces.save(ctx, trace._replace(summary=summary))


def _worked_this_turn(ctx: Context, answer: Step) -> bool:
    before = traces.steps(ctx, answer.trace, after=answer.number - 2, limit=1)
    return before[0].number == answer.number or before[0].kind not in ("prompt", "answer")
