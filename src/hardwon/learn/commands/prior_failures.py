"""Tests and findings that already failed on the default branch before any edit, so that nobody hunts for them twice."""

from hardwon.model import clock
from hardwon.model.records import Step, Trace
from hardwon.model.remarks import Remark
from hardwon.model.text import counted, quoted
from hardwon.parsing import injection, jobs, reports, signatures
from hardwon.parsing.outcomes import plain
from hardwon.store import branch_spans, checkouts, runs, traces
from hardwon.store.context import Context
from hardwon.store.runs import PriorFailure, Run

_JOBS = ("test", "checks", "types", "lint")
"""A build that fails on the default branch more often lacks something on this machine."""
_DAYS = 30
_MOST_KEPT = 50
_MOST_NAMED = 3
_NAME_CHARS = 150


def after_runs(ctx: Context, trace: Trace, step: Step, found: list[Run], mainline: str) -> list[Remark]:
    """Note what fails before any edit, or say so if it is met again.

    `mainline` names the default branch if the code that is checked out is that branch's, and is otherwise "".
    """
    checks = [run for run in found if run.job in _JOBS and run.outcome in ("passed", "failed")]
    if not checks:
        return []
    known = runs.prior_failures(ctx, trace.project, since=step.time - _DAYS * clock.DAY)
    if mainline and (mended := [old.name for old in known if any(_clears(run, old) for run in checks)]):
        runs.drop_prior_failures(ctx, trace.project, mended)
    failed = next((run for run in checks if run.outcome == "failed"), None)
    if not failed or not (known or mainline):
        return []
    names = _names(ctx, trace, step, failed)
    met = [old for old in known if old.name in names]
    met = _failing_alike(ctx, met, step, has_others=len(met) < len(names))
    if mainline and names and _is_untouched(ctx, step, failed):
        gone = [old.name for old in known if old.name not in names and old.run.command == failed.command]
        runs.drop_prior_failures(ctx, trace.project, gone)
        for name in names[:_MOST_KEPT]:
            runs.add_prior_failure(ctx, PriorFailure(name, mainline, failed))
        met = [old for old in met if old.run.trace != trace.id]
    return [_remark(met, others=len(names) - len(met))] if met else []


def _clears(run: Run, old: PriorFailure) -> bool:
    return run.outcome == "passed" and (run.covers(old.run) or old.name in run.selection.splitlines())


def _failing_alike(ctx: Context, met: list[PriorFailure], step: Step, *, has_others: bool) -> list[PriorFailure]:
    """Leave out the tests that now fail with another error. A checker's finding has its error in its name."""
    earlier = {step_id: traces.get_step(ctx, step_id) for step_id in {old.run.step for old in met}}

    def is_alike(old: PriorFailure) -> bool:
        if not (first := earlier[old.run.step]) or old.name not in reports.failing_tests(plain(first.output)):
            return True
        before, now = (reports.reason_for(old.name, plain(one.output)) for one in (first, step))
        if before and now:
            # The runner cuts the reason at the terminal's width.
            shorter, longer = sorted(map(signatures.signature_of_line, (before, now)), key=len)
            return longer.startswith(shorter)
        # Which error is whose is not known, so a new one counts against all, unless a new failure may explain it.
        old_errors, errors = _errors(first), _errors(step)
        return errors <= old_errors or (has_others and old_errors <= errors)

    return list(filter(is_alike, met))


def _errors(step: Step) -> set[str]:
    return {problem.signature for problem in signatures.problems(step.output) if problem.specific}


def _names(ctx: Context, trace: Trace, step: Step, run: Run) -> list[str]:
    """Return what failed, in words that are the same in every checkout."""
    output = checkouts.Checkouts(ctx, trace.project, run.checkout).without_roots(plain(step.output))
    names = reports.failing_tests(output) if run.job in jobs.TESTS else []
    if not names and run.job != "test":
        names = [f"{file}: {message}" for file, message in reports.findings(output)]
    return [name for name in names if not injection.addresses_a_model(name.replace("_", " "))]


def _is_untouched(ctx: Context, step: Step, run: Run) -> bool:
    """Whether nothing was edited: not by this conversation, and where git can be asked, by nobody else."""
    if not ctx.place or run.checkout != ctx.place.folder.replace("\\", "/"):
        return False
    if ctx.remote or not ctx.place.git_dir:
        return not branch_spans.edits_before(ctx, step)
    # An agent may come back from its own branch to see whether a test fails here too.
    span = branch_spans.last_of_trace(ctx, step.trace)
    if branch_spans.edits_before(ctx, step, span.first_step if span else 0):
        return False
    return checkouts.uncommitted(ctx.place.folder, untracked=False) == []


def _remark(met: list[PriorFailure], others: int) -> Remark:
    newest = max(met, key=lambda old: old.run.time)
    names = ", ".join(quoted(old.name, _NAME_CHARS) for old in met[:_MOST_NAMED])
    more = f" and {len(met) - _MOST_NAMED} more" if met[_MOST_NAMED:] else ""
    text = f"Already failing on {newest.branch} before any edit ({clock.iso(newest.run.time)[:10]}): {names}{more}."
    rest = f"The {counted(others, 'other failure')} here may come from your changes." if others else ""
    advice = rest or "Your changes are not the cause."
    return Remark(f"{text} {advice}", key=f"prior {' '.join(old.name for old in met)}")
