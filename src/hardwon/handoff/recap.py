"""Where a conversation's work on a branch stood when it stopped."""

from collections.abc import Callable
from typing import NamedTuple

from hardwon.model.records import Step, Trace
from hardwon.parsing import requests
from hardwon.store import branch_spans, traces
from hardwon.store.branch_spans import BranchSpan
from hardwon.store.context import Context

_CHECKS = ("test", "lint", "build")
_STEPS_LOOKED_AT = 40
_WRITES = ("cat >", "cat <<", "sed -i", "perl -pi")
_NOT_WORK = ("remember:", "remember everywhere:", "/compact", "/clear", "/exit")
_COURTESY = "thanks thank you thx ty cheers great nice perfect cool good awesome work job bye ok okay very much a lot"
_PARTINGS = ("thanks", "thank you", "thx", "ty", "cheers", "bye")

TodoReader = Callable[[Context, Trace], list[str]]
"""Returns a conversation's open to-dos. The caller supplies it, because they may have been ticked off in a loop."""


class Recap(NamedTuple):
    branch: str
    time: int
    client: str
    request: str
    answer: str
    files: list[str]
    """Those that were edited: by a tool, the latest first, and then in the shell."""
    check: str
    """The last command that tested, linted or built."""
    check_outcome: str
    todos: list[str]


def of(ctx: Context, span: BranchSpan, open_todos: TodoReader) -> Recap:
    trace = traces.require(ctx, span.trace)
    request, answer = last_turn(ctx, span)
    recent = branch_spans.last_steps(ctx, span, ("command",), _STEPS_LOOKED_AT)
    ran = [step for step in recent if step.outcome != "rejected"]
    check, outcome = _last_check(ran)
    last = branch_spans.last_of_trace(ctx, trace.id)
    moved_on = last and last.last_step > span.last_step
    return Recap(
        span.branch,
        span.updated,
        trace.client,
        request,
        answer,
        list(dict.fromkeys(branch_spans.edited_files(ctx, span) + _edited_in_shell(ran, trace.folder))),
        check,
        outcome,
        [] if moved_on else open_todos(ctx, trace),
    )


def last_turn(ctx: Context, span: BranchSpan) -> tuple[str, str]:
    """Return the last request for work, and the answer to that request if it got one."""
    answer = ""
    for step in branch_spans.last_steps(ctx, span, ("prompt", "answer"), _STEPS_LOOKED_AT):
        if step.kind == "answer":
            answer = answer or step.action
        elif not _is_request(step.action):
            answer = ""
        else:
            return step.action, answer
    return "", answer


def _is_request(prompt: str) -> bool:
    """Whether a prompt asks for work. Thanks do not, but a bare "ok" or "great" may be the word to go ahead."""
    only_thanks = requests.mentions(prompt, _PARTINGS) and set(requests.words_of(prompt)) <= set(_COURTESY.split())
    return not only_thanks and not prompt.lower().startswith(_NOT_WORK)


def _edited_in_shell(ran: list[Step], root: str) -> list[str]:
    """Return the project's files that commands wrote. To spare the hook, only likely lines are parsed."""
    from hardwon.parsing import commands, shell

    lines = (step.action for step in ran if step.outcome != "failed" and any(map(step.action.__contains__, _WRITES)))
    edits = (part for line in lines for part in shell.split(line) if commands.role(part) == "edit")
    paths = (commands.file_edited_by(part).removeprefix(f"{root}/").removeprefix("./") for part in edits)
    return [path for path in paths if path[:1] not in "/~$"]


def _last_check(ran: list[Step]) -> tuple[str, str]:
    from hardwon.parsing import commands

    for step in ran:
        if checks := [part.text for part in commands.work_in(step.action) if commands.purpose(part) in _CHECKS]:
            return " && ".join(checks), step.outcome
    return "", ""
