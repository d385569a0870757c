"""Whether a command that is about to run would fail as a stored fix says."""

from hardwon.learn.failures import failed_step, fixes, hints, staleness, verification
from hardwon.learn.failures.fixes import Fix, StoredFix
from hardwon.model.lessons import Lesson
from hardwon.model.records import Step, Trace
from hardwon.model.text import one_line
from hardwon.parsing import commands
from hardwon.parsing.shell import Command, split
from hardwon.store import failures
from hardwon.store.context import Context

_NO_STEP = 2**31 - 1


def objection(ctx: Context, trace: Trace, step: Step, lesson: Lesson) -> str:
    """Return the known error and its fix as a reason to decline the step, or "" if the lesson foresees no failure."""
    if not (fix := fixes.of(lesson)) or fix.shape == "edit":
        return ""
    parts = split(step.action)
    for n, part in enumerate(parts):
        # A program that is missing is so whatever it is asked to do.
        is_meant = commands.goal(part) == fix.goal or fix.error == f"{''.join(part.words[:1])}: command not found"
        if not is_meant or not _would_fail(ctx, trace, step, fix, parts[: n + 1]):
            continue
        proposal = fix.at(trace.folder).proposal(failed_step.Failure(step, part, ()))
        if proposal and staleness.may_be_said(ctx, trace, lesson) and not staleness.not_installed(ctx, trace, lesson):
            opening = f'Declined once, since it is known to fail with "{one_line(fix.error, 70)}":'
            return hints.hint(ctx, trace, StoredFix(lesson, fix), proposal, opening).text
    return ""


def _would_fail(ctx: Context, trace: Trace, step: Step, fix: Fix, line: tuple[Command, ...]) -> bool:
    """`line` ends with the command in question."""
    if fix.replaces_joints:
        return any(part.joint == "&&" for part in line)
    if fix.goes_to_root:
        return False
    if fix.folder:
        return not any(part.words[:1] == ("cd",) for part in line)
    if fix.shape == "instead":
        # By another path, or after a setting such as an activation, it may be another program.
        is_set_up = any(map(commands.sets_up, line))
        return line[-1].words[0] == fix.failing.words[0] and not is_set_up and not fix.rewrite.is_applied(line[-1])
    recent = verification.since_last_edit(failures.before(ctx, trace, step._replace(number=_NO_STEP)))
    done = [*line, *(part for earlier in recent if earlier.kind == "command" for part in split(earlier.action))]
    return not verification.has_been_run(fix, done)
