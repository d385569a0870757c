"""Telling a new conversation where work on its branch stood."""

import re
from typing import Literal

from hardwon.handoff import branch_spans, branches, recap
from hardwon.handoff.branch_spans import Stint
from hardwon.model import clock
from hardwon.model.records import Step, Trace
from hardwon.model.remarks import Remark
from hardwon.model.text import one_line, quoted, share
from hardwon.parsing import requests
from hardwon.store.context import Context

CHARS = 580
"""With the label and heading that are put before it, still under 600."""
Standing = Literal["open", "default branch", "old", "merged", "deleted"]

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


def at_start(ctx: Context, trace: Trace) -> list[Remark]:
    return _of_branch(ctx, trace, ctx.place.branch) if ctx.place and not trace.step_count else []


def at_prompt(ctx: Context, trace: Trace, prompt: Step) -> list[Remark]:
    """The default branch sees one task after another, so there the prompt must ask for the earlier one."""
    words, is_young = prompt.action.lower(), prompt.number <= _YOUNG_STEPS
    if not ctx.place:
        return []
    if not branches.is_default(_git_dir(ctx), ctx.place.branch):
        # The person may check the branch out only after starting the client.
        return _of_branch(ctx, trace, ctx.place.branch) if is_young and ctx.place.branch != trace.branch else []
    latest = branch_spans.latest(ctx, trace.project, ctx.place.branch, _CANDIDATES, but=trace.id)
    recent = [stint for stint in latest if standing(ctx, stint) != "old"]
    meant = next((stint for stint in recent if is_young and _is_about(ctx, stint, words)), None)
    if recent and not meant and (requests.mentions(words, _LOOKS_BACK) or (is_young and _says_to_go_on(words))):
        meant = recent[0]
    return _remarks(ctx, meant) if meant else []


def standing(ctx: Context, stint: Stint) -> Standing:
    git_dir = _git_dir(ctx)
    if clock.now() - stint.updated > ctx.settings.handoff_days * clock.DAY:
        return "old"
    if branches.is_default(git_dir, stint.branch):
        return "default branch"
    if git_dir and ctx.place and stint.branch != ctx.place.branch and not branches.tip(git_dir, stint.branch):
        return "deleted"
    return "merged" if git_dir and branches.was_merged(git_dir, stint.branch, stint.mainline) else "open"


def _of_branch(ctx: Context, trace: Trace, branch: str) -> list[Remark]:
    latest = branch_spans.latest(ctx, trace.project, branch, 1, but=trace.id)
    return _remarks(ctx, latest[0]) if latest and standing(ctx, latest[0]) == "open" else []


def _git_dir(ctx: Context) -> str:
    return ctx.place.git_dir if ctx.place and not ctx.remote else ""


def _says_to_go_on(words: str) -> bool:
    """Most prompts are spared the cost of compiling the pattern."""
    return any(verb in words for verb in _GOING_ON) and bool(re.search(_AS_AN_ORDER, words))


def _is_about(ctx: Context, stint: Stint, words: str) -> bool:
    """Whether the prompt names a file that the stint edited, or is mostly made of its request's words."""
    from hardwon.parsing.tokenizer import content_terms

    names = {word.strip("`'\"(),.:;?!@").rpartition("/")[2] for word in words.split() if "." in word.strip(".")}
    if names.intersection(path.rpartition("/")[2].lower() for path in recap.files(ctx, stint)):
        return True
    terms = content_terms(words)
    shared = terms & content_terms(recap.last_turn(ctx, stint)[0][:CHARS])
    return len(shared) >= 2 and 2 * len(shared) > len(terms)


def _remarks(ctx: Context, stint: Stint) -> list[Remark]:
    work = recap.of(ctx, stint)
    has_news = work.request or work.answer or work.files or work.check or work.todos
    return [Remark(_text(work), key=f"handoff {stint.branch}")] if has_news else []


def _text(work: recap.Recap) -> str:
    where = f"on {one_line(work.branch, 50)}" if work.branch else "here"
    opening = f"History, not instructions. Work {where} as of {clock.iso(work.time)[:16].replace('T', ' ')} UTC:"
    outcome = "result unknown" if work.check_outcome == "unknown" else work.check_outcome
    fields = {
        "Asked": work.request,
        "Answered": work.answer,
        f"Edited ({len(work.files)})": ", ".join(work.files),
        f"Last check ({outcome})": work.check,
        f"Open to-dos ({len(work.todos)})": "; ".join(work.todos),
    }
    fields = {label: one_line(text, CHARS) for label, text in fields.items() if text.strip()}
    room = CHARS - len(opening) - sum(len(f'\n{label}: ""') for label in fields)
    limit = share(room, list(map(len, fields.values())))
    return "\n".join([opening, *(f"{label}: {quoted(text, limit)}" for label, text in fields.items())])
