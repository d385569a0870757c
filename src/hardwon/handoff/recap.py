"""Where the work on a branch stands, over the conversations that it has had."""

from collections.abc import Iterator
from typing import NamedTuple

from hardwon.handoff import branches, goals, turns
from hardwon.handoff.notes import TodoReader, refers_back
from hardwon.handoff.turns import Turn
from hardwon.model import clock
from hardwon.model.records import Trace
from hardwon.parsing.tokenizer import content_terms
from hardwon.store import branch_spans, checkouts, places, runs, todos, traces
from hardwon.store.branch_spans import BranchSpan
from hardwon.store.checkouts import Checkouts
from hardwon.store.context import Context
from hardwon.store.runs import Run

_CHECKS = ("test", "checks", "types", "lint", "build")
_SPANS_READ = 40
_STEPS_READ = 5_000
_RUNS_READ = 100
_REQUEST_CHARS = 500
_POINTER_CHARS = 100
"""A longer prompt that refers back also says what it wants."""
_ASIDE_STEPS = 5
"""A conversation without edits and with fewer steps than this was a side question."""
_ONE_TASK = 5
"""A branch that has had more conversations with edits than this is taken to see one task after another."""


class CheckState(NamedTuple):
    run: Run
    is_outdated: bool
    """Files were edited after it."""


class Recap(NamedTuple):
    span: BranchSpan
    """That of the last conversation that worked on it."""
    client: str
    is_work: bool
    """It led to edits. Otherwise it was an inquiry, and `goal` is its main question."""
    goal: list[str]
    """The request that led to the first edits, after the one that it leans on, if any."""
    latest: list[str]
    """The same for the last edits, where that differs."""
    answer: str
    files: list[str]
    """Those that were edited, the latest first."""
    uncommitted: list[str]
    git_was_asked: bool
    """Otherwise `uncommitted` holds the files that were edited since the last commit that was seen."""
    checks: list[CheckState]
    """For each kind of check its last run, after any failure that no later run has cleared."""
    todos: list[str]


class _Conversation(NamedTuple):
    trace: Trace
    span: BranchSpan
    turns: list[Turn]

    @property
    def size(self) -> int:
        return sum(turn.size for turn in self.turns)

    @property
    def has_worked(self) -> bool:
        return any(turn.has_worked for turn in self.turns)

    @property
    def files(self) -> set[str]:
        return {path for turn in self.turns for path in turn.edits}


def of(ctx: Context, span: BranchSpan, open_todos: TodoReader, *, before: int = 0) -> Recap:
    """Return the work up to the end of `span`. Other conversations count only if they ended `before` a time."""
    roots = Checkouts(ctx, span.project)
    history = list(_history(ctx, span, roots, before or span.updated))
    work = _one_piece(ctx, history)
    # What came after the last edits may have run checks, committed, or ticked off to-dos.
    relevant = history[: history.index(work[0]) + 1][::-1]
    every_turn = [turn for one in relevant for turn in one.turns]
    goal, latest, answer = _story(work)
    files = list(dict.fromkeys(path for turn in every_turn[::-1] for path in _latest_first(turn)))
    by_git = _uncommitted(ctx, work[-1]) if files else None
    return Recap(
        work[-1].span,
        work[-1].trace.client,
        work[-1].has_worked,
        list(map(roots.without_roots, goal)),
        list(map(roots.without_roots, latest)),
        roots.without_roots(answer),
        files,
        _since_commit(every_turn) if by_git is None else sorted(by_git, key=lambda path: path not in files),
        by_git is not None,
        _checks(ctx, relevant),
        list(map(roots.without_roots, _todos(ctx, relevant, open_todos))),
    )


def is_about(ctx: Context, span: BranchSpan, prompt: str) -> bool:
    """Whether a prompt names a file that the span's conversation edited, or is mostly made of its request's words."""
    trace = traces.require(ctx, span.trace)
    one = _Conversation(trace, span, turns.on_branch(ctx, trace, span, Checkouts(ctx, span.project)))
    names = {word.strip("`'\"(),.:;?!@").rpartition("/")[2] for word in prompt.split() if "." in word.strip(".")}
    if names.intersection(path.rpartition("/")[2].lower() for path in one.files):
        return True
    terms, (goal, latest, _) = content_terms(prompt), _story([one])
    shared = terms & content_terms(" ".join(request[:_REQUEST_CHARS] for request in goal + latest))
    return len(shared) >= 2 and 2 * len(shared) > len(terms)


def _history(ctx: Context, span: BranchSpan, roots: Checkouts, before: int) -> Iterator[_Conversation]:
    """Yield the span's conversation and those before it on the branch, until a long pause or enough is known."""
    earlier = branch_spans.latest(ctx, span.project, span.branch, _SPANS_READ, but=span.trace, before=before)
    seen, time, room, worked = set(), span.updated, _STEPS_READ, 0
    for one in (span, *earlier):
        if room <= 0 or worked > _ONE_TASK or time - one.updated > ctx.settings.handoff_days * clock.DAY:
            return
        if one.trace not in seen:
            trace = traces.require(ctx, one.trace)
            conversation = _Conversation(trace, one, turns.on_branch(ctx, trace, one, roots))
            yield conversation
            worked += conversation.has_worked
            seen.add(one.trace)
            time, room = one.updated, room - min(one.last_step, branch_spans.OUTLINE_STEPS)


def _one_piece(ctx: Context, history: list[_Conversation]) -> list[_Conversation]:
    """Return the conversations that the last piece of work took, oldest first."""
    editing = [one for one in history if one.has_worked]
    is_shared = len(editing) > _ONE_TASK or branches.is_long_lived(branches.git_folder(ctx), history[0].span.branch)
    last = next((one for one in history if one.has_worked or one.size >= _ASIDE_STEPS), history[0])
    # Where tasks follow each other, a long inquiry is a task too.
    if not editing or (is_shared and not last.has_worked):
        return [last]
    work = editing[:1]
    for earlier in editing[1:]:
        if is_shared and not _goes_on_from(work[0], earlier):
            break
        work.insert(0, earlier)
    return work


def _goes_on_from(later: _Conversation, earlier: _Conversation) -> bool:
    """Whether a conversation took up another's work: it was told no more than to go on, or little more in its files."""
    requests = goals.opening_requests(later.turns)
    if any(len(one) < _POINTER_CHARS and refers_back(one) for one in requests[:1]):
        return True
    return goals.is_nod(requests) or (not goals.is_telling(requests) and not later.files.isdisjoint(earlier.files))


def _story(work: list[_Conversation]) -> tuple[list[str], list[str], str]:
    """Return the goal, the latest request and the last answer of substance."""
    last = work[-1].turns
    if not work[-1].has_worked:
        main = max((turn for turn in last if turn.prompt), key=lambda turn: turn.size, default=None)
        return ([main.prompt], [], main.answer) if main else ([], [], "")
    goal = goals.opening_requests(work[0].turns)
    # What a conversation set out to do says more than its last touch-up.
    later = [goals.opening_requests(one.turns) for one in work[1:]]
    candidates = [*later[-1:], goals.latest_requests(last), *later[::-1]]
    latest = next((found for found in candidates if not goals.is_nod(found)), [])
    # A bare "continue", with no record of what it continues, says nothing. A slash command does.
    if goals.is_nod(goal) and not "".join(goal).startswith("/"):
        goal = latest
    since = last[max((bool(turn.edits), turn.has_worked, n) for n, turn in enumerate(last))[2] :]
    # An interrupted turn is often finished by the next.
    resumed = (turn.answer for turn in since[1:2] if turn.prompt and goals.is_nod([turn.prompt]))
    return goal, [one for one in latest if one not in goal], since[0].answer or next(resumed, "")


def _latest_first(turn: Turn) -> list[str]:
    return sorted(turn.edits, key=turn.edits.__getitem__, reverse=True)


def _since_commit(every_turn: list[Turn]) -> list[str]:
    files = []
    for turn in reversed(every_turn):
        files += [path for path in _latest_first(turn) if turn.edits[path] > turn.committed]
        if turn.committed:
            break
    return list(dict.fromkeys(files))


def _uncommitted(ctx: Context, last: _Conversation) -> list[str] | None:
    """Ask git, if the branch is checked out here or still is where it was worked on."""
    if not branches.git_folder(ctx) or not ctx.place:
        return None
    place = (
        ctx.place if ctx.place.branch == last.span.branch else places.detect(last.trace.folder, ctx.settings.user_home)
    )
    return checkouts.uncommitted(place.folder) if place and place.branch == last.span.branch else None


def _checks(ctx: Context, conversations: list[_Conversation]) -> list[CheckState]:
    states: list[CheckState] = []
    for one in conversations:
        last_edit = max((number for turn in one.turns for number in turn.edits.values()), default=0)
        states = [CheckState(state.run, state.is_outdated or bool(last_edit)) for state in states]
        for run in runs.of_trace(ctx, one.trace.id, one.span.last_step, _RUNS_READ):
            if run.job in _CHECKS and any(turn.first <= run.number <= turn.last for turn in one.turns):
                states = _after(states, CheckState(run, run.number < last_edit))
    by_job = [[state for state in states if state.run.job == job][-2:] for job in _CHECKS]
    return [state for some in by_job for state in some]


def _after(states: list[CheckState], new: CheckState) -> list[CheckState]:
    """Return the states once a run is added. One with no result is news only of tests, or after a failure."""
    has_failed = any(state.run.job == new.run.job and state.run.outcome != "passed" for state in states)
    if new.run.outcome == "unknown" and new.run.job != "test" and not has_failed:
        return states
    return [*(state for state in states if _outlasts(state.run, new.run)), new]


def _outlasts(earlier: Run, later: Run) -> bool:
    """Whether a result is still news after a later run. A failure is, until what failed has been run to an end."""
    if earlier.outcome != "failed":
        return earlier.job != later.job and not (later.outcome == "passed" and later.covers(earlier))
    if later.outcome == "failed":
        return earlier.job != later.job or not later.covers(earlier)
    return later.outcome != "passed" or not later.covers(earlier)


def _todos(ctx: Context, conversations: list[_Conversation], open_todos: TodoReader) -> list[str]:
    """Return the open items of the last list that was kept, unless its conversation went on to another branch."""
    for one in reversed(conversations):
        if todos.of_trace(ctx, one.trace.id):
            last = branch_spans.last_of_trace(ctx, one.trace.id)
            return [] if last and last.last_step > one.span.last_step else open_todos(ctx, one.trace)
    return []
