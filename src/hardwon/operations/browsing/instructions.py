"""The person's instructions: their records over time, where each came from, and what a check would have stopped."""

from collections import Counter, defaultdict
from typing import Annotated, get_args

from hardwon import kinds
from hardwon.learn.instructions import remembering
from hardwon.learn.instructions.remembering import Outcome, Request
from hardwon.lessons import review
from hardwon.lessons.checks import past, validation
from hardwon.model import limits
from hardwon.model.errors import Refused
from hardwon.model.lessons import Lesson
from hardwon.model.records import GLOBAL, Json
from hardwon.model.text import quoted
from hardwon.operations import rules
from hardwon.operations.arguments import Arg
from hardwon.operations.browsing import figures
from hardwon.operations.browsing.common import ROWS, PageNumber, inside, missing, require_lesson
from hardwon.operations.browsing.figures import NEVER, Days, Time
from hardwon.operations.browsing.titles import titled
from hardwon.operations.declare import Name, operation
from hardwon.store import checks, ledger, projects, traces, trends
from hardwon.store.context import Context
from hardwon.store.listings import Window
from hardwon.store.trends import Occurrence

Words = Annotated[str, Arg(least=0)]

_LATEST = 3
_TRIED_AT_ONCE = 300


@operation
def find_instructions(
    ctx: Context, project: Name = projects.EVERY, days: Days = "all", with_sources: bool = True
) -> Json:
    """The `rules` of `list_rules`, each with its `counts` in the project and period, and the `record` of them all."""
    return _with_records(ctx, rules.applying(ctx, project), project, days, with_sources=with_sources)


@operation
def read_instruction(ctx: Context, id: Name, project: Name = projects.EVERY) -> Json:
    """One instruction with its `record`, its `latest` occasions, and the `step` and `trace` that it came from."""
    lesson, project = _require(ctx, id, project)
    found, is_stated = _with_records(ctx, [lesson], project, "all"), kinds.PREFERENCE.includes(lesson)
    [rule], scope = found["rules"], projects.only(ctx, project)
    latest = trends.checked(ctx, scope, [lesson.id], Window(1, _LATEST), outcome="", since=0, until=NEVER)
    return {
        "rule": rule,
        "lesson": lesson,
        "is_stated": is_stated,
        "record": found["record"],
        "counted_in": project,
        "latest": figures.behind(ctx, latest),
        "words": _first_words(ctx, lesson) if is_stated else "",
        "step": traces.get_step(ctx, rule["source"]["step"]),
        "trace": next(iter(titled(ctx, traces.many(ctx, [rule["source"]["trace"]]))), None),
        "written_in": kinds.PREFERENCE.detail(lesson).source if is_stated else "",
    }


@operation
def find_occasions(
    ctx: Context,
    project: Name = projects.EVERY,
    id: Name = "",
    days: Days = "all",
    outcome: checks.Outcome | None = None,
    since: Time = 0,
    until: Time = NEVER,
    page: PageNumber = 1,
) -> Json:
    """The times that a check applied, behind a figure of `find_instructions`, or with `id` of one `lesson`."""
    lesson, project = _require(ctx, id, project) if id else (None, project)
    ids = [one.id for one in ([lesson] if lesson else rules.applying(ctx, project))]
    scope, since = projects.only(ctx, project), max(since, figures.start_of(days))
    found = trends.checked(ctx, scope, ids, Window(page, ROWS), outcome=outcome or "", since=since, until=until)
    return {"found": figures.behind(ctx, found), "lesson": lesson}


@operation
def try_check(
    ctx: Context, check: Json, project: Name = projects.EVERY, page: PageNumber = 1, whole: bool = False
) -> Json:
    """What a check does, and the calls of past conversations that it would have `stopped`, newest first.

    Without `whole`, which can take seconds, only the latest steps are tried, and the result may be `partial`.
    """
    parsed = validation.parse(check)
    if not parsed.as_json():
        return {}
    home = projects.for_read(ctx, project) or GLOBAL
    trial = past.try_on(ctx, parsed, home) if whole else past.try_on(ctx, parsed, home, _TRIED_AT_ONCE)
    stopped = [Occurrence(step.time, "", step.trace, step.id, "", "stopped") for step, _ in trial.stopped]
    found = figures.behind(ctx, Window(page, ROWS).of(sorted(stopped, reverse=True)))
    return {"effect": parsed.describe(), "sentence": trial.sentence, "stopped": found, "partial": trial.is_partial}


@operation
def add_instruction(ctx: Context, text: Words, check: Json, project: Name = projects.EVERY) -> Outcome:
    """Save an instruction of the person's, which replaces any that it reverses.

    It is for the named `project`, for all with `*`, or for that of the current folder if the name is blank.
    """
    words, parsed = rules.as_instruction(text), validation.parse(check)
    ctx = inside(ctx, project) if project else ctx
    with ctx.db.write():
        home = projects.for_write(ctx, project)
        known = remembering.find(ctx, words, home)
        if known and known.state == "active" and {home, GLOBAL} & set(known.reach):
            raise Refused(
                f"You gave this instruction already, and it reads {quoted(known.text, limits.NAME)}. Edit that one."
            )
        outcome = remembering.for_person(ctx, Request(words, home, parsed, everywhere=home == GLOBAL))
    assert outcome, "a new statement outlives any tombstone"
    return outcome


@operation
def edit_instruction(ctx: Context, id: Name, text: Words, check: Json, version: Name = "") -> Json:
    """Replace an instruction's words and its check."""
    with ctx.db.write():
        return rules.change_rule(
            ctx, require_lesson(ctx, id, version), rules.as_instruction(text), validation.parse(check)
        )


@operation
def pause_instruction(ctx: Context, id: Name, paused: bool, version: Name = "") -> Json:
    """As `pause_rule`, for the `version` that the person saw."""
    with ctx.db.write():
        return rules.pause_rule(ctx, require_lesson(ctx, id, version).id, paused)


@operation
def share_instruction(ctx: Context, id: Name, version: Name = "") -> Json:
    """As `share_rule`, for the `version` that the person saw."""
    with ctx.db.write():
        return rules.share_rule(ctx, require_lesson(ctx, id, version).id)


@operation
def unknown_project(ctx: Context) -> str:
    """The name of the current folder's project if the store does not know it yet, and otherwise nothing."""
    return ctx.place.name if ctx.place and not projects.find(ctx, ctx.place) else ""


def _first_words(ctx: Context, lesson: Lesson) -> str:
    """Return the words that an instruction began with, which outlast any edit: a quotation, or else its first text."""
    contents = [entry.content or {} for entry in ledger.entries(ctx, lesson.id, ("observed", "imported"))]
    return next((str(one[name]) for name in ("quote", "text") for one in contents if one.get(name)), "")


def _require(ctx: Context, reference: str, project: str) -> tuple[Lesson, str]:
    """Return an instruction and the project to count its record in: the chosen one, unless it does not apply there."""
    lesson = require_lesson(ctx, reference)
    if kinds.of(lesson).section != "instructions" and not lesson.guard:
        raise missing("instruction", reference)
    return lesson, project if {project, GLOBAL} & set(lesson.reach) else projects.EVERY


def _with_records(ctx: Context, found: list[Lesson], project: str, days: Days, *, with_sources: bool = True) -> Json:
    scope, ids = projects.only(ctx, project), [lesson.id for lesson in found]
    with ctx.db.snapshot():
        period = figures.period_of(days, trends.checked_between(ctx, scope, ids))
        rows = trends.checked_counts(ctx, scope, ids, period)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for lesson_id, outcome, _, count in rows:
        counts[lesson_id][outcome] += count
    described = [
        rule
        | {
            "counts": counts[lesson.id],
            "lesson": lesson,
            "waiting": review.why_waiting(ctx, lesson) or lesson.doubt,
        }
        | ({"source": rules.source_of(ctx, lesson)} if with_sources else {})
        for lesson, rule in zip(found, rules.as_rules(ctx, found), strict=True)
    ]
    return {
        "rules": sorted(described, key=_most_telling_first),
        "record": figures.tally(period, get_args(checks.Outcome), (row[1:] for row in rows)),
    }


def _most_telling_first(rule: Json) -> tuple[bool, int, int, int]:
    counts = rule["counts"]
    return rule["state"] != "active", -counts["broken"], -counts["stopped"], -counts.total()
