"""Keeping what is worth finding in a conversation, as passages."""

import time

from hardwon.clients.prompts import NOT_ANSWERS
from hardwon.model.events import Event
from hardwon.model.passages import FileUse, Passage
from hardwon.model.records import Step, Trace
from hardwon.store import gate, passages, traces
from hardwon.store.context import Context

_LONGEST_COMMAND = 400
_DECLINED = "not approved"


def keep_words(ctx: Context, trace: Trace, event: Event, step: Step | None) -> None:
    """Keep what an event holds besides its steps. `step` is the first of those, with its id if that is known."""
    base = _base(trace, event, step)
    if event.said:
        files = [FileUse(step.path, "read")] if step and _is_inside(step.path) else []
        passages.add(ctx, base._replace(kind="note", text=event.said), files)
    if event.plan:
        # Without the person's words it may only have been moved to a fresh conversation.
        heading = _DECLINED if event.outcome == "rejected" and event.output else ""
        passages.add(ctx, base._replace(kind="plan", text=event.plan, heading=heading))
    if event.report:
        passages.add(ctx, base._replace(kind="report", text=event.report, heading=event.intent.partition("\n")[0]))


def keep_step(ctx: Context, trace: Trace, event: Event, step: Step) -> None:
    """Keep a new step if it is a prompt, an answer, an edit or a command that did some work."""
    base = _base(trace, event, step)
    if step.kind == "answer" and step.action.startswith(NOT_ANSWERS):
        return
    if step.kind == "prompt" or step.kind == "answer":
        # The step holds only the ends of a long text.
        passages.add(ctx, base._replace(kind=step.kind, text=event.action or step.action))
    elif step.outcome in ("failed", "rejected"):
        return
    elif step.kind == "edit" and _is_inside(step.path):
        passages.add(ctx, base._replace(kind="edit", text=step.path), [FileUse(step.path, "changed")])
    elif step.kind == "command" and (found := _reusable(step.action)):
        moves, line, goal = found
        command = base._replace(kind="command", text=line, heading=_purpose(event), ref=step.outcome, goal=goal)
        passages.add(ctx, command._replace(folder=_folder(ctx, trace, event, step, moves)))


def describe_command(ctx: Context, trace: Trace, event: Event, step: Step) -> None:
    """Give a command that a hook saw the purpose that only its transcript tells."""
    for passage in passages.of_step(ctx, trace.id, step.id):
        if passage.kind == "command":
            passages.describe(ctx, passage, _purpose(event))


def catch_up(ctx: Context, seconds: float = 2.0) -> None:
    """Make passages, for about this long, from the steps of conversations that were stored without them."""
    from hardwon.store import timeline

    ctx, deadline = ctx._replace(allowed=None), time.monotonic() + seconds
    while time.monotonic() < deadline and (trace := timeline.next_in_backlog(ctx)):
        keep_stored_steps(ctx, trace)


def keep_stored_steps(ctx: Context, trace: Trace) -> None:
    """Make passages from a conversation's steps, if it is in the backlog."""
    from hardwon.store import timeline

    with ctx.db.write():
        if not timeline.take_from_backlog(ctx, trace.id):
            return
        branches = timeline.branches_by_first_step(ctx, trace.id)
        for step in traces.steps(ctx, trace.id):
            trace = trace._replace(branch=branches.get(step.number, trace.branch))
            keep_step(ctx, trace, Event("step", time=step.time), step)


def _base(trace: Trace, event: Event, step: Step | None) -> Passage:
    branch = (event.place.branch if event.place else "") or trace.branch
    return Passage("note", "", event.time, trace.project, trace.id, step.id if step else "", branch)


def _is_inside(path: str) -> bool:
    return bool(path) and not path.startswith(("/", "..", "~")) and path[1:2] != ":"


def _purpose(event: Event) -> str:
    """Return a command's description, or else the last sentence that the agent said before it."""
    # Cleaned before it is cut, since the gate might not know half a secret.
    return event.intent or gate.clean(event.said, 4_000).strip().rpartition("\n")[2].rpartition(". ")[2]


def _reusable(line: str) -> tuple[bool, str, str] | None:
    """Return whether a line begins with `cd`, its commands without the filters that follow them, and their goal.

    Returns None for a line that only looks, tends files or the repository, or carries a script of its own.
    """
    from hardwon.parsing import commands, shell

    work = commands.work_in(line)
    chores = {*commands.HOUSEKEEPING, "hardwon"}
    goals = [commands.goal(command) for command in work if commands.program(commands.core(command)[0]) not in chores]
    if not goals or any(map(commands.is_inline, work)):
        return None
    start = end = 0
    every = shell.split(line)
    for place, command in enumerate(every):
        for word in command.env + command.words:
            # A word that is not in the line as it stands held a here-document.
            if (at := line.find(word, end)) < 0:
                return None
            end = at + len(word)
        if not place and command.words[:1] == ("cd",) and command.joint in ("&&", ";"):
            start = end
        if command == work[-1] and command not in every[place + 1 :]:
            break
    rest = line[end:].replace("2>&1", "")
    for joint in "|;&\n":
        rest = rest.partition(joint)[0]
    text = (line[start:end].lstrip("&; \n") + rest).replace(" 2>&1", "").strip()
    return (bool(start), text, goals[-1]) if len(text) <= _LONGEST_COMMAND and "<<" not in text else None


def _folder(ctx: Context, trace: Trace, event: Event, step: Step, moves: bool) -> str:
    """Return where a line's work began, from the root. `moves` says that its first command is a `cd`."""
    from hardwon.parsing import shell
    from hardwon.store import shells

    ctx = ctx._replace(place=event.place)
    root = (event.place.folder if event.place else trace.folder).replace("\\", "/")
    start = shells.start_of(ctx, trace, step, event.folder).folder
    *_, folder = shells.of_each(ctx, shell.split(step.action)[: 1 + moves], start)
    return "" if folder in (root, ".") else folder.removeprefix(f"{root}/") if root else folder
