"""Trying a check on the conversations that are already recorded, to show what it would have stopped."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from hardwon.lessons.checks import git_effects
from hardwon.lessons.checks.history import LOOKBACK, History
from hardwon.lessons.checks.judging import Call, Finding
from hardwon.lessons.checks.workspace import Site, Workspace, slashed
from hardwon.model.checks import FINISH, Check
from hardwon.model.records import GLOBAL, Step, Trace
from hardwon.model.text import counted, how_often
from hardwon.parsing import command_patterns
from hardwon.parsing.acts import Act
from hardwon.store import checks
from hardwon.store.context import Context

_MOST_CONVERSATIONS = 200
_MOST_COMMANDS = 2_000
_ALL_STEPS = 2**30
_ANY_ROOT = "/project"
"""Stands in where a recording names no folder."""
_NO_RECORD = "never_write cannot be tried on past conversations, because the text of edits is not stored."


class Trial(NamedTuple):
    applied: int
    broken: int
    """How many calls, and ends of turns, it would have stopped."""
    conversations: int
    """How many were looked at."""
    sentence: str
    stopped: tuple[tuple[Step, str], ...] = ()
    """Each such call, or last step of a turn, with what was wrong."""
    is_partial: bool = False
    """Whether older steps were left out to save time."""


class _Stretch(NamedTuple):
    trace: Trace
    steps: list[Step]
    """In their order."""
    unjudged: int
    """How many of the first are only there to be looked back on."""


def try_on(ctx: Context, check: Check, project: str, most_steps: int = _ALL_STEPS) -> Trial:
    """Try a check on a project's latest conversations; for GLOBAL, on those of all projects.

    With `most_steps`, only that many of the latest commands, edits and prompts are judged.
    """
    recorded = checks.conversations(ctx, (project,) if project else None, _MOST_CONVERSATIONS)
    judged = check._replace(never_write=(), files=check.files if check.before else ())
    if not judged.declines:
        sentence = _NO_RECORD if check.never_write else "It only reminds, so it would have stopped nothing."
        return Trial(0, 0, len(recorded), sentence)
    stretches = list(_latest(ctx, recorded, most_steps))
    found = list(_findings(ctx, judged, stretches))
    broken = tuple((step, finding.what) for step, finding in found if finding.verdict == "broken")
    is_partial = any(one.unjudged for one in stretches)
    of_all = f"your latest {most_steps:,} steps" if is_partial else counted(len(recorded), "recorded conversation")
    if not recorded:
        sentence = "There are no recorded conversations to try it on yet."
    elif broken:
        [(what, times)] = Counter(what for _, what in broken).most_common(1)
        noun, where = "turn" if check.before == (FINISH,) else "call", len({step.trace for step, _ in broken})
        why = "because" if times == len(broken) else "for example because"
        among = of_all if is_partial else f"{where} of {of_all}"
        sentence = f"It would have stopped {counted(len(broken), noun)} in {among}, {why} {what}."
    else:
        kept = f" It applied {how_often(len(found))} and was never broken." if found else ""
        sentence = f"It would have stopped nothing in {of_all}.{kept}"
    sentence = f"{sentence} {_NO_RECORD}" if check.never_write else sentence
    return Trial(len(found), len(broken), len(recorded), sentence, broken, is_partial)


def _latest(ctx: Context, recorded: list[Trace], most_steps: int) -> Iterator[_Stretch]:
    """Yield the latest steps by conversation, newest first, and as many before them as a check looks back on."""
    room = most_steps
    for trace in recorded:
        if room + LOOKBACK > 0:
            steps = checks.deeds(ctx, trace.id, room + LOOKBACK)[::-1]
            yield _Stretch(trace, steps, max(len(steps) - max(room, 0), 0))
            room -= len(steps)


def _findings(ctx: Context, check: Check, stretches: list[_Stretch]) -> Iterator[tuple[Step, Finding]]:
    """Yield a finding for each call, and each end of a turn, that the check applies to."""
    patterns = (*check.never_run, *check.before, *(("git commit",) if check.never_commit else ()))
    # Parsing a line costs far more than looking for words in it.
    wanted = [command_patterns.plain_words(pattern) for pattern in patterns]
    by_folder: dict[str, tuple[History, list[Step]]] = {}
    for trace, steps, unjudged in reversed(stretches):
        site = Site(trace.project, slashed(trace.folder) or _ANY_ROOT)
        history, done = by_folder.setdefault(site.root, (History(ctx, trace.id, site), []))
        done += steps[:unjudged]
        for step, here, ends_turn in islice(_steps(ctx, trace, steps, site, history), unjudged, None):
            calls: list[tuple[list[Act], int]] = []
            line = step.action.lower() if step.kind == "command" else ""
            is_named = any(all(word in line for word in words) for words in wanted)
            if (is_named or check.never_edit) and (acts := [deed.act for deed in history.deeds_of(step)]):
                calls.append((acts, len(done)))
            done.append(step)
            if ends_turn and FINISH in check.before:
                calls.append(([], len(done)))
            for acts, end in calls:
                history.rewind(trace.id, here, done[max(end - LOOKBACK, 0) : end][::-1])
                if finding := Call(acts, Workspace(ctx, [here], on_disk=False), history).judge(check, [GLOBAL]):
                    yield step, finding


def _steps(
    ctx: Context, trace: Trace, steps: list[Step], site: Site, history: History
) -> Iterator[tuple[Step, Site, bool]]:
    """Yield each step, with the branch that it began on and whether it is the last of its turn."""
    spans = checks.spans(ctx, trace.id)
    workspace, switched = Workspace(ctx, [site], on_disk=False), None
    for step, following in zip(steps, [*steps[1:], None], strict=False):
        # A step is recorded with the branch that it left checked out, so the one before it counts.
        recorded = next((span.branch for span in spans if span.last_step >= step.number - 1), trace.branch)
        ends_turn = not following or following.kind == "prompt"
        yield step, site._replace(branch=recorded if switched is None else switched), ends_turn
        # Some recordings name the branch only once a turn.
        if ends_turn:
            switched = None
        elif step.outcome not in ("failed", "rejected") and ("checkout" in step.action or "switch" in step.action):
            left = git_effects.branch_left([deed.act for deed in history.deeds_of(step)], site, workspace)
            switched = switched if left is None else left


def has_passed(ctx: Context, project: str, command: str) -> bool:
    """Whether a hook or a transcript has shown this command to pass in the project; for GLOBAL, in any."""
    history = History(ctx, "", Site(project, _ANY_ROOT))
    scope = (project,) if project else None
    return any(
        deed.passed and command_patterns.matches(command, deed.act.command)
        for step in checks.passing_commands(ctx, scope, command_patterns.program_of(command), _MOST_COMMANDS)
        for deed in history.deeds_of(step)
    )
