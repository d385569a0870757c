"""What is known of each project: the little that a person would want to read on the first day."""

from hardwon import kinds
from hardwon.delivery import commands
from hardwon.learn.failures import fixes
from hardwon.learn.instructions import sources, twins
from hardwon.lessons import review
from hardwon.model.lessons import normalise
from hardwon.model.records import Json
from hardwon.store import counts, projects
from hardwon.store import fixes as stored_fixes
from hardwon.store.context import Context

_TRACES_TO_LIST = 2
_MOST_ERRORS = 3
_MOST_TO_REVIEW = 5
_CANDIDATES = 20


def of_current_project(ctx: Context) -> Json:
    project = projects.for_read(ctx) if ctx.place else None
    return findings(ctx, [project] if project else [])


def findings(ctx: Context, project_ids: list[str]) -> Json:
    return {"projects": _of_projects(ctx, project_ids), "to_review": _to_review(ctx, project_ids)}


def _of_projects(ctx: Context, project_ids: list[str]) -> list[Json]:
    """Return the findings in each of these projects that has any, in the order of their names."""
    names, current = projects.labels(ctx), projects.for_read(ctx) if ctx.place else None
    reports = []
    for project in sorted(project_ids, key=lambda project: names.get(project, "")):
        found: Json = {"errors": _recurring_errors(ctx, project), "commands": commands.as_data(ctx, project)}
        found["likely_instructions"] = unsaved_instructions(ctx, project)
        found["conversations"], found["commits"] = counts.conversations_and_commits(ctx, project)
        if any(found.values()):
            reports.append({"project": names.get(project, "no project"), "is_current": project == current} | found)
    return reports


def _to_review(ctx: Context, project_ids: list[str]) -> list[Json]:
    """Return the few held lessons that came up in several conversations, the most often seen first."""
    held = (pair for pair in review.held(ctx, tuple(project_ids)) if pair[0].confidence >= _TRACES_TO_LIST)
    # A habit that was only counted is released by evidence, and needs nobody's word.
    waiting = [(lesson, why) for lesson, why in held if kinds.annotations(lesson).source != "mined"]
    waiting.sort(key=lambda pair: -pair[0].confidence)
    return [{"id": each.id, "text": kinds.instruction(each), "reason": why} for each, why in waiting[:_MOST_TO_REVIEW]]


def unsaved_instructions(ctx: Context, project: str) -> list[str]:
    """Return the person's past sentences that may hold an instruction which is not saved, the likeliest first."""
    saved = [normalise(kinds.PREFERENCE.detail(each).quote or each.text) for each in twins.standing(ctx, project)]
    likely = sources.likely_instructions(ctx, project)
    return [sentence for sentence in likely if not any(words in normalise(sentence) for words in saved)]


def _recurring_errors(ctx: Context, project: str) -> list[Json]:
    """Return the errors that several conversations met, each with its best fix."""
    errors: dict[str, Json] = {}
    for lesson, failed_in in stored_fixes.most_often_met(ctx, project, _TRACES_TO_LIST, _CANDIDATES):
        if failed_in and lesson.is_usable and (fix := fixes.of(lesson)) and fix.command:
            found = {"id": lesson.id, "error": fix.error, "fix": fix.command, "advice": fix.advice(fix.command)}
            errors.setdefault(lesson.key[:12], found | {"conversations": failed_in, "seen": lesson.confidence})
    return list(errors.values())[:_MOST_ERRORS]
