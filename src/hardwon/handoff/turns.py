"""A conversation as turns: what each prompt led to, and which turns belong to a branch."""

import re
from itertools import takewhile

from hardwon.clients import prompts
from hardwon.handoff import branches
from hardwon.model.records import Step, Trace
from hardwon.store import branch_spans
from hardwon.store.branch_spans import BranchSpan
from hardwon.store.checkouts import Checkouts
from hardwon.store.context import Context

_NOT_WORK = ("remember:", "remember everywhere:")
_MAY_WRITE = r"\bcat\b.{0,80}>|sed -i|perl -pi|>> |\bmv "
_COMMITS = r"\bgit (?:-\S+ \S+ )*commit\b"
_SHIPS = r"\bgit (?:-\S+ \S+ )*(?:commit|push|worktree add)\b|\bgh pr create\b"
_STARTS_BRANCH = r"\bgit (?:-\S+ \S+ )*(?:checkout -[bB]|switch (?:-[cC]|--create)|branch -[mM])[^\n;&|]*"


class Turn:
    """A prompt and all that followed it, up to the next."""

    def __init__(self, trace: str, first: int, prompt: str) -> None:
        self.trace = trace
        self.first = self.last = first
        self.prompt = prompt
        self.answer = ""
        """The first that was given after its last edit. Later ones answer the client's notices."""
        self.edits: dict[str, int] = {}
        """The repository's files that it changed, each with the number of the last step that did."""
        self.reads: set[str] = set()
        self.committed = 0
        """The number of its last step that made a commit."""
        self.has_delegated = self.has_shipped = False
        """Whether it started a subagent, and whether it committed, pushed or opened a pull request."""
        self.branching = ""
        """The command with which it made or renamed a branch."""

    @property
    def has_worked(self) -> bool:
        """Whether it led to edits. A recording may lack a subagent's steps, but not that its work was shipped."""
        return bool(self.edits) or (self.has_delegated and self.has_shipped)

    @property
    def size(self) -> int:
        return self.last - self.first


def on_branch(ctx: Context, trace: Trace, span: BranchSpan, checkouts: Checkouts) -> list[Turn]:
    """Return a conversation's turns on a branch, up to the end of `span`, with those whose edits came along."""
    spans = branch_spans.of_trace(ctx, trace.id, span.last_step)
    turns = _read(ctx, trace, spans, checkouts)
    own = [one for one in spans if one.branch == span.branch]
    is_own = [any(one.first_step <= turn.last <= one.last_step for one in own) for turn in turns]
    if True not in is_own:
        return []
    start = is_own.index(True)
    # A recording gives each turn the branch that it began on.
    if start and span.branch in turns[start - 1].branching.split():
        start -= 1
        is_own[start] = True
    is_carried = span.branch in turns[start].branching.split() or _may_have_carried(ctx, spans, own[0])
    while is_carried and start and not turns[start - 1].committed and not turns[start - 1].branching:
        start -= 1
        is_own[start] = True
    # What was discussed just before says what "yes" meant, though it was on another branch.
    lead_up = list(takewhile(lambda turn: not turn.has_worked and not turn.has_shipped, turns[:start][::-1]))
    if start and not lead_up and not turns[start - 1].answer:
        # The person broke in, so the request is the one before.
        lead_up = [Turn(trace.id, 0, turns[start - 1].prompt)]
    for turn in lead_up:
        turn.first = turn.last = 0
    return lead_up[::-1] + [turn for turn, kept in zip(turns, is_own, strict=True) if kept]


def _may_have_carried(ctx: Context, spans: list[BranchSpan], first: BranchSpan) -> bool:
    """Whether uncommitted edits are taken to have come along from the branch before, which the agent did not leave.

    They have, unless that is another task's branch and is still there. If it has gone, it was renamed.
    """
    git_dir = branches.git_folder(ctx)
    before = [one.branch for one in spans if one.last_step < first.last_step][-1:]
    if not before or branches.is_default(git_dir, first.branch):
        return False
    return not git_dir or branches.is_default(git_dir, before[0]) or not branches.tip(git_dir, before[0])


def _read(ctx: Context, trace: Trace, spans: list[BranchSpan], checkouts: Checkouts) -> list[Turn]:
    """Return the turns. One that goes on from one branch to another becomes two, with the same prompt."""
    turns = [Turn(trace.id, 0, "")]
    starts = sorted((span.first_step for span in spans), reverse=True)
    for step in branch_spans.outline(ctx, spans[-1]):
        while starts and starts[-1] <= step.number:
            start = starts.pop()
            if start < step.number or step.kind != "prompt":
                turns[-1].last = max(turns[-1].first, start - 1)
                turns.append(Turn(trace.id, start, turns[-1].prompt))
        if step.kind == "prompt" and (words := prompts.typed(step.action)):
            turns[-1].last = max(turns[-1].first, step.number - 1)
            turns.append(Turn(trace.id, step.number, "" if words.lower().startswith(_NOT_WORK) else words))
        elif any(span.first_step <= step.number <= span.last_step for span in spans):
            _add(turns[-1], step, trace.folder, checkouts)
    turns[-1].last = spans[-1].last_step
    for turn in turns:
        # Steps in another repository lie between the spans.
        turn.last = min(turn.last, max((one.last_step for one in spans if one.first_step <= turn.last), default=0))
    return [turn for turn in turns if turn.first]


def _add(turn: Turn, step: Step, root: str, checkouts: Checkouts) -> None:
    if step.kind == "answer":
        turn.answer = turn.answer or ("" if step.action.startswith(prompts.NOT_ANSWERS) else step.action)
    elif step.kind == "read":
        turn.reads.add(step.path)
    elif step.kind == "other":
        turn.has_delegated = True
    elif step.kind == "command":
        turn.has_shipped |= bool(re.search(_SHIPS, step.action))
        if step.outcome != "failed" and re.search(_COMMITS, step.action):
            turn.committed = step.number
        if started := re.search(_STARTS_BRANCH, step.action):
            turn.branching = started[0].replace('"', " ").replace("'", " ")
    written = [step.path] if step.kind == "edit" else _written_by(step.action) if step.kind == "command" else []
    for path in written if step.outcome != "failed" else ():
        if (inside := checkouts.relative(path, root)) and not inside.startswith(".git/"):
            turn.edits[inside], turn.answer = step.number, ""


def _written_by(line: str) -> list[str]:
    """Return the files that a shell line writes. To spare the hook, only likely lines are parsed."""
    if not re.search(_MAY_WRITE, line):
        return []
    from hardwon.parsing import commands, shell

    folder, paths = "", []
    for part in shell.split(line):
        if part.words[:1] == ("cd",):
            folder = f"{shell.unquote(part.words[-1])}/"
        elif commands.role(part) == "edit" or part.words[:1] == ("mv",) or part.words[:2] == ("git", "mv"):
            path = commands.file_edited_by(part)
            if not any(mark in path for mark in "$*{"):
                paths.append(path if path.startswith(("/", "~")) else folder + path)
    return paths
