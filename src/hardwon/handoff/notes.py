"""Telling a new conversation where work on its branch stood."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

from hardwon.handoff import branches
from hardwon.model import clock
from hardwon.model.records import Step, Trace
from hardwon.model.remarks import Remark
from hardwon.parsing import requests
from hardwon.store import branch_spans
from hardwon.store.branch_spans import BranchSpan
from hardwon.store.context import Context

if TYPE_CHECKING:
    from hardwon.handoff.recap import Recap

TodoReader = Callable[[Context, Trace], list[str]]
"""Returns a conversation's open to-dos. The caller supplies it, because they may have been ticked off in a loop."""
BranchStatus = Literal["open", "default branch", "old", "merged", "deleted"]

_YOUNG_STEPS = 6
"""Until a conversation has this many steps, "continue" can hardly mean its own work."""
_CANDIDATES = 5
_LOOKS_BACK = (
    *("left off", "leave off", "where were we", "were we doing", "were we working", "last time", "yesterday"),
    *(
        f"{which} {what}"
        for which in ("last", "previous", "earlier", "other")
        for what in ("conversation", "session", "chat")
    ),
)
_GOING_ON = ("continue", "resume", "carry on", "go on", "keep going", "pick up", "pick it up", "pick this up", "finish")
_AS_AN_ORDER = (
    rf"(^|[.,] |\b(please|let's|you) )({'|'.join(_GOING_ON)})"
    r"(\W*$| (with|where|from|work|working|it|that|up|please|what|the (work|task|rest))\b)"
)


def at_start(ctx: Context, trace: Trace, open_todos: TodoReader) -> list[Remark]:
    """Return a note on the open work of the branch that a new conversation starts on."""
    return _of_branch(ctx, trace, ctx.place.branch, open_todos) if ctx.place and not trace.step_count else []


def at_compaction(ctx: Context, trace: Trace) -> list[Remark]:
    """Return a note on the conversation's own work. Its to-dos are told apart, in full."""
    if not (span := branch_spans.last_of_trace(ctx, trace.id)):
        return []
    from hardwon.handoff import recap

    # On the default branch, earlier conversations were about other things.
    before = 1 if branches.is_default(branches.git_folder(ctx), span.branch) else trace.started
    return _remarks(recap.of(ctx, span, lambda ctx, trace: [], before=before))


def at_prompt(ctx: Context, trace: Trace, prompt: Step, open_todos: TodoReader) -> list[Remark]:
    """Return a note on earlier work. The default branch sees many tasks, so there the prompt must refer to one."""
    words, is_young = prompt.action.lower(), prompt.number <= _YOUNG_STEPS
    if not ctx.place:
        return []
    if not branches.is_default(branches.git_folder(ctx), ctx.place.branch):
        # The person may check the branch out only after starting the client.
        has_switched = is_young and ctx.place.branch != trace.branch
        return _of_branch(ctx, trace, ctx.place.branch, open_todos) if has_switched else []
    wants_last = requests.mentions(words, _LOOKS_BACK) or (is_young and _says_to_go_on(words))
    latest = branch_spans.latest(ctx, trace.project, ctx.place.branch, _CANDIDATES, but=trace.id)
    recent = [span for span in latest if not _is_old(ctx, span)]
    if not recent or not (is_young or wants_last):
        return []
    from hardwon.handoff import recap

    meant = next((span for span in recent if is_young and recap.is_about(ctx, span, words)), None)
    span = meant or (recent[0] if wants_last else None)
    return _remarks(recap.of(ctx, span, open_todos)) if span else []


def branch_status(ctx: Context, span: BranchSpan) -> BranchStatus:
    git_dir = branches.git_folder(ctx)
    if _is_old(ctx, span):
        return "old"
    if branches.is_default(git_dir, span.branch):
        return "default branch"
    if git_dir and ctx.place and span.branch != ctx.place.branch and not branches.tip(git_dir, span.branch):
        return "merged" if branches.was_merged_and_deleted(git_dir, span) else "deleted"
    return "merged" if git_dir and branches.was_merged(git_dir, span.branch, span.mainline) else "open"


def _of_branch(ctx: Context, trace: Trace, branch: str, open_todos: TodoReader) -> list[Remark]:
    latest = branch_spans.latest(ctx, trace.project, branch, 1, but=trace.id)
    if not latest or _is_old(ctx, latest[0]) or branches.is_default(branches.git_folder(ctx), branch):
        return []
    from hardwon.handoff import recap

    work = recap.of(ctx, latest[0], open_todos)
    return _remarks(work) if branch_status(ctx, work.span) == "open" else []


def refers_back(prompt: str) -> bool:
    """Whether a prompt asks to go on with an earlier conversation."""
    return requests.mentions(prompt.lower(), _LOOKS_BACK) or _says_to_go_on(prompt.lower())


def _is_old(ctx: Context, span: BranchSpan) -> bool:
    return clock.now() - span.updated > ctx.settings.handoff_days * clock.DAY


def _says_to_go_on(words: str) -> bool:
    """Whether a prompt tells the agent to continue. The first test spares most prompts compiling the pattern."""
    return any(verb in words for verb in _GOING_ON) and bool(re.search(_AS_AN_ORDER, words))


def _remarks(work: "Recap") -> list[Remark]:
    from hardwon.handoff import wording

    text = wording.text(work)
    return [Remark(text, key=f"handoff {work.span.branch}")] if text else []
