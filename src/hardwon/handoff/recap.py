"""Where the work of one stint stood when it stopped."""

from typing import Final, NamedTuple

from hardwon.handoff.branch_spans import Stint
from hardwon.model.records import Step, StepKind
from hardwon.parsing import requests
from hardwon.store import traces
from hardwon.store.context import Context

_CHECKS = ("test", "lint", "build")
_STEPS_LOOKED_AT = 40
_WRITES = ("cat >", "cat <<", "sed -i", "perl -pi")
_NOT_WORK = ("remember:", "remember everywhere:", "/compact", "/clear", "/exit")
_COURTESY = "thanks thank you thx ty cheers great nice perfect cool good awesome work job bye ok okay very much a lot"
_PARTINGS = ("thanks", "thank you", "thx", "ty", "cheers", "bye")
# A conversation may have been on the branch more than once, and the request may be from before it came there.
_ON_BRANCH: Final = (
    "trace = :trace AND number <= :last AND (kind = 'prompt' OR EXISTS (SELECT 1 FROM stints"
    " WHERE stints.trace = steps.trace AND branch = :branch AND number BETWEEN first_step AND last_step))"
)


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


def of(ctx: Context, stint: Stint) -> Recap:
    from hardwon.handoff import todos

    trace = traces.require(ctx, stint.trace)
    request, answer = last_turn(ctx, stint)
    ran = [step for step in _last(ctx, stint, ("command",), _STEPS_LOOKED_AT) if step.outcome != "rejected"]
    check, outcome = _last_check(ran)
    moved_on = ctx.db.one("SELECT 1 FROM stints WHERE trace = :t AND last_step > :n", t=trace.id, n=stint.last_step)
    return Recap(
        stint.branch,
        stint.updated,
        trace.client,
        request,
        answer,
        list(dict.fromkeys(files(ctx, stint) + _edited_in_shell(ran, trace.folder))),
        check,
        outcome,
        [] if moved_on else todos.open_items(ctx, trace),
    )


def last_turn(ctx: Context, stint: Stint) -> tuple[str, str]:
    """The last request for work, and the answer to that very request if it got one."""
    answer = ""
    for step in _last(ctx, stint, ("prompt", "answer"), _STEPS_LOOKED_AT):
        if step.kind == "answer":
            answer = answer or step.action
        elif not _is_request(step.action):
            answer = ""
        else:
            return step.action, answer
    return "", answer


def files(ctx: Context, stint: Stint) -> list[str]:
    return ctx.db.column(
        f"SELECT path FROM steps WHERE {_ON_BRANCH} AND kind = 'edit' AND path <> ''"
        " AND outcome IN ('passed', 'unknown') GROUP BY path ORDER BY max(number) DESC",
        trace=stint.trace,
        branch=stint.branch,
        last=stint.last_step,
    )


def _is_request(prompt: str) -> bool:
    """A bare "ok" or "great" may be the word to go ahead, so it takes thanks to end a conversation."""
    only_thanks = requests.mentions(prompt, _PARTINGS) and set(requests.words_of(prompt)) <= set(_COURTESY.split())
    return not only_thanks and not prompt.lower().startswith(_NOT_WORK)


def _edited_in_shell(ran: list[Step], root: str) -> list[str]:
    """The project's files that commands wrote. Only lines that may have are parsed, since a hook is waiting."""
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


def _last(ctx: Context, stint: Stint, kinds: tuple[StepKind, ...], limit: int) -> list[Step]:
    """Newest first. Words count only between the person and the main agent."""
    return traces.steps_where(
        ctx,
        f"{_ON_BRANCH} AND kind IN :kinds AND (agent = '' OR kind = 'command') ORDER BY number DESC LIMIT :limit",
        trace=stint.trace,
        branch=stint.branch,
        last=stint.last_step,
        kinds=kinds,
        limit=limit,
    )
