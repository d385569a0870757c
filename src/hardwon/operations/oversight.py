"""What a person asks of the memory, from the command line or the web page. No agent is offered these."""

from typing import Annotated, Literal

from hardwon import kinds
from hardwon.learn.failures import figures
from hardwon.learn.instructions import paths
from hardwon.lessons import clashes, explaining, proposals, records, review
from hardwon.lessons.checks import past
from hardwon.loops import lifecycle
from hardwon.model.checks import Check
from hardwon.model.errors import NotFound
from hardwon.model.lessons import Lesson
from hardwon.model.records import GLOBAL, Json
from hardwon.operations.arguments import Arg
from hardwon.operations.declare import Count, Name, operation
from hardwon.store import forgetting, lessons, projects
from hardwon.store.context import Context
from hardwon.store.records import require_writable

Decision = Annotated[
    Literal["approve", "retire", "share", "dismiss", "restore"],
    Arg(spellings=(("keep", "approve"), ("reject", "retire"))),
]


@operation
def why(ctx: Context, id: str, limit: Count = 20) -> Json:
    """Where a lesson came from, and what happened when it was used. `id` may be a habit's key or a lesson's text."""
    lesson = _require(ctx, id)
    record = figures.in_words(figures.of_lesson(ctx, lesson)) if kinds.FIX.includes(lesson) else []
    return explaining.explain(ctx, lesson, limit, record)


@operation
def review_queues(ctx: Context, project: Name = "", every: bool = False) -> Json:
    """What waits for a decision: lessons that are `held` or `stale`, each with a `reason`, and `clashes`.

    `left_out` counts the held lessons with little evidence that only `every` lists.
    """
    paths.flag_missing(ctx, projects.for_read(ctx) or GLOBAL)
    scope, labels = projects.anywhere(ctx, project), projects.labels(ctx)

    def with_reasons(found: list[tuple[Lesson, str]]) -> list[Json]:
        listed = records.as_records(ctx, [lesson for lesson, _ in found])
        return [record | {"reason": reason} for record, (_, reason) in zip(listed, found, strict=True)]

    held, stale = with_reasons(review.held(ctx, scope, every=every)), with_reasons(review.stale(ctx, scope))
    clashing = [
        {
            "project": labels.get(clash.project, ""),
            "leader": records.as_record(ctx, clash.leader),
            "loser": records.as_record(ctx, clash.loser),
        }
        for clash in review.clashing(ctx, scope)
    ]
    count, left_out = len(held) + len(clashing) + len(stale), len(review.held(ctx, scope, every=True)) - len(held)
    return {"held": held, "clashes": clashing, "stale": stale, "count": count, "left_out": left_out}


@operation
def written_instructions(ctx: Context) -> list[Json]:
    """This project's instructions from rule files and earlier conversations that wait, the most often broken first."""
    project, found = projects.for_read(ctx) or GLOBAL, []
    for lesson, reason in review.held(ctx, (project,)):
        if (proposal := proposals.of(lesson)) and proposal.is_sourced:
            detail = kinds.PREFERENCE.detail(lesson)
            check = Check.of(proposal.content.get("check", detail.check))
            trial = past.try_on(ctx, check, project)
            about = {
                "check": check.describe(),
                "record": trial.sentence if check.declines else "",
                "broken": trial.broken,
            }
            found.append({"id": lesson.id, "text": lesson.text, "quote": detail.quote, "reason": reason} | about)
    return sorted(found, key=lambda one: -one["broken"])


@operation
def settle(ctx: Context, id: str, decision: Decision, note: str = "") -> Json:
    """Approve a lesson (release it, confirm it, let it lead a clash), retire it or share it. Returns its record.

    `dismiss` drops a question or a proposal, and leaves the lesson as it is. `restore` undoes a retirement.
    Only the person settles anything.
    """
    review.require_person(ctx, f"{decision} a lesson")
    with ctx.db.write():
        lesson = _require(ctx, id)
        require_writable(ctx, lesson)
        decide = {
            "approve": review.approve,
            "retire": review.retire,
            "share": review.share,
            "dismiss": review.dismiss,
            "restore": review.restore,
        }
        return records.as_record(ctx, decide[decision](ctx, lesson, note))


@operation
def find_project(ctx: Context, project: Name) -> Json:
    """The `id` and `name` of a project that the store knows."""
    project_id = projects.find_named(ctx, project.strip())
    known = projects.every(ctx)
    for found in known:
        if found.id == project_id:
            return {"id": found.id, "name": found.name}
    names = ", ".join(sorted({found.name for found in known})[:20]) or "none"
    raise NotFound(f"No project is named {project!r}. The store knows: {names}.")


@operation
def forget_project(ctx: Context, project: Name) -> Json:
    """Erase all that belongs to a project, for good. A habit that others share loses this project's evidence."""
    review.require_person(ctx, "erase a project")
    found = find_project(ctx, project)
    ctx.require_writable(found["id"])
    # The files go first, since a loop whose file is left would be adopted again.
    lifecycle.remove_files(ctx, project=found["id"])
    with ctx.db.write():
        erased = forgetting.forget_project(ctx, found["id"])
        clashes.report(ctx)
    forgetting.scrub(ctx)
    return {"ok": True, "forgotten": "project", **found, "records": erased}


def _require(ctx: Context, reference: str) -> Lesson:
    return records.find(ctx, reference) or lessons.require(ctx, reference)
