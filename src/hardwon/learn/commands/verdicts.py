"""How each everyday command of a line ended. The line has one exit status, and a pipe may hide even that."""

from hardwon.model.records import Job, Step
from hardwon.parsing import commands, jobs, reports
from hardwon.parsing.outcomes import judge
from hardwon.parsing.shell import Command
from hardwon.store.runs import RunOutcome

_SHORT_OUTPUT = 1_500
"""A command that cannot start says so in fewer characters."""
_CLIPPERS = ("head", "tail", "tee", "cat")


def of_line(step: Step, output: str, parts: tuple[Command, ...], found: dict[int, Job]) -> dict[int, RunOutcome]:
    """Return the outcome of each of the `found` commands, by its position. One that never ran is left out."""
    tally = reports.tests_verdict(output)
    tests = [n for n, job in found.items() if job in jobs.TESTS]
    culprit = _culprit(step, output, parts, found)
    reached = tests[0] if tests and tally != "unknown" else culprit
    outcomes: dict[int, RunOutcome] = {}
    for n in found:
        if n == culprit:
            got_going = tally == "failed" or reports.failing_tests(output) or reports.findings(output)
            outcomes[n] = "failed" if got_going or tally == "passed" or len(output) > _SHORT_OUTPUT else "broken"
        elif culprit is not None and n > culprit and _is_chained(parts, culprit, n):
            continue
        elif (reached is not None and n < reached and _is_chained(parts, n, reached)) or _exited_well(step, parts, n):
            outcomes[n] = "passed"
        elif n in tests and (tally != "unknown" or len(found) > 1):
            outcomes[n] = "passed" if tally == "passed" and (step.outcome != "failed" or n == tests[0]) else "unknown"
        else:
            outcomes[n] = "passed" if _seems_fine(step, output, parts, n, found) else "unknown"
    return outcomes


def _culprit(step: Step, output: str, parts: tuple[Command, ...], found: dict[int, Job]) -> int | None:
    """Return the position of the command that failed, if the output shows which did."""
    tally = reports.tests_verdict(output)
    tests = [n for n, job in found.items() if job in jobs.TESTS]
    if tests and not _exited_well(step, parts, tests[-1]) and (tally == "failed" or reports.failing_tests(output)):
        return tests[-1]
    if step.outcome != "failed":
        return None
    working = [n for n, part in enumerate(parts) if commands.role(part) == "work"]
    if len(working) == 1:
        # The tests may have passed before a search or a listing failed.
        return None if tally == "passed" and step.exit_code and working[0] < len(parts) - 1 else working[0]
    suspects = [n for n in found if n > tests[0]] if tests and tally == "passed" else list(found)
    last_lines = set(commands.name_parts(" ".join(output.strip().split("\n")[-3:])))
    named = [n for n in suspects if jobs.task_of(parts[n]) in last_lines or _is_missing(parts[n], output)]
    if len(named) == 1 and (len(found) > 1 or _is_missing(parts[named[0]], output)):
        return named[0]
    if not reports.findings(output):
        return None
    shown = [n for n in suspects if found[n] == reports.job_shown(output)]
    return next(iter(shown or suspects), None)


def _is_missing(part: Command, output: str) -> bool:
    program = part.words[0]
    return any(said in output for said in (f"{program}: command not found", f"not found: {program}"))


def _is_chained(parts: tuple[Command, ...], first: int, last: int) -> bool:
    """Whether `last` runs only if `first` passed."""
    return all(part.joint == "&&" for part in parts[first:last])


def _exited_well(step: Step, parts: tuple[Command, ...], n: int) -> bool:
    is_fallback = n > 0 and parts[n - 1].joint == "||"
    in_background = parts[-1].joint == "&"
    return step.outcome == "passed" and _is_chained(parts, n, len(parts) - 1) and not is_fallback and not in_background


def _seems_fine(step: Step, output: str, parts: tuple[Command, ...], n: int, found: dict[int, Job]) -> bool:
    """Whether the output vouches for a command whose exit status is not known."""
    if step.outcome == "failed":
        # As after `ruff check . && git commit`, with nothing to commit.
        return len(found) == 1 and judge(parts[n].text, output, None) == "passed"
    if step.outcome == "passed" or (found[n] not in jobs.TESTS and reports.shows_success(output)):
        return True
    # Compilers and checkers say nothing when all is well, unless a filter has eaten what they said.
    is_unfiltered = parts[n].joint == "|" and all(commands.goal(part) in _CLIPPERS for part in parts[n + 1 :])
    is_silent = not output.strip() and "2>&1" in step.action and not parts[n].writes
    return step.exit_code == 0 and is_silent and is_unfiltered and found[n] not in jobs.TESTS
