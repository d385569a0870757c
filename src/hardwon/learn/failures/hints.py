"""What to tell an agent whose command has just failed."""

from hardwon.learn.failures import attempts, catalogue, fixes, staleness
from hardwon.learn.failures.catalogue import Known
from hardwon.learn.failures.failed_step import Failure
from hardwon.lessons import evidence
from hardwon.model.records import Trace
from hardwon.model.remarks import Remark
from hardwon.model.text import one_line
from hardwon.parsing import commands, lint
from hardwon.store import failures
from hardwon.store.context import Context

LONGEST = 390
STUCK_AT = 3
_MOST_TRIED = 4
_TRIED_CHARS = 45


def best_fix(ctx: Context, trace: Trace, failure: Failure, found: list[Known]) -> Remark | None:
    for known in found + _fixers(ctx, trace, failure):
        proposal = known.fix.proposal(failure)
        if proposal is not None and _is_news(known, failure) and staleness.may_be_said(ctx, trace, known.lesson):
            return hint(ctx, trace, known, proposal)
    return None


def hint(ctx: Context, trace: Trace, known: Known, proposal: str, opening: str = "") -> Remark:
    lesson, fix = known
    worked, failed = (len(evidence.traces_with(ctx, lesson, kinds)) for kinds in (evidence.WORKED, ("refuted",)))
    record = f"{worked} of {worked + failed} times" if failed else "once" if worked <= 1 else f"{worked} times"
    if lesson.project != trace.project:
        record = f"in {catalogue.PROJECTS_TO_TRAVEL} or more other projects"
    ending = f" This has worked {record} ({lesson.id})."
    if lesson.text != fix.text:
        # A person has put it in their own words.
        return Remark(one_line(lesson.text, LONGEST - len(ending)) + ending, lesson.id)
    advice = f"{fix.advice(proposal)}."
    opening = one_line(opening or f'Known error "{fix.error}":', max(LONGEST - len(advice) - len(ending) - 1, 20))
    return Remark(one_line(f"{opening} {advice}{ending}", LONGEST), lesson.id, (proposal,) if proposal else ())


def change_course(ctx: Context, trace: Trace, failure: Failure) -> Remark | None:
    """At the third identical failure in a row."""
    step = failure.step
    numbers = failures.in_a_row(ctx, step)
    recent = failures.before(ctx, trace, step, 2 * failures.WINDOW) if len(numbers) == STUCK_AT else []
    if not recent or recent[0].number > numbers[0] or not failure.goal:
        return None
    since = [earlier for earlier in recent if earlier.number > numbers[0]]
    done = attempts.interval_of(failure.command, since)
    variants = [part for earlier in since if earlier.kind == "command" for part in commands.work_in(earlier.action)]
    variants = [part for part in variants if commands.goal(part) == failure.goal and part.text != failure.command.text]
    tried = [f"`{one_line(command.text, _TRIED_CHARS)}`" for command in done.changes + variants]
    tried += [f"editing {one_line(path.rpartition('/')[2], _TRIED_CHARS) or 'files'}" for path in done.edits]
    listed = ", ".join(list(dict.fromkeys(tried))[:_MOST_TRIED]) or "running it again unchanged"
    advice = " Change course: question the assumption behind these attempts, or ask the person."
    error = f' ("{one_line(failure.problem.line, 80)}")' if failure.problem.line else ""
    facts = f"`{one_line(failure.name, 60)}` has failed the same way {STUCK_AT} times in a row{error}. Tried: {listed}."
    return Remark(one_line(facts, LONGEST - len(advice)) + advice, key=f"stuck {step.id}")


def _fixers(ctx: Context, trace: Trace, failure: Failure) -> list[Known]:
    """A linter's own fixer that has cured this check before, whatever the finding was then."""
    if commands.purpose(failure.command) != "lint" or failure.never_started:
        return []
    said = failure.step.output.lower()
    if lint.broken_rules(failure.step.output) and not any(word in said for word in ("fixable", "format", "--fix")):
        return []
    known = catalogue.to_run_first(ctx, trace.project, [failure.goal])
    return [each for each in known if commands.purpose(each.fix.working) == "format"]


def _is_news(known: Known, failure: Failure) -> bool:
    """Where a finding names its own file, an edit that cured the like of it in another file is no help."""
    return not known.lesson.detail.get("located") or fixes.names_any(failure.step.output, known.fix.files)
