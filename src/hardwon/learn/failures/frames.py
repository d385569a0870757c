"""Lines that say nothing about a failure, known from the project's own record rather than from their words.

A line is such a frame if the same command also prints it when it passes, or if many programs print it.
"""

from hardwon.learn.failures import attempts, failed_step
from hardwon.learn.failures.failed_step import Failure
from hardwon.model.records import Step, Trace
from hardwon.parsing import commands, signatures
from hardwon.parsing.shell import split
from hardwon.store import failures
from hardwon.store.context import Context

_MANY_PROGRAMS = 3


def read(ctx: Context, trace: Trace, step: Step, until: Step | None = None) -> Failure:
    """Return a step's failure without its frames, judged by the commands that ran up to it or to `until`."""
    failure = failed_step.read(step)
    specific = [problem for problem in failure.problems if problem.specific and problem.printed]
    if not specific:
        return failure
    recent = failures.recent_passes(ctx, trace, until or step)
    frames = frozenset(problem.printed for problem in specific if _is_frame(problem, failure.goal, recent))
    return failed_step.read(step, frames) if frames else failure


def _is_frame(problem: signatures.Problem, goal: str, passes: list[tuple[str, str]]) -> bool:
    # Its longest part without a number, since a clock or a count differs from run to run.
    text = max("".join("\n" if char.isdigit() else char for char in problem.printed).split("\n"), key=len)
    lines = [action for action, output in passes if text in output and _shows(output, text, problem)]
    if any(goal in map(commands.goal, commands.work_in(line)) for line in lines):
        return True
    return len({attempts.tool_of(part) for line in lines for part in split(line)[:1]}) >= _MANY_PROGRAMS


def _shows(output: str, text: str, problem: signatures.Problem) -> bool:
    wanted = signatures.signature_of_line(problem.printed)
    return any(signatures.signature_of_line(line).endswith(wanted) for line in output.split("\n") if text in line)
