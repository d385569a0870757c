"""The handlers that change something. Each is a POST that ends in a redirect, so that reloading repeats nothing."""

from starlette.responses import Response

from hardwon import kinds
from hardwon.model.lessons import Lesson
from hardwon.model.text import counted, one_line
from hardwon.operations.browsing import answers, lessons, merges, review, rule_files
from hardwon.web import instructions
from hardwon.web.forms import Offer
from hardwon.web.request import PageRequest

_SETTLED = {
    "approve": "Approved",
    "retire": "Retired",
    "restore": "Brought back",
    "share": "Shared with the team",
    "dismiss": "Dismissed, and left as it is",
}


def settle(request: PageRequest) -> Response:
    overruled = request.call(lessons.overruled_by)
    lesson = request.call(lessons.settle_lesson)
    decision = request.arguments["decision"]
    notices = [f"{_SETTLED.get(decision, 'Settled')}: {_briefly(lesson)}"]
    undo = None
    if lesson.state == "retired" and decision != "dismiss":
        fields = {"decision": "restore", "version": lesson.version}
        undo = Offer("Undo", request.url("lessons", lesson.id, "settle"), fields)
        notices += _still_told(request, rule_files.mentions(request.ctx, lesson), overruled)
    return request.done(request.url("lessons", lesson.id), *notices, offer=undo)


def edit(request: PageRequest) -> Response:
    return request.done(request.url("lessons", request.call(lessons.edit_lesson).id), "Saved.")


def guard(request: PageRequest) -> Response:
    about_hooks = request.call(lessons.guard_lesson)
    return request.done(request.url("lessons", request.arguments["id"]), "The guard was changed.", *about_hooks)


def merge(request: PageRequest) -> Response:
    kept = request.call(merges.merge_lessons)
    return request.done(request.url("lessons", kept.id), f"Merged. Together they have a count of {kept.confidence:,}.")


def keep_apart(request: PageRequest) -> Response:
    request.call(review.keep_apart)
    return request.done(request.url("review"), "Kept apart.")


def forget(request: PageRequest) -> Response:
    effect = request.call(lessons.preview_forgetting)
    request.call(lessons.forget_lesson)
    still_told = _still_told(request, effect["mentions"], effect["successors"])
    return request.done(request.url("lessons"), "Forgotten for good.", *still_told)


def dismiss(request: PageRequest) -> Response:
    request.call(review.dismiss_insight)
    return request.done(request.url("review"), "Dismissed.")


def write_rules(request: PageRequest) -> Response:
    written = request.call(rule_files.write_rules)
    preview = request.url(
        "review", "rules", target=request.arguments.get("target"), personal=request.arguments.get("personal")
    )
    count = written["rule_count"]
    what = f"Wrote {counted(count, 'rule')} to" if count else "Removed hardwon's block from"
    return request.done(preview, f"{what} {written['path']}.")


def answer(request: PageRequest) -> Response:
    request.call(answers.answer_blocker)
    notice = "Your answer is in the loop's notes. Tell the agent to carry on."
    return request.done(request.url("work", "loop", session_id=request.arguments["session_id"]), notice)


def _still_told(request: PageRequest, mentions: list[rule_files.Mention], overruled: list[Lesson]) -> list[str]:
    """Say what agents will hear on its subject, now that a lesson is gone."""
    by_hand = (file.name for file, is_by_hand in mentions if is_by_hand)
    return [
        *(f"`{name}` says the same outside hardwon's block, so agents still read it there." for name in by_hand),
        *(f"This one now applies instead: {_briefly(other)}" for other in overruled if not request.state_of(other)),
    ]


def _briefly(lesson: Lesson) -> str:
    return one_line(kinds.instruction(lesson), 90)


ROUTES = {
    **instructions.ACTIONS,
    "/lessons/{id}/settle": settle,
    "/lessons/{id}/edit": edit,
    "/lessons/{id}/guard": guard,
    "/lessons/{id}/merge-into": merge,
    "/lessons/{id}/keep-apart": keep_apart,
    "/lessons/{id}/forget": forget,
    "/insights/{id}/dismiss": dismiss,
    "/review/rules/write": write_rules,
    "/work/loop/answer": answer,
}
