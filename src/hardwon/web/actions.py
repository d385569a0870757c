"""The handlers that change something. Each is a POST that ends in a redirect, so that reloading repeats nothing."""

from starlette.responses import Response

from hardwon.model.text import counted, one_line
from hardwon.operations import oversight
from hardwon.operations.browsing import answers, lessons, review
from hardwon.operations.tools import memory_insights
from hardwon.web import instructions
from hardwon.web.request import PageRequest

_SETTLED = {"approve": "Approved", "retire": "Retired", "share": "Shared with the team"}


def settle(request: PageRequest) -> Response:
    record = request.call(oversight.settle)
    verdict = _SETTLED.get(request.arguments["decision"], "Settled")
    return request.done(request.url("lessons", record["id"]), f"{verdict}: {one_line(record['instruction'], 120)}")


def edit(request: PageRequest) -> Response:
    return request.done(request.url("lessons", request.call(lessons.edit_lesson).id), "Saved.")


def guard(request: PageRequest) -> Response:
    about_hooks = request.call(lessons.guard_lesson)
    return request.done(request.url("lessons", request.arguments["id"]), "The guard was changed.", *about_hooks)


def merge(request: PageRequest) -> Response:
    kept = request.call(lessons.merge_lessons)
    return request.done(request.url("lessons", kept.id), f"Merged. Together they have a count of {kept.confidence:,}.")


def keep_apart(request: PageRequest) -> Response:
    request.call(review.keep_apart)
    return request.done(request.url("review"), "Kept apart.")


def forget(request: PageRequest) -> Response:
    request.call(lessons.forget_lesson)
    return request.done(request.url("lessons"), "Forgotten for good.")


def dismiss(request: PageRequest) -> Response:
    request.call(memory_insights.mem_dismiss_insight)
    return request.done(request.url("review"), "Dismissed.")


def write_rules(request: PageRequest) -> Response:
    written = request.call(review.write_rules)
    preview = request.url(
        "review", "rules", target=request.arguments.get("target"), personal=request.arguments.get("personal")
    )
    return request.done(preview, f"Wrote {counted(written['rule_count'], 'rule')} to {written['path']}.")


def answer(request: PageRequest) -> Response:
    request.call(answers.answer_blocker)
    notice = "Your answer is in the loop's notes. Tell the agent to carry on."
    return request.done(request.url("work", "loop", session_id=request.arguments["session_id"]), notice)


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
