"""The errors that keep coming back, their fixes, and the failed steps behind them."""

from collections import defaultdict
from functools import lru_cache
from typing import Literal, NamedTuple, get_args

from hardwon.learn.failures import failed_step, fixes
from hardwon.lessons import evidence
from hardwon.model.lessons import Lesson
from hardwon.model.records import Json, Step
from hardwon.operations.browsing import figures
from hardwon.operations.browsing.common import ROWS, PageNumber
from hardwon.operations.browsing.figures import NEVER, Behind, Days, Time
from hardwon.operations.declare import Name, operation
from hardwon.parsing import signatures
from hardwon.store import fixes as stored_fixes
from hardwon.store import projects, traces, trends
from hardwon.store.context import Context
from hardwon.store.listings import Page, Window
from hardwon.store.trends import Occurrence

Recurrence = Literal["unfixed", "fixed", "other"]
"""Of a failure: its error keeps coming back, without a fix in force or with one, or it does not."""
Use = Literal["helped", "refuted", "unused"]


class Error(NamedTuple):
    """A specific error that a project met in several traces."""

    id: str
    project: str
    line: str
    command: str
    failures: list[Occurrence]
    """Newest first."""
    fix: Lesson | None
    """The best one, which may still wait for approval."""

    @property
    def traces(self) -> int:
        return len({one.trace for one in self.failures})

    @property
    def advice(self) -> str:
        """The fix without the error, where its words allow that."""
        fix = self.fix and fixes.of(self.fix)
        if fix and self.fix and fix.text == self.fix.text:
            return fix.advice(fix.command)
        return self.fix.text if self.fix else ""

    @property
    def outcome(self) -> Recurrence:
        return "fixed" if self.fix and self.fix.is_usable else "unfixed"


@operation
def find_errors(
    ctx: Context, project: Name = "", days: Days = "all", outcome: Recurrence | None = None, page: PageNumber = 1
) -> Json:
    """The `errors` that keep coming back, those met in most traces first, with the figures of all `failures`."""
    errors, failures = _sorted_out(ctx, project, days)
    return {
        "errors": Window(page, ROWS).of([error for error in errors if outcome in (None, error.outcome)]),
        "error_counts": {name: sum(error.outcome == name for error in errors) for name in ("unfixed", "fixed")},
        "failures": figures.of(days, get_args(Recurrence), failures),
    }


@operation
def count_hints(ctx: Context, project: Name = "", days: Days = "all") -> figures.Figures:
    """What became of the fixes that agents were given."""
    return figures.of(days, get_args(Use), _hints(ctx, project, days))


@operation
def find_failures(
    ctx: Context,
    project: Name = "",
    days: Days = "all",
    outcome: Recurrence | None = None,
    error: Name = "",
    since: Time = 0,
    until: Time = NEVER,
    page: PageNumber = 1,
) -> Json:
    """The failed commands behind a figure of `find_errors`, with the error `lines` of their steps."""
    errors, failures = _sorted_out(ctx, project, days)
    chosen = [one for one in failures if error in ("", one.subject)]
    found = _page(ctx, chosen, outcome, since, until, page)
    return {
        "found": found,
        "error": next((one for one in errors if one.id == error), None),
        "lines": {row.step.id: _read(row.step, row.occurrence.subject)[0] for row in found.rows if row.step},
    }


@operation
def find_hints(
    ctx: Context,
    project: Name = "",
    days: Days = "all",
    outcome: Use | None = None,
    since: Time = 0,
    until: Time = NEVER,
    page: PageNumber = 1,
) -> Page[Behind]:
    """The times that an agent was given a fix, behind a figure of `count_hints`."""
    return _page(ctx, _hints(ctx, project, days), outcome, since, until, page)


def _page(
    ctx: Context, found: list[Occurrence], outcome: str | None, since: int, until: int, page: int
) -> Page[Behind]:
    chosen = [one for one in found if outcome in (None, one.outcome) and since <= one.time < until]
    return figures.behind(ctx, Window(page, ROWS).of(chosen))


def _hints(ctx: Context, project: str, days: Days) -> list[Occurrence]:
    return trends.hints(ctx, projects.only(ctx, project), figures.start_of(days), aside=evidence.TO_PERSON)


def _sorted_out(ctx: Context, project: str, days: Days) -> tuple[list[Error], list[Occurrence]]:
    """Return the errors that came back in the period, and all of its failures, each with its `Recurrence`."""
    failures = trends.failures(ctx, projects.only(ctx, project), figures.start_of(days))
    errors = sorted(_recurring(ctx, failures), key=lambda error: (-error.traces, -len(error.failures)))
    outcomes = {(error.project, error.id): error.outcome for error in errors}
    return errors, [one._replace(outcome=outcomes.get((one.project, one.subject), "other")) for one in failures]


def _recurring(ctx: Context, failures: list[Occurrence]) -> list[Error]:
    alike: dict[tuple[str, str], list[Occurrence]] = defaultdict(list)
    for one in failures:
        alike[one.project, one.subject].append(one)
    repeated = {key: met for key, met in alike.items() if len({one.trace for one in met}) > 1}
    steps = traces.steps_with_ids(ctx, [met[0].step for met in repeated.values()])
    known: dict[str, list[Lesson]] = defaultdict(list)
    for lesson in stored_fixes.for_errors(ctx, [error for _, error in repeated], signatures.VERSION):
        if lesson.state != "retired" and ctx.sees(lesson.project):
            known[lesson.key[:12]].append(lesson)
    errors = []
    for (project, error), met in repeated.items():
        if not (step := steps.get(met[0].step)):
            continue
        line, command, is_specific = _read(step, error)
        fix = _best_fix(ctx, project, step, known[error])
        # A bare `AssertionError` is many errors under one name.
        if is_specific or fix:
            errors.append(Error(error, project, line, command, met, fix))
    return errors


def _best_fix(ctx: Context, project: str, step: Step, known: list[Lesson]) -> Lesson | None:
    """Return the project's own best fix, or else one of another project that its agents are given."""
    own = [lesson for lesson in known if lesson.project == project]
    if own or not known:
        return max(own, key=lambda one: (one.is_usable, one.confidence, one.score, one.last_seen), default=None)
    return next((found.lesson for _, found in fixes.for_failure(ctx, project, failed_step.read(step))), None)


@lru_cache(maxsize=1024)  # Reading the output is most of a page's cost.
def _read(step: Step, error: str) -> tuple[str, str, bool]:
    """Return the line of a step that shows an error, the command that failed, and whether the error is specific."""
    failure = failed_step.read(step)
    problem = next((one for one in failure.problems if fixes.error_id(one.signature) == error), failure.problem)
    # What reads as advice is cut from the line so that no agent follows it, but a person needs those words.
    line = problem.printed if "…" in problem.line else problem.line
    return line, failure.name if step.kind == "command" else step.action, problem.specific
